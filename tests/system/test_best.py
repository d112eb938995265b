"""`--system best`, on a synthetic task with unseen names and numbers."""

import re
import shutil

import pytest

from ldnmt_fairseq import Translator
from ldnmt_fairseq.evaluation.amount_accuracy import count_preserved_amounts
from ldnmt_fairseq.evaluation.name_accuracy import count_preserved_names
from tests.helpers.corpora import prepare_entity_corpus
from tests.helpers.pipeline import (
    build_convergence_flags,
    train_run,
    translate_with_all_commands,
)
from tests.helpers.text import count_exact_matches, read_lines


@pytest.fixture(scope="module")
def trained_run(tmp_path_factory):
    run_directory = prepare_entity_corpus(tmp_path_factory.mktemp("best"))
    train_run(run_directory, *build_convergence_flags(250))
    return run_directory


def test_best_translates_sentence_around_placeholder_like_name(trained_run):
    sources = read_lines(trained_run / "test.xx")
    translator = Translator(trained_run / "model", precision="fp32")
    names = [re.search(r"\b[A-Z][a-z]+", source[1:])[0] for source in sources]
    expected = [
        translation.replace(name, "{user}")
        for translation, name in zip(translator.translate(sources), names, strict=True)
    ]
    actual = translator.translate(
        source.replace(name, "{user}") for source, name in zip(sources, names, strict=True)
    )
    assert count_exact_matches(actual, expected) >= 0.8 * len(sources)
    wordless_lines = ["5", "3.5 + 10 = ?", "***", "€", "Xpkw 15", "www.a.vn € / 😀"]
    assert translator.translate(wordless_lines) == wordless_lines


def test_best_copies_unseen_entities_and_baseline_does_not(trained_run, tmp_path):
    sources, references = read_lines(trained_run / "test.xx"), read_lines(trained_run / "test.yy")
    hypotheses = translate_with_all_commands(trained_run, sources)
    texts = sources, references, hypotheses
    for kept_count, expected_count in (
        count_preserved_names(*texts),
        count_preserved_amounts("xx", "yy", *texts),
    ):
        assert kept_count >= 0.95 * expected_count > 35
    assert count_exact_matches(hypotheses, references) >= 42

    shutil.copytree(trained_run / "data", tmp_path / "data")
    baseline_flags = ["--arch=tagged_transformer", "--lenpen-scale=1"]
    train_run(tmp_path, *build_convergence_flags(250), *baseline_flags)
    assert count_exact_matches(Translator(tmp_path / "model").translate(sources), references) < 20
