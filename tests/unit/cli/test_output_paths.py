import pytest
import torch
from matplotlib.figure import Figure

from ldnmt_fairseq.artifacts.checkpoint import average_checkpoints, read_checkpoint
from ldnmt_fairseq.evaluation.plots import plot_bars
from tests.helpers.cli import call_cli, call_failing_cli
from tests.helpers.text import write_lines


@pytest.mark.parametrize(
    ("command", "filename"),
    [
        ("sample {0}", "dev.vi"),
        ("average a.pt --out {0}/model.pt", "model.pt"),
        ("report run --out {0}/index.html", "index.html"),
        ("study time run --plot {0}/figure.svg", "figure.svg"),
    ],
)
def test_command_keeps_file_that_it_did_not_write(tmp_path, command, filename):
    (tmp_path / filename).write_text("user\n")
    message = call_failing_cli(*(word.format(tmp_path) for word in command.split()))
    assert f"{filename} exists and is not a known output" in message
    contents = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert contents == {filename: "user\n"}


def test_report_replaces_report_from_another_machine(tmp_path, monkeypatch):
    (hypotheses := tmp_path / "a.en").write_text("one two three four\n")
    page = tmp_path / "report.html"
    arguments = ["report", hypotheses, "--lang=en", "--ref", hypotheses, "--out", page]
    call_cli(*arguments)
    first_page = page.read_text()
    monkeypatch.setenv("LDNMT_CACHE", str(tmp_path / "empty cache"))
    call_cli(*arguments, "--lowercase")
    assert page.read_text() != first_page


def test_chunker_keeps_treebank_in_its_output_directory(tmp_path):
    trees = "( (SENT (NP (DET le) (NC chat)) (VN (V dort))))\n" * 10
    (treebank := tmp_path / "my.mrg").write_text(trees)
    call_cli("chunker", treebank, "--out", tmp_path / "chunker")
    treebank = treebank.rename(tmp_path / "chunker/my.mrg")
    call_cli("chunker", treebank, "--out", tmp_path / "chunker")
    assert treebank.read_text() == trees


def test_chunks_backs_up_output_only_if_it_differs(tmp_path):
    source = write_lines(tmp_path / "in.fr", ["Le chat dort."])
    target = write_lines(tmp_path / "in.vi", ["Con mèo ngủ."])
    (tmp_path / "dev.vi").write_text("user")
    for _ in range(2):
        call_cli("chunks", "--src=fr", "--tgt=vi", source, target, "--out", tmp_path / "dev")
    backups = {path.name: path.read_text() for path in tmp_path.glob("*.bak")}
    assert backups == {"dev.vi.1.bak": "user"}


@pytest.mark.parametrize("suffix", [".svg", ".png", ".pdf"])
def test_study_replaces_its_plot_but_no_other_matplotlib_figure(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(
        "ldnmt_fairseq.cli.commands.study._measure_decoding_time",
        lambda args, path: plot_bars(path, "seconds", {str(args.runs[0]): 1}),
    )
    path = tmp_path / f"plot{suffix}"
    call_cli("study", "time", "first", "--plot", path)
    first_plot = path.read_bytes()
    call_cli("study", "time", "second", "--plot", path)
    assert path.read_bytes() != first_plot
    Figure().savefig(path)
    assert "not a known output" in call_failing_cli("study", "time", "third", "--plot", path)


def write_training_checkpoint(path, weight, save_directory="checkpoints"):
    cfg = {"checkpoint": {"save_dir": save_directory}}
    torch.save({"cfg": cfg, "model": {"w": torch.tensor(weight)}, "last_optimizer_state": {}}, path)
    return path


def test_average_replaces_average_of_release_0_6_and_its_own(tmp_path):
    first = write_training_checkpoint(tmp_path / "first.pt", 1.0)
    second = write_training_checkpoint(tmp_path / "second.pt", 3.0)
    torch.save(average_checkpoints([first]), output := tmp_path / "mean.pt")
    call_cli("average", first, second, "--out", output)
    assert read_checkpoint(output)["model"]["w"] == 2
    other_run = write_training_checkpoint(tmp_path / "other.pt", 5.0, "other")
    call_cli("average", other_run, "--out", output)
    assert read_checkpoint(output)["model"]["w"] == 5


def test_average_keeps_training_checkpoint_and_exported_model(tmp_path):
    first = write_training_checkpoint(tmp_path / "first.pt", 1.0)
    second = write_training_checkpoint(tmp_path / "second.pt", 3.0)
    exported = write_training_checkpoint(tmp_path / "model.pt", 5.0, ".")
    torch.save(average_checkpoints([exported]), exported)
    for output in (second, exported):
        assert "not a known output" in call_failing_cli("average", first, "--out", output)
