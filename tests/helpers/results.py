"""The outcome of a command, and parsers for fairseq's output."""

import json
import re
from dataclasses import dataclass


@dataclass
class CommandResult:
    exit_code: int
    stdout: str
    stderr: str

    def assert_success(self):
        """Assert that the exit code is 0, and return this result."""
        assert self.exit_code == 0, self.stdout[-2000:] + self.stderr[-4000:]
        return self

    def get_error_message(self):
        """Assert a failure without a traceback, and return the last line of `stderr`."""
        assert self.exit_code != 0
        assert "Traceback" not in self.stderr, self.stderr
        return self.stderr.splitlines()[-1]

    def parse_field(self, prefix):
        """Return the last column of each sentence's first `{prefix}-N` line, ordered by N."""
        values = {}
        for index, columns in re.findall(rf"(?m)^{prefix}-(\d+)\t(.*)$", self.stdout):
            values.setdefault(int(index), columns.split("\t")[-1])
        assert sorted(values) == list(range(len(values)))
        return [values[index] for index in sorted(values)]

    def parse_log(self, tag):
        """Return the records that `fairseq-train --log-format json` logged under `tag`."""
        return [json.loads(line) for line in re.findall(rf"\| {tag} \| (\{{.*\}})", self.stdout)]
