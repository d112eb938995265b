"""The interface of the search backends."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from fairseq.models import BaseFairseqModel
from torch import Tensor

from ldnmt_fairseq.generation.hypothesis import NBestList

type Ensemble = Sequence[BaseFairseqModel]


class SourceBatch(NamedTuple):
    src_tokens: Tensor
    """Shape `[batch, length]` or `[batch, length, 1 + factors]`, padded on the right."""
    src_lengths: Tensor
    """Shape `[batch]`. Auxiliary tokens are not counted."""
    prefix_tokens: Tensor | None = None
    """The forced beginning of each output, shape `[batch, prefix_length]`."""
    constraints: Tensor | None = None
    """Hard lexical constraints from fairseq's `pack_constraints`, shape `[batch, size]`."""

    @property
    def has_forced_tokens(self) -> bool:
        return self.prefix_tokens is not None or self.constraints is not None

    def select_sentences(self, indices: list[int] | slice) -> SourceBatch:
        return SourceBatch(
            self.src_tokens[indices],
            self.src_lengths[indices],
            select_rows(self.prefix_tokens, indices),
            select_rows(self.constraints, indices),
        )


def select_rows(tensor: Tensor | None, indices: list[int] | slice) -> Tensor | None:
    return None if tensor is None else tensor[indices]


class SearchBackend(Protocol):
    def search_batch(self, models: Ensemble, batch: SourceBatch) -> list[NBestList]:
        """Return the hypotheses of each sentence."""
