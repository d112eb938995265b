from ldnmt_fairseq.chunks.treebank import read_treebank
from tests.helpers.chunks import PARSE_TREE
from tests.helpers.text import write_lines


def test_read_treebank_converts_tree_to_chunk_labels(tmp_path):
    (sentence,) = read_treebank(write_lines(tmp_path / "trees", [PARSE_TREE]))
    bracketed_words = (
        f"{label[2:] if label[0] == 'B' else ''}{'[' * (label[0] != 'I')}{word}"
        for word, label in zip(sentence.words, sentence.chunk_labels, strict=True)
    )
    assert " ".join(bracketed_words) == (
        "NP[L' enfant très sage VN[boit NP[l' eau PP[du puits CONJ[et VN[part "
        "PP[afin de voir NP[Saint - Malo [."
    )
