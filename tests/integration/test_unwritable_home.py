"""Segmentation in a process that has no writable home or cache directory."""

import os
import subprocess
import sys

SCRIPT = """
import os
from ldnmt_fairseq.text.languages import get_language

for code, text in [("lo", "ຂ້ອຍກິນເຂົ້າ"), ("th", "แมวกินปลา")]:
    print(*(word.text for word in get_language(code).segment(text)))
assert not [name for name in os.environ if name.startswith("PYTHAINLP")]
"""


def test_thai_and_lao_segment_without_writable_directories():
    environment = os.environ | {"HOME": os.devnull, "LDNMT_CACHE": os.devnull, "PYTHONUTF8": "1"}
    result = subprocess.run(
        [sys.executable, "-c", SCRIPT], env=environment, capture_output=True, encoding="utf-8"
    )
    assert (result.stdout, result.stderr) == ("ຂ້ອຍ ກິນເຂົ້າ\nแมว กิน ปลา\n", "")
