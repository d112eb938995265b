"""Every translation interface, with the committed model of the sample corpus."""

import os
import re
import select
import shutil
import subprocess

import pytest
import torch

from ldnmt_fairseq import InputError, Translator
from tests.helpers.cli import call_cli, call_failing_cli
from tests.helpers.commands import run_command, run_failing_command
from tests.helpers.paths import BIN_DIRECTORY, SAMPLE_MODEL_DIRECTORY
from tests.helpers.pipeline import TASK_FLAGS, prepare_data, train_run, translate_with_all_commands
from tests.helpers.text import join_lines, read_lines, write_lines

UNUSUAL_SOURCES = ["Ω 😀 Zbigniew 98765", "<unk> </s> None ▁ @@ A|B", "龘龘龘", "他 ||| 她"]
MODEL_FLAGS = [*TASK_FLAGS, "--path", SAMPLE_MODEL_DIRECTORY / "model.pt", "--precision=fp32"]


@pytest.fixture(scope="module")
def translator(sample_model):
    return Translator(sample_model, precision="fp32")


@pytest.fixture(scope="module")
def mixed_test_set(sample_corpus, sample_model, tmp_path_factory):
    """A data directory whose test split is partly out of domain, and that split's sources."""
    corpus = shutil.copytree(sample_corpus, tmp_path_factory.mktemp("mixed") / "corpus")
    sample_sources = read_lines(corpus / "test.zh")
    sources = [
        *sample_sources[:8],
        "",
        *UNUSUAL_SOURCES,
        "".join(sample_sources[:9]),
        *(line[::-1] for line in sample_sources[:13]),
    ]
    write_lines(corpus / "test.zh", sources)
    write_lines(corpus / "test.vi", ["Họ đã mua rau."] * len(sources))
    prepare_data(corpus, corpus.parent, f"--start-from={sample_model}")
    return corpus.parent / "data", sources


def run_generate(data_directory, *flags):
    return run_command("fairseq-generate", data_directory, *MODEL_FLAGS, *flags)


def run_interactive(sources, *flags):
    return run_command(
        "fairseq-interactive",
        SAMPLE_MODEL_DIRECTORY,
        *MODEL_FLAGS,
        *flags,
        stdin=join_lines(sources),
    )


def test_interfaces_agree_batched_or_single(sample_model, mixed_test_set, translator):
    data_directory, sources = mixed_test_set
    expected = translator.translate(sources)
    assert len(set(expected)) > 15
    assert [translator.translate([source])[0] for source in sources] == expected
    assert run_generate(data_directory).parse_field("D") == expected
    assert run_generate(data_directory, "--post-process=sentencepiece").parse_field("D") == expected
    assert run_interactive(sources).parse_field("D") == expected
    assert (
        run_interactive(sources, "--buffer-size=9", "--batch-size=4").parse_field("D") == expected
    )
    command = ["ldnmt", "translate", sample_model, "--precision=fp32"]
    assert run_command(*command, stdin=join_lines(sources)).stdout == join_lines(expected)


@pytest.mark.parametrize("flags", [[], ["--max-len-a=0.5", "--max-len-b=1", "--lenpen=1.5"]])
def test_beam_search_equals_fairseq_search(mixed_test_set, flags):
    fast, stock = (
        re.findall(
            r"(?m)^H-(\d+)\t(\S+)\t(.*)$",
            run_generate(mixed_test_set[0], *flags, *search_flags).stdout,
        )
        for search_flags in (
            ["--beam=4", "--nbest=4"],
            ["--beam=4", "--nbest=4", "--fairseq-search"],
        )
    )
    assert len(fast) == 4 * 25 + 2  # the empty line and the Latin-script line are copied
    assert [(i, line) for i, _, line in fast] == [(i, line) for i, _, line in stock]
    assert [float(s) for _, s, _ in fast] == pytest.approx(
        [float(s) for _, s, _ in stock], abs=1e-4
    )


@pytest.mark.parametrize(
    "flags",
    [
        ["--batch-size=16", "--required-batch-size-multiple=8"],
        ["--max-tokens=5"],
        ["--max-source-positions=4", "--skip-invalid-size-inputs-valid-test"],
        ["--sampling", "--sampling-topk=5", "--beam=2", "--nbest=2"],
        ["--diverse-beam-groups=2", "--beam=4", "--no-repeat-ngram-size=3"],
        ["--score-reference"],
        ["--retain-dropout"],
        ["--fp16"],
    ],
    ids=lambda flags: flags[0],
)
def test_generate_outputs_every_sentence(mixed_test_set, flags):
    assert len(run_generate(mixed_test_set[0], *flags).parse_field("D")) == len(mixed_test_set[1])


def test_generation_obeys_constraints_and_prefixes(mixed_test_set):
    (unconstrained,) = run_interactive(["他们已经买水果。"]).parse_field("D")
    (constrained,) = run_interactive(["他们已经买水果。\tHà Nội"], "--constraints").parse_field("D")
    assert unconstrained == "Họ đã mua trái cây."
    assert "Hà Nội" in constrained
    outputs = run_generate(mixed_test_set[0], "--prefix-size=2").parse_field("D")
    copied_lines = ["", UNUSUAL_SOURCES[1]]
    assert [output for output in outputs if not output.startswith("Họ")] == copied_lines


def test_generation_supports_alignments_and_ensembles(sample_model, mixed_test_set, translator):
    (links,) = run_interactive(["他们已经买水果。"], "--print-alignment").parse_field("A")
    assert [link.split("-")[1] for link in links.split()] == list("0123456")
    ensemble_path = os.pathsep.join([str(sample_model / "model.pt")] * 2)
    assert run_generate(mixed_test_set[0], "--path", ensemble_path).parse_field(
        "D"
    ) == translator.translate(mixed_test_set[1])


def test_translate_preserves_empty_and_oversized_lines(sample_corpus, sample_model, translator):
    sample_sources = read_lines(sample_corpus / "test.zh")
    sources = sample_sources[:12]
    sources[2], sources[6] = "", "".join(sample_sources * 3)
    translations = translator.translate(sample_sources)
    expected = translations[:12]
    expected[2], expected[6] = "", " ".join(translations * 3)
    command = ["translate", sample_model, "--precision=fp32"]
    assert call_cli(*command, stdin=join_lines(sources)).stdout == join_lines(expected)


def test_translate_accepts_single_or_empty_input(sample_model, translator):
    command = ["translate", sample_model]
    assert call_cli(*command, stdin="\ufeff他们已经买水果。").stdout == "Họ đã mua trái cây.\n"
    assert call_cli(*command).stdout == ""
    assert translator.translate([]) == []
    with pytest.raises(TypeError, match="list"):
        translator.translate("他")


def test_translate_streams_lines_from_pipe(sample_model):
    command, pipe = [BIN_DIRECTORY / "ldnmt", "translate", sample_model], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, bufsize=0) as process:
        for _ in range(2):
            process.stdin.write("他们已经买水果。\n".encode())
            assert select.select([process.stdout], [], [], 120)[0]
            assert process.stdout.readline().decode() == "Họ đã mua trái cây.\n"
    assert process.returncode == 0


def test_translator_output_has_no_special_tokens(translator):
    pattern = re.compile("<unk>|<cap>|<0x|⁇|▁|\ufffd")
    for source, output in zip(UNUSUAL_SOURCES, translator.translate(UNUSUAL_SOURCES), strict=True):
        assert set(pattern.findall(output)) <= set(pattern.findall(source))


def test_translator_ignores_script_variant_and_character_width(translator):
    assert len(set(translator.translate(["今天，老師想買電腦。", "今天,老师想买电脑。"]))) == 1


def test_translate_reports_line_of_undecodable_input(sample_model):
    command, encoded_input = ["translate", sample_model], "\n他们已经买水果。\n".encode("gb18030")
    assert re.search(
        "standard input, line 2: .*--encoding", call_failing_cli(*command, stdin=encoded_input)
    )
    assert (
        call_cli(*command, "--encoding=gb18030", stdin=encoded_input).stdout
        == "\nHọ đã mua trái cây.\n"
    )


def test_translate_with_moved_model_reproduces_run_output(sample_corpus, finished_run, tmp_path):
    model_directory = shutil.copytree(finished_run / "model", tmp_path / "moved")
    output = call_cli("translate", model_directory, "--input", sample_corpus / "test.zh").stdout
    assert output == join_lines(read_lines(finished_run / "test.hyp"))


class PicklePayload:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_translator_rejects_corrupt_model_directory(sample_model, finished_run, tmp_path):
    model_directory = shutil.copytree(sample_model, tmp_path / "model")
    weights_path = model_directory / "model.pt"
    weights_path.write_bytes(weights_path.read_bytes()[:5000])
    with pytest.raises(InputError, match="truncated"):
        Translator(model_directory)
    torch.save({"cfg": PicklePayload(tmp_path / "ran"), "model": {}}, weights_path)
    with pytest.raises(InputError, match="is not loaded"):
        Translator(model_directory)
    assert not (tmp_path / "ran").exists()
    write_lines(model_directory / "ldnmt.json", ['{"format": 2}'])
    assert "has format 2" in call_failing_cli("translate", model_directory)
    assert "not a model directory" in call_failing_cli("translate", finished_run)


def test_generate_rejects_different_dictionary_of_same_size(
    sample_model, sample_model_data, tmp_path
):
    data_directory = shutil.copytree(sample_model_data, tmp_path / "data")
    write_lines(data_directory / "dict.vi.txt", read_lines(data_directory / "dict.vi.txt")[::-1])
    path_flags = ["--path", sample_model / "model.pt"]
    assert "other dictionaries" in run_failing_command(
        "fairseq-generate", data_directory, *TASK_FLAGS, *path_flags
    )


def test_constrained_system_outputs_lexicon_terms(sample_corpus, sample_model, tmp_path):
    corpus = tmp_path / "corpus"
    sources = ["他们已经买火山。", "", "龘", *read_lines(sample_corpus / "test.zh")[:5]]
    for split in ("train", "dev", "test"):
        for language_code, test_lines in (("zh", sources), ("vi", ["x"] * 8)):
            split_lines = (
                test_lines
                if split == "test"
                else read_lines(sample_corpus / f"{split}.{language_code}")
            )
            write_lines(corpus / f"{split}.{language_code}", split_lines)
    lexicon = write_lines(tmp_path / "words", ["火山\tca sĩ", "买\tmua"])
    flags = ["--system=constrained", f"--lexicon={lexicon}", f"--start-from={sample_model}"]
    prepare_data(corpus, tmp_path, *flags)
    train_run(tmp_path, "--max-update=1", "--lr=0")
    constrained = translate_with_all_commands(tmp_path, sources)
    unconstrained = Translator(sample_model, precision="fp32").translate(sources)
    assert "ca sĩ" in constrained[0].lower()
    assert "ca sĩ" not in unconstrained[0].lower()
    assert constrained[1:3] == unconstrained[1:3]
    assert (
        Translator(tmp_path / "model", precision="fp32", constrained=False).translate(sources)
        == unconstrained
    )
