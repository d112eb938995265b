"""`--system best`: augmentation, resuming and validation of options."""

import shutil
from collections import Counter

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from ldnmt_fairseq.artifacts.checkpoint import read_checkpoint
from ldnmt_fairseq.data.directory import DatasetDirectory
from ldnmt_fairseq.data.phrase_substitution import PhraseSubstitution
from ldnmt_fairseq.data.split_loader import SplitLoader
from tests.helpers.cli import call_cli, call_failing_cli
from tests.helpers.commands import run_failing_command
from tests.helpers.corpora import USER_LEXICON, WORD_TRANSLATIONS, prepare_entity_corpus
from tests.helpers.paths import FORMAT1_DIRECTORY
from tests.helpers.pipeline import TASK_FLAGS, build_prepare_arguments, run_fairseq_train, train_run
from tests.helpers.text import count_exact_matches, read_lines, write_lines

LEXICAL_ARCH = {"arch": "lexical_transformer"}


@pytest.fixture(scope="module")
def prepared_run(tmp_path_factory):
    return prepare_entity_corpus(tmp_path_factory.mktemp("best"))


def test_prepare_appends_user_lexicon_to_training_split(prepared_run):
    dataset_directory = DatasetDirectory(prepared_run / "data")
    targets = SplitLoader(dataset_directory).load_token_ids("train")[1]
    assert (
        dataset_directory.text_processor.decode(
            dataset_directory.target_vocabulary.string(torch.tensor(targets[-1]))
        )
        == USER_LEXICON["ζω"]
    )


def test_phrase_substitution_yields_new_correct_reproducible_pairs(prepared_run):
    dataset_directory = DatasetDirectory(prepared_run / "data")
    pairs = SplitLoader(dataset_directory).load_token_ids("train")
    phrases = SplitLoader(dataset_directory).load_phrase_table("train")
    vocabularies = dataset_directory.source_vocabulary, dataset_directory.target_vocabulary

    def sample_epoch(seed, probability=0.7):
        sides = PhraseSubstitution(pairs, phrases, vocabularies, probability)(
            np.random.default_rng(seed)
        )
        texts = (
            [
                dataset_directory.text_processor.decode(
                    vocabulary.string(torch.tensor(ids)).replace("<t>", "")
                )
                for ids in side
            ]
            for vocabulary, side in zip(vocabularies, sides, strict=True)
        )
        return list(zip(*texts, strict=True))

    def count_letters(pairs):
        return Counter("".join(target for _, target in pairs).replace(" ", ""))

    original, augmented = sample_epoch(1, probability=0), sample_epoch(1)
    sources = [source for source, _ in original[:-2]]
    raw_sources = read_lines(prepared_run / "train.xx")
    changed = set(" ".join(raw_sources).split()) ^ set(" ".join(sources).split())
    assert all(word.istitle() for word in changed)  # name noise adds diacritics
    assert count_exact_matches(sources, raw_sources) > 0.85 * len(raw_sources)
    assert augmented == sample_epoch(1) != sample_epoch(2)
    sentence_pairs, phrase_only_pairs = augmented[: len(original)], augmented[len(original) :]
    assert 0.25 < count_exact_matches(sentence_pairs, original) / len(sentence_pairs) < 0.4
    assert count_letters(sentence_pairs) == count_letters(original)
    target_text = "\n".join(target for _, target in original)
    assert (
        sum(target in target_text for _, target in phrase_only_pairs)
        == len(phrase_only_pairs)
        == len(sentence_pairs) // 8
    )
    translations = WORD_TRANSLATIONS | USER_LEXICON
    expected = [
        " ".join(translations.get(word, word) for word in source.split()) for source, _ in augmented
    ]
    targets = [target for _, target in augmented]
    assert count_exact_matches(targets, expected) > 0.95 * len(augmented)


def test_resumed_training_with_phrase_substitution_equals_uninterrupted(prepared_run, tmp_path):
    flags = ["--optimizer=muon", "--phrase-exchange=0.7", "--max-tokens=8000"]
    for name, update_count in (("uninterrupted", 5), ("resumed", 2), ("resumed", 5)):
        result = run_fairseq_train(
            prepared_run / "data",
            tmp_path / name,
            *flags,
            f"--max-update={update_count}",
            **LEXICAL_ARCH,
        )
    assert result.parse_log("train")[-1]["epoch"] == 2
    checkpoints = (
        read_checkpoint(tmp_path / name / "checkpoint_last.pt")
        for name in ("uninterrupted", "resumed")
    )
    assert_close(*(checkpoint["model"] for checkpoint in checkpoints), rtol=0, atol=0)


def test_train_resumes_with_architecture_of_older_checkpoint(prepared_run, tmp_path):
    shutil.copytree(prepared_run / "data", tmp_path / "data")
    (directory := tmp_path / "checkpoints").mkdir()
    initial_flags = ["--optimizer=muon", "--lr-scheduler=polynomial_decay", "--total-num-update=9"]
    run_fairseq_train(
        tmp_path / "data", directory, *initial_flags, "--max-update=1", **LEXICAL_ARCH
    )
    checkpoint = read_checkpoint(directory / "checkpoint_last.pt")
    for name in ("activation_fn", "halves", "neighbours", "head_gates"):
        del checkpoint["cfg"]["model"][name]
    torch.save(checkpoint, directory / "checkpoint_last.pt")
    flags = ["--max-update=2", "--lenpen-scale=1", "--end-penalty=0"]
    assert "@ 1 updates" in train_run(tmp_path, *flags).stdout
    assert (
        read_checkpoint(tmp_path / "model/model.pt")["model"].keys() == checkpoint["model"].keys()
    )


@pytest.mark.parametrize("flag", ["--phrase-exchange=0.5", "--arch=lexical_transformer"])
def test_lexical_options_reject_baseline_data(sample_data, tmp_path, flag):
    flags = ["--arch=tagged_transformer", "--optimizer=adam", "--max-tokens=99", flag]
    message = run_failing_command(
        "fairseq-train", sample_data, *TASK_FLAGS, *flags, "--save-dir", tmp_path
    )
    assert "--system best" in message


def test_prepare_rejects_best_model_as_start_for_other_system(prepared_run, tmp_path):
    flags = ["--system=term-append", f"--start-from={FORMAT1_DIRECTORY}/best-model"]
    arguments = build_prepare_arguments(prepared_run, tmp_path, *flags, src="xx", tgt="yy")
    assert "with --system transformer" in call_failing_cli(*arguments)


@pytest.mark.parametrize("preset", ["tuned", "paper"])
def test_best_trains_with_user_factors_and_no_phrases(tmp_path, preset):
    for suffix, content in (("fr", ["! ?", "?"]), ("fr.pos", ["A B", "B"]), ("en", ["! ?", "?"])):
        write_lines(tmp_path / f"a.{suffix}", content)
    flags = ["--src=fr", "--tgt=en", f"--train={tmp_path}/a", f"--dev={tmp_path}/a", "--tags=pos"]
    call_cli("prepare", *flags, f"--preset={preset}", f"--out={tmp_path}")
    training_flags = ["--phrase-exchange=1", "--max-update=2", "--eval-bleu"]
    assert run_fairseq_train(
        tmp_path / "data", tmp_path, *training_flags, **LEXICAL_ARCH
    ).parse_log("valid")
