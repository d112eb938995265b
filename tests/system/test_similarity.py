"""The similarity system, on a synthetic task that requires its lexicon."""

import json

import pytest

from ldnmt_fairseq import Translator
from ldnmt_fairseq.data.directory import DatasetDirectory
from ldnmt_fairseq.data.split_loader import SplitLoader
from ldnmt_fairseq.text.subword_tokenizer import join_subwords
from tests.helpers.cli import call_cli, call_failing_cli
from tests.helpers.corpora import prepare_cognate_corpus
from tests.helpers.pipeline import (
    build_convergence_flags,
    generate_translations,
    prepare_data,
    run_fairseq_train,
    train_run,
    translate_with_all_commands,
)
from tests.helpers.text import count_exact_matches, join_lines, read_lines, write_lines


@pytest.fixture(scope="module")
def trained_run(tmp_path_factory):
    directory = prepare_cognate_corpus(tmp_path_factory.mktemp("similar"))
    result = train_run(directory, *build_convergence_flags(200), "--log-format=json")
    assert 0 < float(result.parse_log("train")[-1]["train_gate"]) < 1
    return directory


def test_similarity_system_learns_lexicon_unless_shuffled(trained_run, tmp_path):
    sources, targets = read_lines(trained_run / "test.xx"), read_lines(trained_run / "test.yy")
    assert count_exact_matches(translate_with_all_commands(trained_run, sources), targets) >= 45
    data_directory = prepare_cognate_corpus(tmp_path, shuffled=True) / "data"
    flags = [*build_convergence_flags(200), "--copy-attention"]
    run_fairseq_train(data_directory, tmp_path, *flags, arch="similarity_transformer")
    hypotheses = generate_translations(data_directory, tmp_path / "checkpoint_last.pt")
    assert count_exact_matches(hypotheses, targets) < 5


def test_similarity_system_follows_new_glossary(trained_run, tmp_path):
    sources, targets = read_lines(trained_run / "test.xx"), read_lines(trained_run / "test.yy")
    rows = [f"{line.split()[1]}\tsu" for line in sources]
    hypotheses = translate_with_all_commands(
        trained_run, sources, f"--glossary={write_lines(tmp_path / 'new', rows)}"
    )
    expected = ["{0} su {2}".format(*line.split()) for line in targets]
    assert count_exact_matches(hypotheses, expected) >= 40
    (explanation,) = Translator(trained_run / "model", glossary={"None": "pa"}).explain(["None"])
    assert [(hint.src, hint.tgt) for hint in explanation.hints] == [(["None"], ["pa"])]
    assert max(explanation.gates) < 1


def test_explain_reports_gate_per_token_and_1_without_match(trained_run):
    source = read_lines(trained_run / "test.xx")[0]
    stdin = join_lines([source, "龘", "", f"{source}. Bbbbbb cccccc. " * 3])
    command = ["translate", trained_run / "model", "--explain", "--precision=fp32"]
    records = list(map(json.loads, call_cli(*command, stdin=stdin).stdout.splitlines()))
    assert [len(record["gates"]) for record in records] == [
        len(record["tokens"]) for record in records
    ]
    assert max(records[0]["gates"]) < 0.9
    assert (records[1]["hints"], set(records[1]["gates"])) == ([], {1})
    explanation = Translator(trained_run / "model", precision="fp32").explain(["龘"])[0]
    assert explanation.translation == records[1]["translation"]


def test_prepare_adds_back_translated_pairs(trained_run, tmp_path):
    monolingual_path = write_lines(
        tmp_path / "mono", [*read_lines(trained_run / "test.xx")[:3], ""]
    )
    flags = ["--back-translate", trained_run / "model", monolingual_path]
    prepare_data(trained_run, tmp_path, *flags, src="yy", tgt="xx")
    dataset_directory = DatasetDirectory(tmp_path / "data")
    sources, targets = SplitLoader(dataset_directory).load_token_ids("train")
    assert len(sources) == len(read_lines(trained_run / "train.xx")) + 3

    def decode_last_sentences(sentences, vocabulary):
        return [
            join_subwords(vocabulary[word] for word in sentence[:-1]) for sentence in sentences[-3:]
        ]

    assert (
        decode_last_sentences(targets, dataset_directory.target_vocabulary)
        == read_lines(monolingual_path)[:3]
    )
    expected = Translator(trained_run / "model").translate(read_lines(monolingual_path)[:3])
    assert decode_last_sentences(sources, dataset_directory.source_vocabulary) == expected
    corpus_flags = [
        f"--train={trained_run}/dev",
        f"--dev={trained_run}/dev",
        f"--out={tmp_path}/wrong",
    ]
    assert "not yy-xx" in call_failing_cli("prepare", "--src=xx", "--tgt=yy", *corpus_flags, *flags)
