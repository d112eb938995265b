"""matplotlib's configuration and cache directories, which it resolves once per process."""

import os
import subprocess
import sys

SCRIPT = """
import os
from ldnmt_fairseq.evaluation.plots import plot_lines_to_data_url

assert plot_lines_to_data_url("x", "y", [{0: 1.0, 1: 2.0}]).startswith("data:image/svg+xml")
assert "MPLCONFIGDIR" not in os.environ
"""


def plot_in_subprocess(home_directory, cache_directory):
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "MPL"))
    }
    environment |= {"HOME": str(home_directory), "LDNMT_CACHE": str(cache_directory)}
    result = subprocess.run(
        [sys.executable, "-c", SCRIPT], env=environment, capture_output=True, encoding="utf-8"
    )
    assert (result.returncode, result.stderr) == (0, "")


def test_plot_writes_font_cache_to_cache_directory_only(tmp_path):
    (home_directory := tmp_path / "home").mkdir()
    plot_in_subprocess(home_directory, tmp_path / "cache")
    assert list(home_directory.iterdir()) == []
    assert list(tmp_path.glob("cache/matplotlib/fontlist-*.json"))


def test_plot_does_not_warn_without_writable_directories():
    plot_in_subprocess(os.devnull, os.devnull)
