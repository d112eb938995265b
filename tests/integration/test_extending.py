"""The example in docs/extending.md."""

import re

from tests.helpers.cli import call_failing_cli
from tests.helpers.commands import run_script
from tests.helpers.paths import REPOSITORY_ROOT


def test_documented_annotator_trains_and_translates(tmp_path):
    page = (REPOSITORY_ROOT / "docs/extending.md").read_text("utf-8")
    plugin, system, script, *_ = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)
    assert (plugin + system + script).count("\n") < 40
    (tmp_path / "rarity.py").write_text(plugin)
    (tmp_path / "rarity.yaml").write_text(system)
    small_model = "--encoder-layers=1 --decoder-layers=1 --encoder-embed-dim=32"
    no_tuning = "--lenpen-scale=1 --end-penalty=0"
    script = script.replace("--max-update 4", f"--max-update 4 {small_model} {no_tuning}")
    result = run_script(script, cwd=tmp_path)
    assert "frequent" in (tmp_path / "run/model/tagset.rarity.txt").read_text().split()
    assert result.stdout.count("\n") > (tmp_path / "data/test.zh").read_bytes().count(b"\n")
    message = call_failing_cli("translate", tmp_path / "run/model", stdin="你好\n")
    assert "annotator 'rarity' is not registered" in message
