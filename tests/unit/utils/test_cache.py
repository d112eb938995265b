"""Cached results are keyed by a version constant, which must change whenever the results do.

If a digest differs because of an intended change, increment the module's `CACHE_VERSION` and add
the new digest under that version. Never edit the digest of a released version.
"""

import hashlib
import json
import os
import random

import pytest

from ldnmt_fairseq.alignment import word_aligner
from ldnmt_fairseq.alignment.gibbs_sampler import sample_links
from ldnmt_fairseq.text import word_segmentation
from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.utils.cache import override_environment

ALIGNMENT_DIGESTS = {1: "2acca86a3f399c6e"}
SEGMENTATION_DIGESTS = {1: "a904690bae59ebb9"}

SHARED_TEXT = " COVID-19, U.S. 3.5% (1,200) a@b.org https://example.org/a?b=1 😀"
SENTENCES = {
    "zh": "昨天，年轻的记者在北京大学买了3本非常漂亮的新书。",
    "vi": "Hôm qua, nhà báo trẻ đã mua 3 quyển sách rất đẹp ở TP. Hồ Chí Minh.",
    "fr": "Aujourd'hui, l'enfant qu'il a vu n'est-il pas à Saint-Étienne ?",
    "th": "เมื่อวานนักข่าวซื้อหนังสือใหม่ ๓ เล่มที่กรุงเทพฯ",
    "lo": "ມື້ວານນັກຂ່າວຊື້ປຶ້ມໃໝ່ຢູ່ວຽງຈັນ",
    "en": "Yesterday, the reporter's son didn't buy well-known books.",
}


def compute_digest(value):
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def test_sample_links_output_matches_cache_version():
    """The corpus is small and noisy, so that the links depend on the sampler's parameters."""
    rng = random.Random(0)
    sources = [[f"s{rng.randrange(60)}" for _ in range(rng.randint(3, 9))] for _ in range(40)]
    targets = [
        [f"t{word[1:] if rng.random() < 0.7 else rng.randrange(60)}" for word in words]
        for words in sources
    ]
    targets = [rng.sample(words, len(words) - 1) for words in targets]
    links = sample_links(sources, targets, word_aligner.compute_sweep_count(len(sources)))
    assert compute_digest(links) == ALIGNMENT_DIGESTS[word_aligner.CACHE_VERSION]


def test_segment_output_matches_cache_version():
    words = [
        (word.text, word.pos)
        for code, sentence in SENTENCES.items()
        for pos in ([False, True] if code in ("zh", "vi") else [False])
        for word in get_language(code).segment(
            get_language(code).normalize(sentence + SHARED_TEXT), pos=pos
        )
    ]
    assert compute_digest(words) == SEGMENTATION_DIGESTS[word_segmentation.CACHE_VERSION]


def test_align_words_recomputes_after_cache_version_changes(monkeypatch, tmp_path):
    monkeypatch.setenv("LDNMT_CACHE", str(tmp_path))
    sentences = [get_language("en").segment("one two")]
    for version in (1, 1, 2):
        monkeypatch.setattr(word_aligner, "CACHE_VERSION", version)
        word_aligner.align_words(sentences, sentences)
    assert len(list(tmp_path.glob("links-*"))) == 2


def test_override_environment_restores_variables_after_error(monkeypatch):
    monkeypatch.setenv("LDNMT_TEST_SET", "original")
    expected = dict(os.environ)
    with override_environment(LDNMT_TEST_SET=None, LDNMT_TEST_UNSET="1"):
        assert "LDNMT_TEST_SET" not in os.environ
        assert os.environ["LDNMT_TEST_UNSET"] == "1"
    with pytest.raises(KeyError), override_environment(LDNMT_TEST_SET="changed"):
        raise KeyError
    assert os.environ == expected
