"""The score of `fairseq-generate`, and fairseq's `from_pretrained`."""

import json
import shutil
import unicodedata

import pytest
import torch
from fairseq import scoring
from fairseq.hub_utils import GeneratorHubInterface
from fairseq.models.transformer import TransformerModel

from ldnmt_fairseq import InputError, Translator
from ldnmt_fairseq.models import TaggedTransformer
from tests.helpers.cli import call_cli
from tests.helpers.commands import run_command
from tests.helpers.paths import FORMAT1_DIRECTORY
from tests.helpers.pipeline import TASK_FLAGS, prepare_data
from tests.helpers.text import read_lines, write_lines

LINES = [
    "他们已经买水果。",
    "",
    "医生买书。 他在 https://example.org/a?b=1 买 <b>水果</b>。",
    "  他\t她",
]


@pytest.fixture(scope="module")
def unnormalized_run(sample_corpus, sample_model, tmp_path_factory):
    """A run with the data of `sample_model`, in which normalization changes half the references."""
    path = tmp_path_factory.mktemp("unnormalized")
    corpus = shutil.copytree(sample_corpus, path / "corpus")
    references = read_lines(corpus / "test.vi")
    references[::2] = [unicodedata.normalize("NFD", line) for line in references[::2]]
    write_lines(corpus / "test.vi", references)
    prepare_data(corpus, path, f"--start-from={sample_model}")
    return path


@pytest.mark.parametrize(
    ("metric", "generate_flags", "score_flags"),
    [
        ("bleu", [], []),
        ("bleu", ["--scoring=sacrebleu", "--sacrebleu-lowercase"], ["--lowercase"]),
        ("chrf", ["--scoring=chrf", "--post-process=sentencepiece"], []),
    ],
)
def test_generate_prints_score_of_raw_references(
    unnormalized_run, sample_model, tmp_path, metric, generate_flags, score_flags
):
    flags = [*TASK_FLAGS, "--path", sample_model / "model.pt", *generate_flags]
    result = run_command("fairseq-generate", unnormalized_run / "data", *flags)
    write_lines(tmp_path / "hypotheses", result.parse_field("D"))
    files = "--ref", unnormalized_run / "corpus/test.vi", tmp_path / "hypotheses"
    (expected,) = json.loads(call_cli("score", "--lang=vi", "--json", *score_flags, *files).stdout)
    last_line = result.stdout.splitlines()[-1]
    assert 10 < expected[metric] < 90
    assert f" = {expected[metric]:.2f} " in last_line
    assert last_line.endswith(expected["signatures"][metric])


@pytest.mark.parametrize("model_name", ["best", "constrained", "pos-tags", "soft-prototype"])
def test_from_pretrained_equals_translator(model_name):
    path = FORMAT1_DIRECTORY / "systems" / model_name
    model = TaggedTransformer.from_pretrained(str(path), precision="auto")
    assert model.translate(LINES) == Translator(path, device="cpu").translate(LINES)


def test_from_pretrained_supports_hub_interface(sample_model):
    import ldnmt_fairseq.tasks  # noqa: F401

    model = TransformerModel.from_pretrained(str(sample_model), precision="fp32")
    translator = Translator(sample_model, beam=2, length_penalty=3, precision="fp32", device="cpu")
    expected = translator.translate(LINES)
    assert model.translate(LINES, beam=2, lenpen=3) == expected
    assert model.translate(LINES[0], beam=2, lenpen=3) == expected[0]
    best, _ = model.generate(model.encode(LINES[2]), beam=2, lenpen=3)
    assert model.decode(best["tokens"]) == expected[2]
    assert model.to(torch.bfloat16).translate(LINES[0]) == expected[0]
    with pytest.raises(InputError, match="Did you mean 'lenpen'"):
        model.translate(LINES, lenpenn=2)


def test_from_pretrained_reads_tags_after_text(tmp_path):
    # Without the annotator that computes it, `pos` is a factor that the user supplies.
    path = shutil.copytree(FORMAT1_DIRECTORY / "model", tmp_path / "model")
    manifest = json.loads((path / "ldnmt.json").read_text())
    (path / "ldnmt.json").write_text(json.dumps(manifest | {"method": "plain"}))
    expected = Translator(path, device="cpu").translate(["他 买 书"], {"pos": ["r v n"]})
    model = TaggedTransformer.from_pretrained(str(path), precision="auto", method=None)
    assert model.translate(["他 买 书 ||| r v n"]) == expected


def test_hooks_do_not_affect_stock_task(sample_model, tmp_path):
    path = tmp_path / "stock.pt"
    call_cli("export", sample_model / "model.pt", "--data", sample_model, "--stock", "--out", path)
    TaggedTransformer.from_pretrained(str(sample_model))
    model = TransformerModel.from_pretrained(str(tmp_path), path.name, str(sample_model))
    assert type(model) is GeneratorHubInterface
    assert type(scoring.build_scorer("bleu", model.tgt_dict)) is scoring.bleu.Scorer
