"""Inline target terms, on a synthetic task that requires a glossary."""

import random

import pytest

from ldnmt_fairseq import Translator
from tests.helpers.cli import call_cli, call_failing_cli
from tests.helpers.commands import run_command
from tests.helpers.pipeline import TASK_FLAGS, build_convergence_flags, prepare_data, train_run
from tests.helpers.text import count_exact_matches, join_lines, read_lines, write_lines

NOUNS = "bàn ghế nhà xe sách áo bút cửa sông núi đường chợ".split()


@pytest.fixture(scope="module", params=["term-append", "code-switch"])
def terminology_run(request, tmp_path_factory):
    """A word-for-word language, and a glossary that changes the test set's translations."""
    directory, rng = tmp_path_factory.mktemp("terms"), random.Random(0)
    default_translations = {
        f"k{letter}": noun for letter, noun in zip("abcdefghijkl", NOUNS, strict=True)
    }
    glossary = {"ka": "núi", "kb": "chợ", "never-seen": "áo"}
    for split, line_count in (("train", 600), ("dev", 20), ("test", 100)):
        sentences = [
            rng.sample(list(default_translations)[2 * (split == "test") :], 4)
            for _ in range(line_count)
        ]
        for words in sentences * (split == "test"):
            words[rng.randrange(4)] = rng.choice(["ka", "kb"])
        translations = default_translations | glossary if split == "test" else default_translations
        write_lines(directory / f"{split}.xx", map(" ".join, sentences))
        write_lines(
            directory / f"{split}.yy",
            (" ".join(map(translations.get, words)) for words in sentences),
        )
    write_lines(directory / "glossary.csv", map(",".join, glossary.items()))
    prepare_data(directory, directory, f"--system={request.param}", src="xx", tgt="yy")
    train_run(directory, *build_convergence_flags(500))
    return directory


def test_glossary_applies_in_every_interface(terminology_run):
    sources, glossary = read_lines(terminology_run / "test.xx"), terminology_run / "glossary.csv"
    references = read_lines(terminology_run / "test.yy")
    translator = Translator(terminology_run / "model", precision="fp32")
    assert count_exact_matches(translator.translate(sources), references) < 10
    translator.use_glossary({"ka": "chợ", "kb": "núi"})
    assert count_exact_matches(translator.translate(sources), references) < 10
    translator.use_glossary(glossary)
    expected = translator.translate(sources)
    assert count_exact_matches(expected, references) >= 90

    flags = ["--precision=fp32", f"--glossary={glossary}"]
    stdin = join_lines(sources)
    assert call_cli(
        "translate", terminology_run / "model", *flags, stdin=stdin
    ).stdout == join_lines(expected)
    flags += [*TASK_FLAGS, "--path", terminology_run / "model/model.pt"]
    assert (
        run_command("fairseq-generate", terminology_run / "data", *flags).parse_field("D")
        == expected
    )
    # fairseq's search rewards no term, so this is what the model itself has learned.
    without_reward = run_command(
        "fairseq-generate", terminology_run / "data", *flags, "--fairseq-search"
    ).parse_field("D")
    assert count_exact_matches(without_reward, references) >= 90
    result = run_command(
        "fairseq-interactive", terminology_run / "model", *flags, "--buffer-size=100", stdin=stdin
    )
    assert result.parse_field("D") == expected


def test_translate_reports_unmatched_or_unsupported_glossary(
    sample_model, terminology_run, tmp_path
):
    swapped = write_lines(tmp_path / "swapped.csv", ["núi,ka"])
    result = call_cli("translate", terminology_run / "model", f"--glossary={swapped}", stdin="ka\n")
    assert "no term of the glossary is in the input" in result.stderr
    message = call_failing_cli(
        "translate", sample_model, "--glossary", write_lines(swapped, ["买,sắm"])
    )
    assert "cannot follow a glossary" in message
