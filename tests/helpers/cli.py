"""Calling `ldnmt` in the test process, where imports and dictionaries are already loaded.

Use `tests.helpers.commands` for commands that train, or that must start in a clean process.
"""

import gc
import logging
import sys
import tempfile
from contextlib import ExitStack, chdir
from pathlib import Path
from unittest.mock import patch

from ldnmt_fairseq.cli.main import main
from tests.helpers.paths import REPOSITORY_ROOT
from tests.helpers.results import CommandResult


def invoke_cli(*arguments, stdin=b""):
    """Call `ldnmt` with `arguments`, and return its `CommandResult` whatever the exit code."""
    with tempfile.TemporaryDirectory() as name:
        paths = {stream: Path(name, stream) for stream in ("stdin", "stdout", "stderr")}
        paths["stdin"].write_bytes(stdin.encode() if isinstance(stdin, str) else stdin)
        with ExitStack() as stack:
            for stream, path in paths.items():
                file = path.open("r" if stream == "stdin" else "w", encoding="utf-8", newline="\n")
                stack.enter_context(patch.object(sys, stream, stack.enter_context(file)))
            _preserve_process_state(stack)
            try:
                exit_code = main(list(map(str, arguments)))
            except SystemExit as error:
                exit_code = error.code
        stdout, stderr = (paths[stream].read_bytes().decode() for stream in ("stdout", "stderr"))
    return CommandResult(exit_code, stdout, stderr)


def call_cli(*arguments, stdin=b""):
    """Call `ldnmt` with `arguments`, assert success, and return its `CommandResult`."""
    return invoke_cli(*arguments, stdin=stdin).assert_success()


def call_failing_cli(*arguments, stdin=b""):
    """Call `ldnmt` with `arguments`, assert failure, and return its error message."""
    return invoke_cli(*arguments, stdin=stdin).get_error_message()


def _preserve_process_state(stack):
    """Register on `stack` the reversal of the process-wide settings that `main` changes."""
    stack.enter_context(chdir(REPOSITORY_ROOT))
    stack.enter_context(patch.object(logging.root, "handlers", []))
    for logger in (logging.root, logging.getLogger("ldnmt_fairseq")):
        stack.callback(logger.setLevel, logger.level)
    stack.callback(gc.set_threshold, *gc.get_threshold())
