"""Protected spans through real models and every interface."""

import random
import re
import shutil

import pytest
import torch

from ldnmt_fairseq import Translator
from ldnmt_fairseq.data.directory import DatasetDirectory
from ldnmt_fairseq.data.source_encoder import RawTextEncoder
from ldnmt_fairseq.data.split_loader import SplitLoader
from tests.helpers.cli import call_cli
from tests.helpers.commands import run_command
from tests.helpers.paths import FORMAT1_DIRECTORY
from tests.helpers.pipeline import TASK_FLAGS, prepare_data
from tests.helpers.spans import assert_spans_restored, insert_random_spans
from tests.helpers.text import join_lines, read_lines

SOURCE, TRANSLATION = "他们已经买水果。", "Họ đã mua trái cây."
EXPECTED_TRANSLATIONS = {
    f"<b>{SOURCE}</b>": f"<b>{TRANSLATION}</b>",
    f'## <g id="1">{SOURCE}</g> ❤': f'## <g id="1">{TRANSLATION}</g> ❤',
    f"- {SOURCE}™": f"- {TRANSLATION}™",
    f"1. **{SOURCE}**✓": f"1. **{TRANSLATION}**✓",
    "他们已经买<b>水果</b>。": "Họ đã mua <b>trái cây</b>.",
    "他们已经 😀 买水果。": "Họ đã 😀 mua trái cây.",
    f"{SOURCE}\t\t{SOURCE}": f"{TRANSLATION}\t\t{TRANSLATION}",
    rf"{SOURCE}\n{SOURCE}&nbsp;": rf"{TRANSLATION}\n{TRANSLATION}&nbsp;",
    **{
        line: line
        for line in (
            "00:00:00,147 --> 00:00:01,412",
            "https://vi.wikipedia.org/wiki/Khoẻ  https://zh.wikipedia.org/wiki/北京",
            "josé@example.com",
            "ipad",
            "",
        )
    },
}


def parse_text_field(result, prefix, column):
    """Return the text of each `{prefix}-N` line from `column` on, with its tabs, ordered by N."""
    lines = re.findall(rf"(?m)^{prefix}-(\d+)\t(.*)$", result.stdout)
    return [text.split("\t", column)[column] for _, text in sorted(lines, key=lambda x: int(x[0]))]


def copy_with_random_weights(model_directory, destination):
    shutil.copytree(model_directory, destination)
    checkpoint = torch.load(destination / "model.pt", weights_only=False)
    generator = torch.Generator().manual_seed(0)
    for weight in checkpoint["model"].values():
        if weight.dim() == 2:
            weight.copy_(0.3 * torch.randn(weight.shape, generator=generator))
    torch.save(checkpoint, destination / "model.pt")
    return destination


def test_all_interfaces_restore_spans(sample_corpus, sample_model, tmp_path):
    sources, expected = list(EXPECTED_TRANSLATIONS), list(EXPECTED_TRANSLATIONS.values())
    references = [f"Khoẻ  <{index}>" for index in range(len(sources))]
    for code, lines in (("zh", sources), ("vi", references)):
        (tmp_path / f"test.{code}").write_text(join_lines(lines))
    run_directory = tmp_path / "run"
    flags = f"--start-from={sample_model}", f"--test={tmp_path / 'test'}"
    prepare_data(sample_corpus, run_directory, *flags)

    assert Translator(sample_model, precision="fp32").translate(sources) == expected
    stdin = join_lines(sources)
    translated = call_cli("translate", sample_model, "--precision=fp32", stdin=stdin)
    assert translated.stdout == join_lines(expected)
    flags = [*TASK_FLAGS, "--path", sample_model / "model.pt", "--precision=fp32"]
    interactive = run_command(
        "fairseq-interactive",
        sample_model,
        *flags,
        "--buffer-size=5",
        "--batch-size=3",
        stdin=stdin,
    )
    assert parse_text_field(interactive, "D", 1) == expected
    generated = run_command("fairseq-generate", run_directory / "data", *flags)
    assert parse_text_field(generated, "D", 1) == expected
    assert parse_text_field(generated, "S", 0) == sources
    assert parse_text_field(generated, "T", 0) == references
    translator = Translator(sample_model, precision="fp32")
    loader = SplitLoader(DatasetDirectory(run_directory / "data"))
    explanations = translator.explain_encoded(
        loader.encode_raw_sources("test", translator.source_encoder)
    )
    assert [explanation.translation for explanation in explanations] == expected


@pytest.mark.parametrize(
    "model_name",
    [
        *(f"systems/{name}" for name in "best code-switch constrained modifier-st paper".split()),
        *"systems/soft-prototype template-model similarity-model model".split(),
    ],
)
def test_untrained_model_outputs_each_span_once(model_name, tmp_path):
    model_directory = copy_with_random_weights(FORMAT1_DIRECTORY / model_name, tmp_path / "model")
    translator = Translator(model_directory, beam=2, device="cpu")
    words = ["他们", "已经", "买", "水果。"]
    if not (model_directory / "dict.zh.txt").exists():
        words = ["ka ", "lomi ", "tu ", "nera."]
    rng = random.Random(model_name)
    examples = [insert_random_spans(words, rng) for _ in range(12)]
    lines = [line for line, _, _ in examples]
    tags = {
        name: [" ".join("n" for _ in line.split()) for line in lines] for name in translator.streams
    }
    line_counts = []
    outputs = translator.translate(lines, tags, progress=line_counts.append)
    assert sum(line_counts) == len(lines)
    for example, output in zip(examples, outputs, strict=True):
        assert_spans_restored(*example, output)
        assert any(map(str.isalnum, output))


def test_translator_copies_source_if_model_writes_no_word(sample_model, monkeypatch):
    translator = Translator(sample_model)
    monkeypatch.setattr(DatasetDirectory, "decode_target", lambda *_: "")
    assert translator.translate(["好"]) == ["好"]


def test_encoder_reads_upper_and_title_case_like_normal_case(sample_corpus, tmp_path):
    prepare_data(sample_corpus, tmp_path, src="vi", tgt="zh")
    encoder = RawTextEncoder(DatasetDirectory(tmp_path / "data"))
    for line in read_lines(sample_corpus / "test.vi")[:30]:
        normal, upper, title = (
            encoder.encode_line(text, {}, "line").token_ids.tolist()
            for text in (line, line.upper(), line.title())
        )
        assert normal == upper == title, line


def test_raw_split_keeps_user_tags_around_spans(sample_corpus, tmp_path):
    for split in ("train", "dev", "test"):
        sources, tags = ["他们 买 水果。"] * 3, ["A B C"] * 3
        if split == "test":
            sources, tags = ["## <b>他们</b> 买 %s\t水果。"] * 3, ["C A B A C"] * 3
        for suffix, lines in (("zh", sources), ("zh.role", tags), ("vi", [TRANSLATION] * 3)):
            (tmp_path / f"{split}.{suffix}").write_text(join_lines(lines))
    prepare_data(tmp_path, tmp_path / "run", "--tags=role")
    directory = DatasetDirectory(tmp_path / "run/data")
    encoder = RawTextEncoder(directory)
    stored, *_ = SplitLoader(directory).encode_raw_sources("test", encoder)
    expected = encoder.encode_line("他们 买 37\t水果。", {"role": "A B A C"}, "line")
    assert stored.token_ids.tolist() == expected.token_ids.tolist()


def test_alt_model_invents_no_name_and_does_not_stutter(real_data):
    model_directory = real_data.parent / "models/zh-vi-best-0.6.0"
    if not model_directory.exists():
        pytest.skip(f"{model_directory} does not exist")
    sources = ["集邮", "饕餮", "我买了ipad。", *read_lines(real_data / "alt/dev.zh")[:40]]
    stamps, glutton, tablet, *news = Translator(model_directory).translate(sources)
    syllables = set((real_data / "alt/train.vi").read_text().lower().split())
    assert all(word in syllables and not word.isascii() for word in stamps.lower().split())
    assert glutton[1:].islower()
    assert re.search(r"\bipad\b", tablet)
    assert not re.search(r"\b(\w+(?: \w+)?) \1\b", " . ".join(news))
