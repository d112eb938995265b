"""What the package does to the process that imports it."""

import re
import subprocess
import sys

from tests.helpers.paths import REPOSITORY_ROOT
from tests.helpers.text import write_lines


def test_score_imports_no_heavy_library(tmp_path):
    file = write_lines(tmp_path / "a", ["Con mèo ngủ trong nhà."])
    command = [sys.executable, "-X", "importtime", "-m", "ldnmt_fairseq", "score", "--lang=vi"]
    result = subprocess.run([*command, "--ref", file, file], capture_output=True, text=True)
    assert "100.00" in result.stdout
    assert not re.search(r"\| +(torch|fairseq|scipy|sklearn\.utils)\b", result.stderr)


def test_import_preserves_logging_configuration():
    code = "from ldnmt_fairseq import Translator; import logging; print(logging.root, end='')"
    result = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, cwd=REPOSITORY_ROOT
    )
    assert (result.stdout, result.stderr) == ("<RootLogger root (WARNING)>", "")
