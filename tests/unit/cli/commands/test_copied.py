import json

import pytest

from tests.helpers.cli import call_cli
from tests.helpers.text import write_lines


def test_copied_reports_copy_rate_and_compliance(tmp_path):
    block = {"src": ["最", "美丽的", "女孩"], "tgt": ["cô gái", "đẹp", "nhất"], "mirrored": True}
    hints = write_lines(tmp_path / "test.hints", [json.dumps([block])] * 3 + ["[]"])
    output = write_lines(
        tmp_path / "test.oracle.hyp", ["Cô gái đẹp nhất.", "đẹp nhất là cô gái", "cô gáii đẹp", ""]
    )
    (row,) = json.loads(call_cli("copied", "--lang=vi", "--hints", hints, output, "--json").stdout)
    assert (row["words"], row["blocks"], row["compliant"], row["oracle"]) == (9, 2, 50, True)
    assert row["copied"] == pytest.approx(100 * 7 / 9)
