"""`--phrase-exchange`: in each epoch, sentence pairs swap aligned phrases with one another.

A model quickly memorizes a small corpus. Varying the phrases makes it depend on the source.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ldnmt_fairseq.alignment.substitution import select_disjoint_links
from ldnmt_fairseq.data.source_tensor import get_token_column
from ldnmt_fairseq.data.vocabulary import Vocabulary
from ldnmt_fairseq.text.subword_tokenizer import CASE_MARKER, SPACE_MARKER, TARGET_PREFIX
from ldnmt_fairseq.utils.array_types import TokenIds

_TARGET_TOKENS_PER_PHRASE = 4
# Isolated phrases teach the model not to expand titles and table cells to full sentences.
_PAIRS_PER_ISOLATED_PHRASE = 8
# A phrase that is moved to a position after the same target token is usually grammatical.
_SAME_CONTEXT_PROBABILITY = 0.5
_CASE_MARKER_CLASS = 4
# The columns of the phrase table that hold a sentence index, a start and a stop for one side.
_SOURCE_COLUMNS, _TARGET_COLUMNS = [0, 1, 2], [0, 3, 4]


class PhraseSubstitution:
    """Generates an augmented copy of a training corpus.

    Args:
        pairs: The sources and the targets.
        phrases: Shape `[phrases, 5]`: a pair's index, ascending, then a start and a stop in its
            source and in its target.
        vocabularies: The source vocabulary and the target vocabulary.
        probability: The probability that phrases of a pair are replaced.
    """

    def __init__(
        self,
        pairs: tuple[Sequence[TokenIds], Sequence[TokenIds]],
        phrases: TokenIds,
        vocabularies: tuple[Vocabulary, Vocabulary],
        probability: float,
    ) -> None:
        self._sources, self._targets = pairs
        self._phrases, self._probability = phrases, probability
        self._source_classes, self._target_classes = (
            np.array(list(map(_classify_symbol, vocabulary.symbols))) for vocabulary in vocabularies
        )
        self._phrase_offsets = np.searchsorted(phrases[:, 0], np.arange(len(self._sources) + 1))

    def __call__(self, rng: np.random.Generator) -> tuple[list[TokenIds], list[TokenIds]]:
        """Return the sources and targets: all pairs after substitution, then isolated phrases."""
        phrases = self._sample_phrases(rng)
        replacements = self._assign_replacements(phrases, rng)
        isolated = rng.permutation(phrases)[: len(self._sources) // _PAIRS_PER_ISOLATED_PHRASE]
        sides = (self._sources, _SOURCE_COLUMNS), (self._targets, _TARGET_COLUMNS)
        sources, targets = (
            _replace_spans(sentences, phrases[:, columns], replacements[:, columns])
            + _extract_spans(sentences, isolated[:, columns])
            for sentences, columns in sides
        )
        return sources, targets

    def _sample_phrases(self, rng: np.random.Generator) -> TokenIds:
        """Return disjoint rows of the phrase table."""
        lengths = np.array(list(map(len, self._targets)))
        phrase_counts = np.diff(self._phrase_offsets)
        sample_counts = rng.integers(1, 2 + lengths // _TARGET_TOKENS_PER_PHRASE)
        sample_counts *= (rng.random(len(lengths)) < self._probability) & (phrase_counts > 0)
        pair_indices = np.arange(len(lengths)).repeat(sample_counts)
        row_indices = self._phrase_offsets[pair_indices] + rng.integers(phrase_counts[pair_indices])
        rows = self._phrases[row_indices].tolist()
        disjoint_rows = []
        for start, stop in pairwise([0, *sample_counts.cumsum().tolist()]):
            links = ((range(*row[1:3]), range(*row[3:])) for row in rows[start:stop])
            disjoint_rows += [
                [rows[start][0], source.start, source.stop, target.start, target.stop]
                for source, target in select_disjoint_links(links, stop - start)
            ]
        return np.array(disjoint_rows, dtype=np.int64).reshape(-1, 5)

    def _assign_replacements(self, phrases: TokenIds, rng: np.random.Generator) -> TokenIds:
        """Sort `phrases` by similarity, with random ties, and replace each by its neighbor."""
        boundary_ids = []
        for pair_index, source_start, _, target_start, _ in phrases.tolist():
            source, target = get_token_column(self._sources[pair_index]), self._targets[pair_index]
            initial_ids = target[target_start : target_start + 2]
            boundary_ids.append((source[source_start], target[target_start - 1], *initial_ids))
        source_ids, previous_ids, first_ids, second_ids = (
            np.array(boundary_ids, dtype=np.int64).reshape(-1, 4).T
        )
        contexts = np.where(rng.random(len(phrases)) < _SAME_CONTEXT_PROBABILITY, previous_ids, -1)
        # Equal classes preserve spacing and capitalization, and substitute names for names.
        first_classes = self._target_classes[first_ids]
        is_capitalized = first_classes == _CASE_MARKER_CLASS
        target_classes = first_classes + is_capitalized * self._target_classes[second_ids]
        sort_keys = contexts, self._source_classes[source_ids], target_classes, phrases[:, 3] == 0
        order = np.lexsort((rng.random(len(phrases)), *sort_keys))
        replacements = np.empty_like(phrases)
        replacements[order] = phrases[np.roll(order, 1)]
        return replacements


def _classify_symbol(symbol: str) -> int:
    """Return `_CASE_MARKER_CLASS`, or two bits: word-initial, and digits or a bare space."""
    symbol = symbol.removeprefix(TARGET_PREFIX)
    if symbol == CASE_MARKER:
        return _CASE_MARKER_CLASS
    return symbol.startswith(SPACE_MARKER) + 2 * (symbol == SPACE_MARKER or symbol.isdigit())


def _extract_spans(sentences: Sequence[TokenIds], spans: TokenIds) -> list[TokenIds]:
    """Return each of the `[phrases, 3]` spans as a sentence that ends in EOS."""
    return [
        np.concatenate([sentences[index][start:stop], sentences[index][-1:]])
        for index, start, stop in spans.tolist()
    ]


def _replace_spans(
    sentences: Sequence[TokenIds], spans: TokenIds, replacements: TokenIds
) -> list[TokenIds]:
    """`spans` and `replacements` have shape `[phrases, 3]`: sentence index, start and stop."""
    result = list(sentences)
    order = (-spans[:, 1]).argsort()  # right to left, so that the remaining offsets stay valid
    for (index, start, stop), (other_index, other_start, other_stop) in zip(
        spans[order].tolist(), replacements[order].tolist(), strict=True
    ):
        sentence, phrase = result[index], sentences[other_index][other_start:other_stop]
        result[index] = np.concatenate([sentence[:start], phrase, sentence[stop:]])
    return result
