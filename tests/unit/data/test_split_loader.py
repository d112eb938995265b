from itertools import accumulate, product

import pytest
import torch
from fairseq.data.indexed_dataset import MMapIndexedDatasetBuilder
from hypothesis import given
from hypothesis import strategies as st

from ldnmt_fairseq.data.directory import open_directory
from ldnmt_fairseq.data.source_tensor import decode_factor_ids
from ldnmt_fairseq.data.split_loader import SplitLoader
from ldnmt_fairseq.data.vocabulary import Vocabulary
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.text.factors import align_tags_to_subwords


def load_tags(path, symbols, line, tag_line):
    """Binarize `line` with a dictionary of `symbols`, and return the tags that it is given."""
    vocabulary = Vocabulary()
    for symbol in symbols.split():
        vocabulary.add_symbol(symbol)
    for language in ("fr", "en"):
        vocabulary.save(str(path / f"dict.{language}.txt"))
    builder = MMapIndexedDatasetBuilder(str(path / "train.fr-en.fr.bin"))
    builder.add_item(vocabulary.encode_line(line, add_if_not_exist=False))
    builder.finalize(str(path / "train.fr-en.fr.idx"))
    (path / "train.fr-en.fr.pos.tags").write_text(tag_line + "\n")
    (source,) = SplitLoader(open_directory(path)).load_training_split("train").sources
    tags = ["_", *sorted(set(tag_line.split()))]
    return " ".join(tags[index] for index in decode_factor_ids(torch.tensor(source[:-1, 1])))


@pytest.mark.parametrize(
    ("symbols", "line", "tag_line", "expected_tags"),
    [
        ("le at", "le ch@@ at", "D N", "D N N"),
        ("le at dor@@ t", "le chien dor@@ t", "D N V", "D N V V"),
        ("▁le at", "▁le ▁ch at", "D N", "D N N"),
        ("▁le a t", "▁ch a t", "N", "N N N"),
        ("▁le ▁ch", "▁le ▁ch at", "D N", "D N N"),
    ],
)
def test_load_training_split_expands_word_tags_over_unknown_subword(
    tmp_path, caplog, symbols, line, tag_line, expected_tags
):
    assert load_tags(tmp_path, symbols, line, tag_line) == expected_tags
    assert "get no tag" not in caplog.text


def test_load_training_split_warns_of_ambiguous_tags(tmp_path, caplog):
    assert load_tags(tmp_path, "at dort", "un ch@@ at dort", "D N V") == "D _ N V"
    assert "1 subwords get no tag" in caplog.text


def test_load_training_split_rejects_impossible_tag_count(tmp_path):
    with pytest.raises(InputError, match="line 1: 2 words but 1 tags"):
        load_tags(tmp_path, "le at", "le ch@@ at", "D")


@given(st.lists(st.sampled_from(["a", "a@@", "<unk>"]), min_size=1, max_size=7), st.data())
def test_align_tags_to_subwords_agrees_with_enumeration(subwords, data):
    choices = [{"a": [1], "a@@": [0], "<unk>": [0, 1]}[subword] for subword in subwords[:-1]]
    alignments = [list(accumulate(starts, initial=0)) for starts in product(*choices)]
    word_count = data.draw(st.sampled_from(alignments))[-1] + 1
    tags = data.draw(st.lists(st.sampled_from("XY"), min_size=word_count, max_size=word_count))
    candidates = [
        [tags[i] for i in indices] for indices in alignments if indices[-1] + 1 == len(tags)
    ]
    expected_tags = [
        column[0] if len(set(column)) == 1 else None for column in zip(*candidates, strict=True)
    ]
    assert align_tags_to_subwords(" ".join(tags), subwords, "line 1") == expected_tags
