"""The layout of a source tensor. No other module encodes or decodes its negative ids.

`fairseq-interactive` passes only `src_tokens` to the model, so that tensor holds the whole input:

- Without source factors, a sentence is fairseq's `[length]` token ids.
- With factors, it is `[length, 1 + factors]`, with the token ids in column 0. A factor id is stored
  as its bitwise complement, which is negative.
- A token of the auxiliary sequence is stored as its complement too. It follows the source tokens
  that it refers to, so splitting a line into sentences keeps them together.
- In `fairseq-interactive`, one more row after EOS holds the complement of the line's index in the
  input buffer. The task reads it, and the model never receives it.

`Vocabulary.string` skips negative ids, so fairseq prints only the source tokens.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from ldnmt_fairseq.data.vocabulary import EOS, PAD
from ldnmt_fairseq.ops import capabilities
from ldnmt_fairseq.text.factors import NO_TAG
from ldnmt_fairseq.utils.array_types import TokenIds

# Up to this many auxiliary tokens per source token do not count toward `--max-tokens`.
_MAX_UNCOUNTED_AUXILIARY_RATIO = 3


def mark_auxiliary_tokens(token_ids: TokenIds, tags: Sequence[str]) -> TokenIds:
    """Complement the `token_ids` whose auxiliary factor has a tag. EOS has no entry in `tags`."""
    return np.where([*(tag != NO_TAG for tag in tags), False], ~token_ids, token_ids)


def attach_factors(token_ids: TokenIds, factor_ids: Sequence[TokenIds]) -> TokenIds:
    """Return the source tensor for `[length]` token ids and the `[length]` ids of each factor."""
    if not factor_ids:
        return token_ids
    return np.stack([token_ids, *(~column for column in factor_ids)], axis=1)


def concatenate_sources(sources: Sequence[TokenIds]) -> TokenIds:
    """Join one or more sources, with a single EOS."""
    return np.concatenate([*(source[:-1] for source in sources), sources[-1][-1:]])


def append_line_index(source: TokenIds, line_index: int) -> TokenIds:
    """Return `source` with a row after EOS that identifies its line."""
    return np.concatenate([source, np.full_like(source[-1:], ~line_index)])


def get_line_index(source: TokenIds) -> int | None:
    """Return the index from `append_line_index`, or None if `source` ends with EOS."""
    last_id = int(get_token_column(source)[-1])
    return ~last_id if last_id < 0 else None


def decode_factor_ids(column: Tensor) -> Tensor:
    """Return the factor ids in factor columns. Padding gets id 0, which means no tag."""
    return (~column).clamp_(min=0)


def ensure_factor_dimension(batch: Tensor) -> Tensor:
    """Return `batch` with shape `[batch, length, 1 + factors]`, even if it has no factors."""
    return batch if batch.dim() == 3 else batch[..., None]


def get_token_column(sentence: TokenIds) -> TokenIds:
    """Return column 0 as it is stored, with shape `[length]`."""
    return sentence if sentence.ndim == 1 else sentence[:, 0]


def find_auxiliary_tokens(sentence: TokenIds) -> NDArray[np.bool]:
    """Return a `[length]` mask that is True for the auxiliary tokens of `sentence`."""
    return get_token_column(sentence) < 0


def mask_auxiliary_tokens(sentence: TokenIds) -> TokenIds:
    """Return the `[length]` token ids of `sentence`, with `PAD` for each auxiliary token."""
    return np.where(find_auxiliary_tokens(sentence), PAD, get_token_column(sentence))


def count_source_tokens(sentence: TokenIds) -> int:
    """Return the length of `sentence` without its auxiliary tokens."""
    return len(sentence) if sentence.ndim == 1 else int(np.count_nonzero(sentence[:, 0] >= 0))


def compute_batching_size(sentence: TokenIds) -> int:
    """Return the number of tokens that `sentence` counts toward `--max-tokens`."""
    return max(count_source_tokens(sentence), len(sentence) // (1 + _MAX_UNCOUNTED_AUXILIARY_RATIO))


def get_token_ids(batch: Tensor) -> Tensor:
    """Return the `[batch, length]` vocabulary ids of both source and auxiliary tokens."""
    return batch[..., 0].where(batch[..., 0] >= 0, ~batch[..., 0])


def extract_source_sequence(batch: Tensor) -> Tensor:
    """Remove the auxiliary tokens from a `[batch, length, 1 + factors]` tensor."""
    return compact_positions(batch, batch[..., 0].ge(0) & batch[..., 0].ne(PAD))


def extract_auxiliary_sequence(batch: Tensor) -> Tensor:
    """Return the decoded auxiliary tokens and their factors, and EOS, so that no row is empty."""
    stored_ids = batch[..., 0]
    batch = batch.clone()
    batch[..., 0] = get_token_ids(batch)
    return compact_positions(batch, (stored_ids < 0) | (stored_ids == EOS))


def compact_positions(values: Tensor, keep_mask: Tensor, padding_value: int = PAD) -> Tensor:
    """Move the selected positions of each sequence to the left, preserving their order.

    Args:
        values: Shape `[batch, length, columns]`.
        keep_mask: Boolean, shape `[batch, length]`. True selects a position.
        padding_value: Fills each row after its last selected position.

    Returns:
        Shape `[batch, new_length, columns]`. On a GPU, `new_length` is `length`, because counting
        the selected positions would synchronize with the host.
    """
    order = (~keep_mask).argsort(dim=1, stable=True)
    if capabilities.uses_cpu_kernels(keep_mask):
        order = order[:, : max(int(keep_mask.sum(1).max()), 1)]
    compacted = values.gather(1, order[..., None].expand(-1, -1, values.size(2)))
    return compacted.masked_fill_(~keep_mask.gather(1, order)[..., None], padding_value)
