"""A damaged or foreign file in a stored directory gives one line that names it."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from ldnmt_fairseq.artifacts.checkpoint import read_checkpoint
from ldnmt_fairseq.data.directory import DatasetDirectory, ModelDirectory
from ldnmt_fairseq.data.split_loader import SplitLoader
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.evaluation.hint_accuracy import read_hints
from tests.helpers.paths import FORMAT1_DIRECTORY
from tests.helpers.text import read_lines, write_lines

LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:0123\nsize 12345\n"
BEST_MODEL, BEST_DATA, TAGGED_DATA = "systems/best", "unfinished/muon/data", "data"
MODIFIER_MODEL = "systems/modifier-st"
MODEL_FILENAMES = [
    "ldnmt.json",
    "method.json",
    "dict.zh.txt",
    "dict.vi.txt",
    "subwords.zh.model",
    "subwords.vi.model",
    "tagset.modifier.txt",
    "model.pt",
]
DATA_FILES = [
    f"{BEST_DATA}/train.zh-vi.phrases.npy",
    *(f"{TAGGED_DATA}/train.zh-vi.{end}" for end in ("zh.bin", "zh.idx", "vi.bin", "vi.idx")),
    f"{TAGGED_DATA}/train.zh-vi.zh.pos.tags",
    f"{TAGGED_DATA}/tagset.pos.txt",
]
STORED_FILES = [*(f"{MODIFIER_MODEL}/{name}" for name in MODEL_FILENAMES), *DATA_FILES]


@pytest.fixture
def copy_fixture(tmp_path):
    """Copy the directory of a fixture file, and return the file's path in the copy."""

    def copy_parent(relative_path):
        path = FORMAT1_DIRECTORY / relative_path
        return shutil.copytree(path.parent, tmp_path / "copy") / path.name

    return copy_parent


def load_directory(directory):
    if (directory / "training.json").exists():
        ModelDirectory(directory)
        return
    dataset_directory = DatasetDirectory(directory)
    SplitLoader(dataset_directory).load_training_split("train")
    if dataset_directory.manifest.system == "best":
        SplitLoader(dataset_directory).load_phrase_table("train")


def assert_error_names(path, fragment=""):
    with pytest.raises(InputError) as caught:
        load_directory(path.parent)
    (message,) = str(caught.value).splitlines()
    assert str(path) in message
    assert fragment in message


@pytest.mark.parametrize(
    "directory",
    sorted(
        path.parent
        for path in FORMAT1_DIRECTORY.rglob("ldnmt.json")
        if any(path.parent.glob("dict.*"))
    ),
    ids=lambda path: str(path.relative_to(FORMAT1_DIRECTORY)),
)
def test_text_processor_rewrites_intact_directory_identically(directory, tmp_path):
    load_directory(directory)
    dataset_directory = DatasetDirectory(directory)
    dataset_directory.text_processor.save(replace(dataset_directory.paths, path=tmp_path))
    assert (tmp_path / "ldnmt.json").exists()
    for path in tmp_path.iterdir():
        stored = (directory / path.name).read_bytes()
        # Models from before release 0.5 lack this key.
        assert path.read_bytes() in (stored, stored[:-2] + b', "translated": null}\n')


@pytest.mark.parametrize("relative_path", STORED_FILES)
def test_directory_rejects_git_lfs_pointer(copy_fixture, relative_path):
    (path := copy_fixture(relative_path)).write_bytes(LFS_POINTER)
    assert_error_names(path, "git lfs pull")


@pytest.mark.parametrize("kept_fraction", [0, 0.01, 0.5])
@pytest.mark.parametrize("relative_path", STORED_FILES)
def test_directory_rejects_truncated_file(copy_fixture, relative_path, kept_fraction):
    content = (path := copy_fixture(relative_path)).read_bytes()
    path.write_bytes(content[: int(len(content) * kept_fraction)])
    assert_error_names(path)


@pytest.mark.parametrize("relative_path", STORED_FILES)
def test_directory_rejects_random_bytes(copy_fixture, relative_path):
    (path := copy_fixture(relative_path)).write_bytes(np.random.default_rng(0).bytes(500))
    assert_error_names(path)


@pytest.mark.parametrize(
    "relative_path",
    [
        *(name for name in STORED_FILES if not name.endswith(("ldnmt.json", "model.pt"))),
        "model/tagset.pos.txt",
    ],
)
def test_directory_rejects_missing_file(copy_fixture, relative_path):
    (path := copy_fixture(relative_path)).unlink()
    assert_error_names(path)


@pytest.mark.parametrize(
    ("relative_path", "foreign_path"),
    [
        (f"{BEST_MODEL}/subwords.zh.model", "model/subwords.zh.model"),
        (f"{BEST_MODEL}/subwords.vi.model", "model/subwords.vi.model"),
        (f"{BEST_MODEL}/dict.zh.txt", "model/dict.zh.txt"),
        (f"{BEST_MODEL}/dict.vi.txt", "model/dict.vi.txt"),
        (f"{BEST_MODEL}/method.json", "best-model/method.json"),
        (f"{BEST_MODEL}/method.json", f"{MODIFIER_MODEL}/method.json"),
        (f"{BEST_MODEL}/ldnmt.json", "model/ldnmt.json"),
        ("similarity-model/method.json", "best-model/method.json"),
        ("model/method.json", f"{BEST_MODEL}/method.json"),
        ("systems/paper/subwords.zh.model", "model/subwords.zh.model"),
        # The same subwords, but another order or no target symbols.
        (f"{MODIFIER_MODEL}/dict.vi.txt", "systems/code-switch/dict.vi.txt"),
        (f"{MODIFIER_MODEL}/dict.zh.txt", "systems/pos-tags/dict.zh.txt"),
        (f"{MODIFIER_MODEL}/tagset.modifier.txt", "systems/modifier-ut/tagset.modifier.txt"),
        ("systems/paper/tagset.pos.txt", "model/tagset.pos.txt"),
        (f"{TAGGED_DATA}/tagset.pos.txt", "systems/pos-tags/tagset.pos.txt"),
        (f"{BEST_DATA}/train.zh-vi.vi.bin", f"{TAGGED_DATA}/train.zh-vi.vi.bin"),
    ],
)
def test_directory_rejects_file_of_another_run(copy_fixture, relative_path, foreign_path):
    path = shutil.copyfile(FORMAT1_DIRECTORY / foreign_path, copy_fixture(relative_path))
    assert_error_names(path)


def test_directory_rejects_token_id_beyond_dictionary(copy_fixture):
    path = copy_fixture(f"{BEST_DATA}/train.zh-vi.vi.bin")
    path.write_bytes(b"\xff\x7f" + path.read_bytes()[2:])
    assert_error_names(path, "token id 32767")


def test_directory_rejects_truncated_shard(copy_fixture):
    path = copy_fixture(f"{BEST_DATA}/train1.zh-vi.zh.idx")
    path.write_bytes(path.with_name("train.zh-vi.zh.idx").read_bytes()[:-4])
    shutil.copyfile(path.with_name("train.zh-vi.zh.bin"), path.with_suffix(".bin"))
    with pytest.raises(InputError, match=rf"{path.name} is damaged"):
        SplitLoader(DatasetDirectory(path.parent)).list_shards("train")


@pytest.mark.parametrize(
    "table",
    [
        [[0, 0, 1, 0]],
        [[0, 0, 1.5, 0, 1]],
        [[-1, 0, 1, 0, 1]],
        [[80, 0, 1, 0, 1]],
        [[0, 0, 1, 0, 99]],
    ],
)
def test_directory_rejects_invalid_phrase_table(copy_fixture, table):
    np.save(path := copy_fixture(f"{BEST_DATA}/train.zh-vi.phrases.npy"), table)
    assert_error_names(path)


def build_lexicon(**overrides):
    return {"links": {}, "occurrences": {}, "listed": {}} | overrides


@pytest.mark.parametrize(
    ("relative_path", "key", "value", "fragment"),
    [
        (f"{BEST_MODEL}/ldnmt.json", "format", "1", "format"),
        (f"{BEST_MODEL}/ldnmt.json", "format", 2, "has format 2"),
        (f"{BEST_MODEL}/ldnmt.json", "src", "../zh", "src"),
        (f"{BEST_MODEL}/ldnmt.json", "tgt", None, "tgt"),
        (f"{BEST_MODEL}/ldnmt.json", "method", "lexicl", "lexicl"),
        (f"{BEST_MODEL}/ldnmt.json", "whole_words", "false", "whole_words"),
        (f"{BEST_MODEL}/ldnmt.json", "conventions", ["italics"], "italics"),
        (f"{BEST_MODEL}/ldnmt.json", "conventions", "italics", "conventions"),
        (f"{BEST_MODEL}/ldnmt.json", "longest_source", -5, "longest_source"),
        (f"{BEST_MODEL}/ldnmt.json", "longest_source", 1.5, "longest_source"),
        (f"{BEST_MODEL}/ldnmt.json", "length_ratio", 0, "length_ratio"),
        (f"{BEST_MODEL}/ldnmt.json", "length_ratio", float("nan"), "malformed"),
        (f"{BEST_MODEL}/ldnmt.json", "extra", 1, "extra"),
        (f"{BEST_MODEL}/method.json", "translations", [], "translations"),
        (f"{BEST_MODEL}/method.json", "translations", {"a": {"b": -0.1}}, "translations"),
        (f"{BEST_MODEL}/method.json", "common", "abc", "common"),
        (f"{BEST_MODEL}/method.json", "translated", [1], "translated"),
        (f"{BEST_MODEL}/method.json", "threshold", 2, "threshold"),
        (f"{BEST_MODEL}/method.json", "lexicon", {}, "links"),
        (f"{BEST_MODEL}/method.json", "lexicon", build_lexicon(links={"a": {}}), "links"),
        (f"{BEST_MODEL}/method.json", "lexicon", build_lexicon(links={"a": {"b": -1}}), "links"),
        ("term-model/method.json", "lexicon", build_lexicon(listed={"a": "b"}), "listed"),
        (
            f"{MODIFIER_MODEL}/method.json",
            "seen",
            {"新/a 书/n": [["sách", "mới"], ["mới"]]},
            "seen",
        ),
        (f"{MODIFIER_MODEL}/method.json", "after", {"新": "1"}, "after"),
        ("template-model/method.json", "targets", ["a"], "`targets` has 1"),
        ("template-model/method.json", "blocks", "verbs", "verbs"),
        ("systems/soft-prototype/method.json", "translations", {"a": ["b"]}, "translations"),
    ],
)
def test_directory_rejects_invalid_json_value(copy_fixture, relative_path, key, value, fragment):
    path = copy_fixture(relative_path)
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {key: value}))
    assert_error_names(path, fragment)


def test_read_checkpoint_reports_text_file_as_damaged(tmp_path):
    with pytest.raises(InputError, match=r"model\.pt is damaged"):
        read_checkpoint(write_lines(tmp_path / "model.pt", ["<html>Not found</html>"]))


@pytest.mark.parametrize("system", ["modifier-st", "template"])
def test_hints_round_trip_through_stored_records(system):
    path = FORMAT1_DIRECTORY / "outputs" / system / "test.hints"
    records = [[hint.to_dict() for hint in hints] for hints in read_hints(path)]
    assert any(records)
    assert [json.dumps(record, ensure_ascii=False) for record in records] == read_lines(path)


@pytest.mark.parametrize("overrides", [{"tgt": "ab"}, {"closeness": "high"}, {"target": []}])
def test_read_hints_rejects_invalid_record(tmp_path, overrides):
    line = json.dumps([{"src": ["a"], "tgt": ["b"]} | overrides])
    with pytest.raises(InputError, match=r"test\.hints, line 2"):
        read_hints(write_lines(tmp_path / "test.hints", ["[]", line]))
