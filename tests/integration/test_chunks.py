"""`ldnmt chunks`, `ldnmt chunker` and `ldnmt prepare --add-segments`."""

import json
import unicodedata

from ldnmt_fairseq.data.directory import DatasetDirectory
from ldnmt_fairseq.data.split_loader import SplitLoader
from tests.helpers.chunks import LEXICON_CSV, PARSE_TREE
from tests.helpers.cli import call_cli, call_failing_cli
from tests.helpers.pipeline import prepare_data
from tests.helpers.text import read_lines, write_lines


def align_chunks(directory, pairs, *flags, command=call_cli):
    sides = zip(("a.fr", "a.vi"), zip(*pairs, strict=True), strict=True)
    files = [write_lines(directory / name, side) for name, side in sides]
    lexicon = write_lines(directory / "words.csv", [LEXICON_CSV])
    return command("chunks", "--src=fr", "--tgt=vi", "--lexicon", lexicon, *files, *flags)


def get_chunk_texts(record):
    return [(pair["src"], pair["tgt"]) for pair in record["pairs"]]


def test_chunks_handles_case_punctuation_and_unicode_variants(tmp_path):
    cases = [
        [("L'enfant boit", "Đứa trẻ uống"), ("l'eau", "nước"), ("du puits", "giếng")],
        [("L’ENFANT BOIT", "ĐỨA TRẺ UỐNG"), ("L’EAU", "NƯỚC"), ("DU PUITS", "GIẾNG")],
        [("Les enfants voient", "Đứa-trẻ thấy"), ("le temple", "đền-thờ")],
        [("Ma mère voit", "Mẹ tôi thấy"), ("le chemin de fer", "đường sắt")],
        [("Ma mère va", "Mẹ tôi đi"), ("au marché", unicodedata.normalize("NFD", "chợ"))],
    ]
    pairs = [
        (" ".join(s for s, _ in case) + "\xa0!", " ".join(t for _, t in case) + "!")
        for case in cases
    ]
    pairs += [("Le matin\u202f; ma mère achète du poisson.", "Mẹ tôi mua cá vào buổi sáng.")]
    pairs += [("Bof.", "Chán quá."), ("", "")]
    result = align_chunks(tmp_path, pairs)
    *records, reordered, unknown, empty = map(json.loads, result.stdout.splitlines())
    assert list(map(get_chunk_texts, records)) == cases
    assert get_chunk_texts(reordered) == [
        ("Le matin", "vào buổi sáng"),
        ("ma mère achète", "Mẹ tôi mua"),
        ("du poisson", "cá"),
    ]
    assert unknown["pairs"] == empty["pairs"] == []
    assert unknown["unaligned"] == [{"src": "Bof", "src_span": [0, 3]}]
    assert unknown["chunker"] == "function-words"
    assert "2 of 8 lines are unaligned" in result.stderr


def test_chunks_writes_record_for_unmatched_pair(tmp_path):
    result = align_chunks(tmp_path, [("de, " * 20_000, "Chán quá.")])
    assert json.loads(result.stdout)["pairs"] == []
    assert "matches nothing" in result.stderr


def test_chunks_supports_threshold_view_and_output_files(tmp_path):
    pairs = [("L'enfant boit l'eau du puits \x1b", "Đứa trẻ uống nước giếng"), ("Bof", "Chán")]
    assert align_chunks(tmp_path, pairs, "--view", "--threshold=3").stdout.splitlines() == [
        "line 1",
        "  [1 L'enfant boit] [2 l'eau du puits]  ",
        "  [1 Đứa trẻ uống] [2 nước giếng]",
        "line 2: unaligned",
        "  Bof",
        "  Chán",
    ]
    align_chunks(tmp_path, pairs, f"--out={tmp_path}/parts")
    assert read_lines(tmp_path / "parts.vi") == ["Đứa trẻ uống", "nước", "giếng"]
    assert read_lines(tmp_path / "parts.fr") == ["L'enfant boit", "l'eau", "du puits"]
    assert "overwrite the input" in align_chunks(
        tmp_path, pairs, f"--out={tmp_path}/a", command=call_failing_cli
    )


def test_chunker_trains_crf_and_rejects_corrupt_input(tmp_path):
    call_cli("chunker", write_lines(tmp_path / "trees", [PARSE_TREE] * 20), f"--out={tmp_path}/crf")
    pairs, flag = [("L'enfant boit l'eau", "Đứa trẻ uống nước")], f"--chunker={tmp_path}/crf"
    record = json.loads(align_chunks(tmp_path, pairs, flag, "--threshold=1").stdout)
    assert record["chunker"] == "crf"
    assert get_chunk_texts(record) == [("L'enfant", "Đứa trẻ"), ("boit", "uống"), ("l'eau", "nước")]
    (tmp_path / "crf/tags.crfsuite").write_bytes(b"lCRF")
    assert "contains no valid chunker" in align_chunks(
        tmp_path, pairs, flag, command=call_failing_cli
    )
    for content, message in (
        ("le chat", "line 1: expected a bracketed tree"),
        (PARSE_TREE[:-1], "lacks a closing parenthesis"),
    ):
        assert message in call_failing_cli("chunker", write_lines(tmp_path / "trees", [content]))


def test_chunks_rejects_gold_labels_of_other_corpus(tmp_path):
    gold = write_lines(
        tmp_path / "gold", [json.dumps({"line": 1, "links": [[[[0, 99]], [[0, 1]]]]})]
    )
    message = align_chunks(tmp_path, [("eau", "nước")], f"--gold={gold}", command=call_failing_cli)
    assert "line 1: expected a JSON object with a `line` from 1 to 1 and `links`" in message


def test_chunks_supports_other_languages_with_function_words(sample_corpus, tmp_path):
    command = [
        "chunks",
        "--src=vi",
        "--tgt=zh",
        sample_corpus / "train.vi",
        sample_corpus / "train.zh",
    ]
    assert "--function-words" in call_failing_cli(*command)
    words = write_lines(tmp_path / "words", ["ở đã đang muốn thường là", "在"])
    records = call_cli(*command, f"--function-words={words}").stdout.splitlines()
    translations = [
        t for line in records for s, t in get_chunk_texts(json.loads(line)) if s == "Hôm nay"
    ]
    assert translations.count("今天") > max(100, 0.95 * len(translations))


def test_prepare_adds_segments_to_training_split_only(tmp_path):
    source = "L'enfant boit l'eau du puits, et ma mère achète du poisson au marché."
    target = "Đứa trẻ uống nước giếng, và mẹ tôi mua cá ở chợ."
    for split in ("train", "dev", "test"):
        write_lines(tmp_path / f"{split}.fr", [source, "L'enfant boit."])
        write_lines(tmp_path / f"{split}.vi", [target, "Đứa trẻ uống."])
    lexicon = write_lines(tmp_path / "words.csv", [LEXICON_CSV])
    prepare_data(tmp_path, tmp_path, "--add-segments", f"--lexicon={lexicon}", src="fr")
    dataset_directory = DatasetDirectory(tmp_path / "data")
    _, targets = SplitLoader(dataset_directory).load_token_ids("train")
    actual = [
        dataset_directory.text_processor.decode(
            " ".join(dataset_directory.target_vocabulary[i] for i in t[:-1])
        )
        for t in targets
    ]
    assert actual[2:] == ["Đứa trẻ uống nước giếng", "và mẹ tôi mua cá ở chợ"]
    assert len(SplitLoader(dataset_directory).load_stored_sources("test")) == 2
