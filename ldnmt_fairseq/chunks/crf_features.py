"""Features of the French CRFs. The feature strings are part of the stored model format."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ldnmt_fairseq.chunks.lemmatizer import lemmatize_word

type SentenceFeatures = list[list[bytes]]
"""The names of the active features of each token."""


class _WordFeatures(NamedTuple):
    """The features that a word contributes, by its position relative to the labeled token."""

    as_current: list[bytes]
    as_previous: list[bytes]
    as_next: list[bytes]


def extract_pos_features(words: Sequence[str]) -> SentenceFeatures:
    """Return the input of the POS tagger: word features in a window of three tokens."""
    return [
        current.as_current + previous.as_previous + following.as_next
        for previous, current, following in _extract_windows(words)
    ]


def extract_chunk_features(words: Sequence[str], pos_tags: Sequence[str]) -> SentenceFeatures:
    """Return the input of the chunker: the lemma, a window of three words, and POS n-grams."""
    tags = [b"^", b"^", *(tag.encode() for tag in pos_tags), b"$"]
    return [
        [
            *current.as_current[:2],
            previous.as_previous[0],
            following.as_next[0],
            b"t" + tags[index],
            b"a%s %s" % (tags[index - 1], tags[index]),
            b"b%s %s" % (tags[index], tags[index + 1]),
            b"c%s %s %s" % (tags[index - 2], tags[index - 1], tags[index]),
        ]
        for index, (previous, current, following) in enumerate(_extract_windows(words), 2)
    ]


def _extract_windows(words: Sequence[str]) -> Iterator[tuple[_WordFeatures, ...]]:
    features = [_extract_word_features(word) for word in ["^", *words, "$"]]
    return zip(features, features[1:], features[2:], strict=False)


@lru_cache(maxsize=1 << 16)
def _extract_word_features(word: str) -> _WordFeatures:
    form = word.lower()
    lemma = lemmatize_word("fr", form)
    shape = re.sub(r"(.)\1+", r"\1", "".join(map(_classify_character, word)))
    # The lemma's suffix predicts the part of speech of an out-of-vocabulary word.
    suffix = f"{lemma[-2:]}{lemma == form}"
    features = (
        [f"w{form}", f"l{lemma}", f"h{shape}", f"e{suffix}", f"2{form[-2:]}", f"3{form[-3:]}"],
        [f"<w{form}", f"<e{suffix}{shape}"],
        [f">w{form}", f">e{suffix}{shape}"],
    )
    return _WordFeatures._make([name.encode() for name in names] for names in features)


def _classify_character(character: str) -> str:
    if character.isupper():
        return "A"
    return "a" if character.isalpha() else "0" if character.isdigit() else "."
