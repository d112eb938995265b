"""Locations of the repository, the installed commands and the committed fixtures."""

import sys
from pathlib import Path

REPOSITORY_ROOT = Path(__file__).parents[2]
BIN_DIRECTORY = Path(sys.executable).parent
FIXTURE_DIRECTORY = REPOSITORY_ROOT / "tests/fixtures"
FORMAT1_DIRECTORY = FIXTURE_DIRECTORY / "format1"
SAMPLE_MODEL_DIRECTORY = FIXTURE_DIRECTORY / "sample-model"
