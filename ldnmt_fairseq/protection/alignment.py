"""Alignment of a finished translation with its source, from attention and the lexical table."""

import codecs
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from ldnmt_fairseq.text.spans import Span, fold_case
from ldnmt_fairseq.text.subword_tokenizer import CASE_MARKER, SPACE_MARKER, TARGET_PREFIX

type Weights = NDArray[np.floating]
type LexicalTable = Mapping[str, Mapping[str, float]]
"""For a source subword, the probability of each target subword."""

# Tuned on ALT's dev set with benchmarks/markup.py.
_HEAD_SHARPNESS_EXPONENT = 4
_MIN_TRANSLATION_PROBABILITY = 0.02
_MIN_NEIGHBOR_SUPPORT = 0.5
_MIN_LINK_WEIGHT = 0.02
_EPSILON = 1e-9


class Link(NamedTuple):
    """The probability that the `target` characters translate the `source` characters."""

    source: Span
    target: Span
    weight: float


class AttendedSentence(NamedTuple):
    """A sentence and its translation, both without EOS.

    Attributes:
        attention: Teacher-forced cross-attention of all layers' heads, with the EOS positions.
            Shape `[heads, len(target_tokens) + 1, len(source_tokens) + 1]`.
        deletion_effects: For a model without a lexical table, how much log-probability each target
            token loses without each source token. Shape `[target tokens, source tokens]`.
    """

    source_tokens: Sequence[str]
    target_tokens: Sequence[str]
    attention: Weights
    deletion_effects: Weights | None = None


def compute_links(
    source: str, target: str, sentences: Sequence[AttendedSentence], table: LexicalTable
) -> list[Link]:
    """Align the text `target` with the text `source`, which the model read as `sentences`."""
    source_spans = locate_tokens([t for s in sentences for t in s.source_tokens], source)
    target_spans = locate_tokens([t for s in sentences for t in s.target_tokens], target)
    links = []
    source_offset = target_offset = 0
    for sentence in sentences:
        if sentence.source_tokens and sentence.target_tokens:
            weights = _align_tokens(sentence, table)
            for row, column in zip(*np.nonzero(weights >= _MIN_LINK_WEIGHT), strict=True):
                if sentence.target_tokens[row] not in (CASE_MARKER, SPACE_MARKER):
                    spans = source_spans[source_offset + column], target_spans[target_offset + row]
                    links.append(Link(*spans, float(weights[row, column])))
        source_offset += len(sentence.source_tokens)
        target_offset += len(sentence.target_tokens)
    return links


def locate_tokens(tokens: Sequence[str], text: str) -> list[Span]:
    """Return the non-empty range of `text` that each subword covers.

    Normalization and annotators change, insert and replace characters, so the subwords are
    matched with `text` by edit distance. An inserted subword gets the preceding character, and
    one without characters, such as the case marker, gets the following character.
    """
    offsets = [offset for offset, character in enumerate(text) if not character.isspace()] or [0]
    spellings = list(_spell_tokens(tokens))
    characters = fold_case("".join(text.split()))
    indices: list[int] = []  # for each character of `spellings`, an index into `offsets`
    for block in Levenshtein.opcodes(fold_case("".join(spellings)), characters, score_hint=0):
        if block.tag == "delete":
            indices += [block.dest_start - 1] * (block.src_end - block.src_start)
        elif block.tag != "insert":
            indices += range(block.dest_start, block.dest_end)
    indices.append(len(offsets) - 1)
    spans, start = [], 0
    for spelling in spellings:
        first, last = indices[start], indices[start + max(len(spelling) - 1, 0)]
        spans.append(Span(offsets[max(first, 0)], offsets[max(last, 0)] + 1))
        start += len(spelling)
    return spans


def _spell_tokens(tokens: Sequence[str]) -> Iterator[str]:
    """Yield each subword's characters without spaces. A character belongs to its last byte."""
    decoder = codecs.getincrementaldecoder("utf-8")(errors="ignore")
    for token in (token.removeprefix(TARGET_PREFIX) for token in tokens):
        if token.startswith("<0x"):
            yield decoder.decode(bytes.fromhex(token[3:-1])).strip()
        else:
            yield "" if token == CASE_MARKER else token.replace(SPACE_MARKER, "")


def _align_tokens(sentence: AttendedSentence, table: LexicalTable) -> Weights:
    """Return a distribution over the source for each target token, shape `[target, source]`."""
    attention = sentence.attention[:, :, :-1]
    # Some heads attend to a token's source while predicting it, others while reading it.
    heads = np.concatenate([attention[:, :-1], attention[:, 1:]])
    # A head that aligns has a peak for most source tokens.
    sharpness = heads.max(axis=1).mean(axis=1) ** _HEAD_SHARPNESS_EXPONENT
    weights: Weights = np.tensordot(sharpness / (sharpness.sum() + _EPSILON), heads, 1) + _EPSILON
    evidence = _get_translation_probabilities(sentence, table)
    if sentence.deletion_effects is not None:
        evidence += sentence.deletion_effects.clip(min=0)
    weights = _balance_weights(weights * evidence)
    # Adjacent target tokens tend to translate the same or adjacent source tokens.
    padded = np.pad(weights, 1)
    neighbors = padded[:-2] + padded[2:]
    support = neighbors[:, 1:-1] + (neighbors[:, :-2] + neighbors[:, 2:]) / 2
    return _balance_weights(weights * (support + _MIN_NEIGHBOR_SUPPORT))


def _get_translation_probabilities(sentence: AttendedSentence, table: LexicalTable) -> Weights:
    targets = sentence.target_tokens
    spellings = np.array([token.lstrip(SPACE_MARKER) for token in targets])
    columns = []
    for token in sentence.source_tokens:
        translations = table.get(token, {})
        is_copy = spellings == token.removeprefix(TARGET_PREFIX).lstrip(SPACE_MARKER)
        columns.append(is_copy + np.array([translations.get(target, 0.0) for target in targets]))
    return np.stack(columns, axis=1).astype(np.float32) + _MIN_TRANSLATION_PROBABILITY


def _balance_weights(weights: Weights) -> Weights:
    """Normalize rows, columns and rows again, so that no source token collects all targets."""
    for axis in (1, 0, 1):
        weights = weights / weights.sum(axis=axis, keepdims=True).clip(min=np.finfo("f").tiny)
    return weights
