"""Word segmentation and part-of-speech tagging of raw lines. Corpora use a pool and a cache."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from importlib.metadata import version

from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.text.languages.base import Language, Word
from ldnmt_fairseq.utils import parallel
from ldnmt_fairseq.utils.cache import load_or_compute

CACHE_VERSION = 1
"""Increment whenever the output of `Language.segment` changes, to invalidate cached words."""
_SEGMENTER_PACKAGES = ("jieba", "laonlp", "pythainlp", "pyvi")

type _Segmentation = tuple[list[int], list[str | None]]
"""The length and the part of speech of each word of a sentence."""


def segment_line(
    language: Language, line: str, user_tags: Mapping[str, Sequence[str]], *, pos: bool = False
) -> list[Word]:
    """Normalize and segment a raw line.

    Args:
        language: The language of `line`.
        line: Raw text.
        user_tags: For each source factor, one tag per space-separated token of `line`.
        pos: Whether to tag parts of speech.
    """
    if not user_tags:
        return language.segment(language.normalize(line), pos=pos)
    words: list[Word] = []
    # Tokens are segmented separately, so that no word spans two tags.
    for token, *tags in zip(line.split(), *user_tags.values(), strict=True):
        token_words = language.segment(language.normalize(token), pos=pos)
        if words and token_words:
            token_words[0] = token_words[0]._replace(has_leading_space=True)
        words += (word._replace(tags=tuple(tags)) for word in token_words)
    return words


def segment_lines(
    language: Language, lines: Iterable[str], *, pos: bool = False
) -> list[list[Word]]:
    """Normalize and segment raw lines, and tag their parts of speech if `pos` is true."""
    texts = list(map(language.normalize, lines))
    if len(texts) < parallel.MIN_PARALLEL_ITEM_COUNT:
        return [language.segment(text, pos=pos) for text in texts]
    cache_key = [CACHE_VERSION, list(map(version, _SEGMENTER_PACKAGES)), language.code, pos, texts]
    segment_texts = partial(_compute_segmentations, language.code, pos)
    segmentations = load_or_compute(
        "words",
        cache_key,
        lambda: parallel.map_in_parallel(segment_texts, texts, f"segmenting {language.code}"),
    )
    intern_word = cache(Word)  # Most words recur, so interning saves time and memory.
    sentences = []
    for text, (lengths, tags) in zip(texts, segmentations, strict=True):
        words, end = [], 0
        for length, tag in zip(lengths, tags, strict=True):
            start = end + (text[end] == " ")
            has_leading_space = start > end or (end == 0 and language.has_sentence_spacing)
            end = start + length
            words.append(intern_word(text[start:end], has_leading_space, tag))
        sentences.append(words)
    return sentences


def _compute_segmentations(code: str, pos: bool, texts: Sequence[str]) -> list[_Segmentation]:
    sentences = (get_language(code).segment(text, pos=pos) for text in texts)
    return [
        ([len(word.text) for word in words], [word.pos for word in words]) for words in sentences
    ]
