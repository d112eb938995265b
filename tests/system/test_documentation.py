"""The demo and the commands that the documentation shows."""

import re
import shlex
import subprocess

from tests.helpers.commands import build_environment, run_recipe, run_script
from tests.helpers.corpora import copy_corpus
from tests.helpers.fork_client import CLIENT_COMMAND
from tests.helpers.paths import REPOSITORY_ROOT
from tests.helpers.text import count_exact_matches, read_lines

SHORTENED_ARGUMENTS = {
    "ldnmt run": ("--out runs/mine", "--out runs/mine -- --max-update 2 --encoder-embed-dim 8"),
    "fairseq-train": ("--max-update 10000", "--max-update 2 --encoder-embed-dim 8"),
    "fairseq-hydra-train": (
        "preset=tuned",
        "preset=tuned optimization.max_update=2 model.encoder_embed_dim=8",
    ),
}


def extract_code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (REPOSITORY_ROOT / page).read_text(), re.DOTALL)


def test_demo_recipe_learns_sample_and_writes_report(tmp_path):
    assert "--arch lexical_transformer" in run_recipe("demo.sh", "bản thử", cwd=tmp_path)
    output_directory = tmp_path / "bản thử"
    references = read_lines(output_directory / "sample/test.vi")
    assert count_exact_matches(read_lines(output_directory / "test.hyp"), references) > 80
    assert "Learning curve" in (output_directory / "report.html").read_text()


def shorten_training(script, *commands):
    """Return `script` with a tiny model and two updates in each of `commands`."""
    for command in commands:
        documented, shortened = SHORTENED_ARGUMENTS[command]
        assert documented in script
        script = script.replace(documented, shortened)
    return script


def test_documented_commands_succeed(sample_corpus, tmp_path):
    """Run the commands of README.md and docs/fairseq.md, the latter in new interpreters."""
    copy_corpus(sample_corpus, tmp_path / "my", train=250, dev=2, test=5)
    for name in ("ldnmt_fairseq", "configs"):
        (tmp_path / name).symlink_to(REPOSITORY_ROOT / name)
    script = "".join(extract_code_blocks("README.md", "sh")[1:])
    script = shorten_training(script, "ldnmt run", "fairseq-train")
    python_code = extract_code_blocks("README.md", "python")[0]
    run_script(script + shlex.join([*CLIENT_COMMAND, "-c", python_code]), cwd=tmp_path)

    script = "".join(extract_code_blocks("docs/fairseq.md", "sh"))
    command = ["bash", "-euc", shorten_training(script, "fairseq-train", "fairseq-hydra-train")]
    environment = build_environment()
    subprocess.run(command, cwd=tmp_path, env=environment, input="他\n".encode(), check=True)
    assert len(read_lines(tmp_path / "translation.vi")) == 5
    assert len(list(tmp_path.glob("runs/mine/by-*/checkpoint_last.pt"))) == 2
    assert (tmp_path / "runs/template/checkpoints/checkpoint_best.pt").exists()
