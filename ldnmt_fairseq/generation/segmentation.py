"""Sentence splitting on token ids, since fairseq-generate supplies only tensors."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ldnmt_fairseq.data.source_tensor import find_auxiliary_tokens, get_token_column
from ldnmt_fairseq.text.sentence_splitter import find_segment_boundaries
from ldnmt_fairseq.utils.array_types import TokenIds

# A line-level auxiliary sequence prevents splitting up to this multiple of `max_length`.
_MAX_UNSPLIT_LENGTH_RATIO = 3
_MAX_AUXILIARY_LENGTH = 1023


@dataclass(frozen=True)
class LineSegmenter:
    source_symbols: Sequence[str]
    max_length: int
    """The maximum number of source tokens in a segment."""
    abbreviations: frozenset[str] = frozenset()

    def split_line(self, source: TokenIds) -> list[TokenIds]:
        """Split a source of shape `[length]` or `[length, 1 + factors]` into sentences with EOS.

        An empty source has none.
        """
        token_ids = get_token_column(source)[:-1]
        positions = np.flatnonzero(~find_auxiliary_tokens(token_ids))
        if len(positions) == 0:
            return []
        # An auxiliary sequence at the start of a line refers to the entire line.
        if positions[0] > 0 and len(positions) <= _MAX_UNSPLIT_LENGTH_RATIO * self.max_length:
            boundaries = [0, len(token_ids)]
        else:
            subwords = [self.source_symbols[index] for index in token_ids[positions].tolist()]
            start_indices = find_segment_boundaries(subwords, self.max_length, self.abbreviations)[
                :-1
            ]
            boundaries = [*positions[start_indices], len(token_ids)]
        return [
            _truncate_auxiliary_sequence(np.concatenate([source[start:end], source[-1:]]))
            for start, end in pairwise(boundaries)
        ]


def _truncate_auxiliary_sequence(sentence: TokenIds) -> TokenIds:
    if len(sentence) <= _MAX_AUXILIARY_LENGTH:
        return sentence
    is_auxiliary = find_auxiliary_tokens(sentence)
    return sentence[~is_auxiliary | (is_auxiliary.cumsum() <= _MAX_AUXILIARY_LENGTH)]
