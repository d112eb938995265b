"""`ldnmt prepare`."""

import os
import re
import shutil
import subprocess

import pytest

from ldnmt_fairseq.data.directory import DatasetDirectory
from ldnmt_fairseq.data.split_loader import SplitLoader
from tests.helpers.alt import write_alt_corpus
from tests.helpers.cli import call_cli, call_failing_cli
from tests.helpers.paths import REPOSITORY_ROOT
from tests.helpers.pipeline import build_prepare_arguments, prepare_data
from tests.helpers.text import read_lines, write_lines


@pytest.fixture
def corpus_copy(sample_corpus, tmp_path):
    return shutil.copytree(sample_corpus, tmp_path / "corpus")


def test_prepare_rejects_line_count_mismatch_before_writing(corpus_copy, tmp_path):
    write_lines(corpus_copy / "test.vi", read_lines(corpus_copy / "test.vi")[:99])
    message = call_failing_cli(*build_prepare_arguments(corpus_copy, tmp_path / "run"))
    assert "test.zh has 100 lines" in message
    assert "test.vi has 99" in message
    assert not (tmp_path / "run").exists()


def test_prepare_filters_training_split_only(corpus_copy, tmp_path):
    for split in ("train", "test"):
        write_lines(
            corpus_copy / f"{split}.zh",
            [*read_lines(corpus_copy / f"{split}.zh"), "\u200b ", "好", "好," * 1100],
        )
        write_lines(
            corpus_copy / f"{split}.vi",
            [*read_lines(corpus_copy / f"{split}.vi"), "tốt", "", "tốt"],
        )
    stderr = prepare_data(corpus_copy, tmp_path / "run").stderr
    assert "dropped 2 of 2003 training pairs with an empty side" in stderr
    assert "dropped 1 of 2001 training pairs with a side of over 1023" in stderr
    dataset_directory = DatasetDirectory(tmp_path / "run/data")
    assert [
        len(SplitLoader(dataset_directory).load_stored_sources(split))
        for split in ("train", "test")
    ] == [2000, 103]


def test_prepare_does_not_leak_test_references(sample_data, corpus_copy, tmp_path):
    write_lines(corpus_copy / "test.vi", ["Ωμέγα khác hẳn"] * 100)
    prepare_data(corpus_copy, tmp_path / "run")
    changed = {
        file.name
        for file in (tmp_path / "run/data").iterdir()
        if file.read_bytes() != (sample_data / file.name).read_bytes()
    }
    assert changed == {
        "ldnmt.json",
        *(f"test.zh-vi.vi.{suffix}" for suffix in ("bin", "idx", "raw")),
    }


def test_prepare_reports_train_test_overlap(corpus_copy, tmp_path):
    write_lines(
        corpus_copy / "test.zh",
        ["从未见过", read_lines(corpus_copy / "train.zh")[7].rstrip("。") + "！"],
    )
    write_lines(corpus_copy / "test.vi", ["a", "b"])
    stderr = prepare_data(corpus_copy, tmp_path).stderr
    assert re.search("1 of the 2 test sources also occur in the training set.*line 2", stderr)


def test_prepare_does_not_overwrite_trained_run(sample_model, corpus_copy, finished_run, tmp_path):
    run_directory = shutil.copytree(finished_run, tmp_path / "run")
    start_flag = f"--start-from={sample_model}"
    assert "up to date" in prepare_data(corpus_copy, run_directory, start_flag).stderr
    write_lines(corpus_copy / "dev.vi", read_lines(corpus_copy / "dev.vi")[::-1])
    assert "contains a run on other data" in call_failing_cli(
        *build_prepare_arguments(corpus_copy, run_directory, start_flag)
    )


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--system=transfomer"], "Did you mean 'transformer'?"),
        (["--preset=papr"], "Did you mean 'paper'?"),
        (["--lexikon=a"], "Did you mean '--lexicon'?"),
        (["--train=nowhere"], "found neither nowhere.zh"),
        (["--encoding=utf-9"], "unknown encoding"),
    ],
)
def test_prepare_rejects_invalid_option(sample_corpus, tmp_path, flags, message):
    assert message in call_failing_cli(
        *build_prepare_arguments(sample_corpus, tmp_path / "run", *flags)
    )


def test_prepare_rejects_pos_tags_without_tagger(tmp_path):
    table = write_lines(tmp_path / "a.tsv", ["un\tone"])
    flags = ["--src=fr", "--tgt=en", f"--train={table}", f"--dev={table}", "--system=pos-tags"]
    assert "no part-of-speech tagger" in call_failing_cli("prepare", *flags, f"--out={tmp_path}")


def test_prepare_limits_word_vocabulary_by_frequency(sample_corpus, tmp_path):
    prepare_data(sample_corpus, tmp_path, "--preset=paper", "--tgt-vocab-size=270")
    vocabulary = DatasetDirectory(tmp_path / "data").target_vocabulary
    assert len(vocabulary) == 270
    assert {".", "<cap>", "▁hơn"} <= set(vocabulary.symbols)


def test_prepare_rejects_option_unused_by_system(sample_corpus, tmp_path):
    arguments = build_prepare_arguments(sample_corpus, tmp_path, "--no-verify")
    assert "does not support --no-verify" in call_failing_cli(*arguments)


def test_prepare_best_transliterates_rare_thai_words(tmp_path):
    pairs = ["น้ำ ปลา\tນ້ຳ ປາ", "กิน ปลา\tກິນ ປາ", "ไป นา\tໄປ ນາ"]
    table = write_lines(tmp_path / "a.tsv", pairs)
    flags = ["--src=th", "--tgt=lo", f"--train={table}", f"--dev={table}", f"--out={tmp_path}"]
    call_cli("prepare", *flags)
    words = DatasetDirectory(tmp_path / "data").text_processor.annotate_line("มา ดี", {}).words
    assert [(word.text, word.is_target_language) for word in words] == [("ມາ", True), ("ດີ", True)]


def test_prepare_aligns_user_factors_with_inserted_terms(tmp_path):
    for split in ("train", "dev", "test"):
        write_lines(tmp_path / f"{split}.fr", ["le chat dort"])
        write_lines(tmp_path / f"{split}.fr.pos", ["DET NOUN VERB"])
        write_lines(tmp_path / f"{split}.en", ["the cat sleeps"])
    lexicon = write_lines(tmp_path / "words", ["chat\tcat"])
    flags = ["--system=term-append", "--preset=paper", "--tags=pos", f"--lexicon={lexicon}"]
    prepare_data(tmp_path, tmp_path, *flags, src="fr", tgt="en")
    dataset_directory = DatasetDirectory(tmp_path / "data")
    words = SplitLoader(dataset_directory).load_stored_sources("test")[0][:-1, 0]
    assert [dataset_directory.source_vocabulary[word] for word in words] == [
        "▁le",
        "▁chat",
        "<t>▁cat",
        "▁dort",
    ]
    assert read_lines(tmp_path / "data/test.fr-en.fr.pos.tags") == ["DET NOUN _ VERB"]
    assert read_lines(tmp_path / "data/test.fr-en.fr.term.tags") == ["_ s t _"]


def test_prepare_repeats_word_factor_on_subwords(tmp_path):
    for split, source, tags in (
        ("train", "les chats", "DET NOUN"),
        ("dev", "les chats", "DET NOUN"),
        ("test", "Les  chanteuses.", "DET NOUN"),
    ):
        write_lines(tmp_path / f"{split}.fr", [source])
        write_lines(tmp_path / f"{split}.fr.pos", [tags])
        write_lines(tmp_path / f"{split}.vi", ["các ca sĩ"])
    prepare_data(tmp_path, tmp_path, "--tags=pos", src="fr")
    subwords = SplitLoader(DatasetDirectory(tmp_path / "data")).load_stored_sources("test")[0][:-1]
    (tags,) = read_lines(tmp_path / "data/test.fr-vi.fr.pos.tags")
    assert len(subwords) > 5
    assert tags.split() == ["DET"] * 2 + ["NOUN"] * (len(subwords) - 2)  # <cap> ▁les

    write_lines(tmp_path / "train.fr.pos", ["DET"])
    flags = ["--src=fr", "--tgt=vi", f"--train={tmp_path}/train", f"--dev={tmp_path}/dev"]
    message = call_failing_cli("prepare", *flags, "--tags=pos", f"--out={tmp_path}/again")
    assert "train.fr.pos, line 1: 2 words but 1 tags" in message


def test_prepare_similarity_annotates_thai_with_unspaced_lao(tmp_path):
    for split in ("train", "dev", "test"):
        write_lines(tmp_path / f"{split}.th", ["ฉันพูดภาษาลาว"])
        write_lines(tmp_path / f"{split}.lo", ["ຂ້ອຍເວົ້າພາສາລາວ"])
    lexicon = write_lines(tmp_path / "words", ["พูด\tເວົ້າ", "แมว\tແມວ"])
    prepare_data(
        tmp_path, tmp_path, "--system=similarity", f"--lexicon={lexicon}", src="th", tgt="lo"
    )
    text_processor = DatasetDirectory(tmp_path / "data").text_processor
    for line in ("แมวพูดได้ 12 คำ", "เเมว\u200bพูดได้ 12 คํา"):
        subwords = text_processor.tokenize_source(
            text_processor.annotate_line(line, {}), []
        ).subwords
        target_subwords = [subword[3:] for subword in subwords if subword.startswith("<t>")]
        assert text_processor.decode(" ".join(target_subwords)) == "ແມວເວົ້າໄດ້ 12 ຄຳ"
    assert text_processor.decode("▁ ແມວ ปลา") == "ແມວປາ"
    assert len(text_processor.annotate_line("การเมือง" * 2000, {}).hints) >= 2000


@pytest.mark.parametrize(
    ("blocks", "expected"),
    [("all", "NAR____dvdaan_"), ("noun", "NAR______daan_"), ("verb", "_______dv_____")],
)
def test_prepare_template_tags_only_selected_blocks(sample_corpus, tmp_path, blocks, expected):
    prepare_data(sample_corpus, tmp_path, "--system=template", f"--blocks={blocks}")
    example = DatasetDirectory(tmp_path / "data").text_processor.annotate_line(
        "他已经买最聪明的电脑。", {}, "máy tính đẹp nhất của tôi ."
    )
    assert "".join(example.factors["modifier"]) == expected


@pytest.mark.parametrize("source", ["download", "local copy"])
def test_prepare_reads_output_of_alt_recipe(tmp_path, source):
    alt_directory = write_alt_corpus(tmp_path / "nict")
    command = [
        REPOSITORY_ROOT / "recipes/get_alt.sh",
        tmp_path / "alt",
        *[alt_directory] * (source == "local copy"),
    ]
    url = (alt_directory if source == "download" else tmp_path / "missing").as_uri()
    subprocess.run(command, env=os.environ | {"ALT_URL": url}, check=True)
    flags = ["--src=zh", "--tgt=vi", "--alt", tmp_path / "alt", "--out", tmp_path / "run"]
    assert "dropped 2 of 4" in call_cli("prepare", *flags).stderr
    assert read_lines(tmp_path / "run/data/test.zh-vi.vi.raw") == ["sáu"]
