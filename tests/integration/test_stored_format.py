"""Files that release 0.6.0 stored must keep their meaning. See `fixtures/format1/README.md`."""

import json
import shutil

import pytest
import torch
from fairseq.checkpoint_utils import load_checkpoint_to_cpu, load_model_ensemble_and_task

import ldnmt_fairseq.tasks  # noqa: F401 (registers the task)
from ldnmt_fairseq import Translator
from tests.helpers.cli import call_cli, call_failing_cli
from tests.helpers.commands import run_command
from tests.helpers.paths import FORMAT1_DIRECTORY
from tests.helpers.text import join_lines, read_lines

SYSTEMS = "best code-switch constrained modifier-st modifier-ut paper pos-tags soft-prototype"


def read_json(relative_path):
    return json.loads((FORMAT1_DIRECTORY / relative_path).read_bytes())


def read_json_lines(relative_path):
    return list(map(json.loads, read_lines(FORMAT1_DIRECTORY / relative_path)))


def resolve_fixture_paths(arguments):
    return [
        argument.replace("corpus/", f"{FORMAT1_DIRECTORY}/corpus/").replace(
            "systems/", f"{FORMAT1_DIRECTORY}/systems/"
        )
        for argument in arguments
    ]


def create_finished_run(run_directory, case):
    """Write as much of a finished run as `prepare` reads, and return the command of `case`."""
    stored = read_json("fingerprints.json")[case]
    manifest = read_json("data/ldnmt.json") | {"fingerprint": stored["fingerprint"]}
    (run_directory / "model").mkdir()
    (run_directory / "data").mkdir()
    (run_directory / "data/ldnmt.json").write_text(json.dumps(manifest))
    (run_directory / "data/valid_oracle.zh-vi.vi.raw").touch()
    arguments = resolve_fixture_paths(stored["arguments"].split())
    return ["prepare", *arguments, f"--out={run_directory}"]


@pytest.mark.parametrize("case", read_json("fingerprints.json"))
def test_prepare_recognizes_stored_fingerprint(tmp_path, case):
    assert "is up to date" in call_cli(*create_finished_run(tmp_path, case)).stderr


def test_prepare_rejects_stored_fingerprint_of_other_options(tmp_path):
    arguments = create_finished_run(tmp_path, "default")
    assert str(tmp_path) in call_failing_cli(*arguments, "--src-vocab-size=401")


@pytest.mark.parametrize("system", SYSTEMS.split())
def test_translator_reproduces_stored_encoded_input(system):
    translator = Translator(FORMAT1_DIRECTORY / "systems" / system, device="cpu")
    for record in read_json_lines(f"systems/{system}.jsonl"):
        assert (
            translator.source_encoder.encode_line(record["source"], {}, "line").token_ids.tolist()
            == record["encoded"]
        )


@pytest.mark.parametrize("system", SYSTEMS.split())
def test_translate_reproduces_stored_output(system, monkeypatch):
    # Release 0.6.0 had neither penalty.
    monkeypatch.setattr("ldnmt_fairseq.generation.factory._STUTTER_MULTIPLIER", 0)
    monkeypatch.setattr("ldnmt_fairseq.generation.factory._INVENTION_PENALTY_FRACTION", 0)
    records = read_json_lines(f"systems/{system}.jsonl")
    result = call_cli(
        "translate",
        FORMAT1_DIRECTORY / "systems" / system,
        *("--explain", "--cpu", "--precision=fp32"),
        stdin=join_lines(record["source"] for record in records),
    )
    outputs = list(map(json.loads, result.stdout.splitlines()))
    assert outputs == [record["output"] for record in records]


@pytest.mark.parametrize("model_name", read_json("parameter_names.json"))
def test_model_registers_parameters_in_stored_order(model_name):
    """Optimizer state is indexed by parameter position, so resuming depends on this order."""
    directory = FORMAT1_DIRECTORY / model_name
    (model,), _, _ = load_model_ensemble_and_task(
        [str(directory / "model.pt")], arg_overrides={"data": str(directory)}
    )
    expected = read_json("parameter_names.json")[model_name]
    assert [name for name, _ in model.named_parameters()] == expected


def flatten_weights(weights):
    return torch.cat([weights[name].flatten() for name in sorted(weights)])


@pytest.mark.parametrize("optimizer", ["fused_adam", "muon"])
def test_run_resumes_stored_checkpoint(tmp_path, optimizer):
    run_directory = shutil.copytree(FORMAT1_DIRECTORY / "unfinished" / optimizer, tmp_path / "run")
    checkpoint_path = str(run_directory / "checkpoints/checkpoint_last.pt")
    initial_weights = flatten_weights(load_checkpoint_to_cpu(checkpoint_path)["model"])
    arguments = resolve_fixture_paths(read_json(f"unfinished/{optimizer}.arguments.json"))

    run_command("ldnmt", "run", f"--out={run_directory}", *arguments)

    resumed = load_checkpoint_to_cpu(checkpoint_path)
    expected = torch.load(FORMAT1_DIRECTORY / f"unfinished/{optimizer}.expected.pt")
    # Without the stored early-stopping state, training would continue beyond this update.
    assert resumed["optimizer_history"][-1]["num_updates"] == expected["update_count"]
    expected_weights = flatten_weights(expected["weights"])
    error_norm = (flatten_weights(resumed["model"]) - expected_weights).norm()
    # The tolerance covers Muon's bf16 orthogonalization on processors that support bf16.
    assert error_norm < 0.05 * (expected_weights - initial_weights).norm()
    assert (run_directory / "model/model.pt").exists()


def test_copied_counts_stored_hints():
    run_directory = FORMAT1_DIRECTORY / "outputs/modifier-st"
    hints_path, references_path = (
        run_directory / name for name in ("test.oracle.hints", "data/test.zh-vi.vi.raw")
    )
    result = call_cli("copied", "--lang=vi", "--hints", hints_path, references_path)
    # Oracle hints come from the references, so all are copied and all are in mirrored order.
    assert result.stdout.count("100.00") == 2


def test_report_shows_stored_templates_and_gates(tmp_path):
    call_cli("report", FORMAT1_DIRECTORY / "outputs/template", "--out", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    (hint,) = read_json_lines("outputs/template/test.hints")[0]
    gate = read_json_lines("outputs/template/test.gates")[0]["gates"][0]
    assert hint["tgt"][0] in page
    assert f"{gate:.2f}" in page


def test_train_and_report_accept_stored_language_code_that_is_now_rejected(tmp_path):
    run_directory = shutil.copytree(FORMAT1_DIRECTORY / "unfinished/fused_adam", tmp_path / "run")
    for path in list(run_directory.glob("data/*")):
        path.rename(path.with_name(path.name.replace("zh", "cn")))
    manifest_path = run_directory / "data/ldnmt.json"
    manifest_path.write_text(manifest_path.read_text().replace('"zh"', '"cn"'))
    arguments = read_json("unfinished/fused_adam.arguments.json")

    result = run_command("ldnmt", "train", run_directory, *arguments[arguments.index("--") :])

    assert "Loaded checkpoint" in result.stdout
    shutil.copy(run_directory / "data/valid.cn-vi.vi.raw", run_directory / "dev.hyp")
    call_cli("report", run_directory, "--out", tmp_path / "report.html")
    assert "100.00" in (tmp_path / "report.html").read_text()
