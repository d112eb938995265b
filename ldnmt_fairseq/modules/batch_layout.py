"""The mapping between the positions of a padded batch and the rows of its hidden states.

Position-wise layers operate on `[rows, model_dim]`. Attention uses the layout to convert rows to
`[batch, heads, length, head_dim]` and back.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from ldnmt_fairseq.ops.packing import gather_rows, should_pack_batch

# oneDNN compiles a kernel for each shape, in about the time that running it takes. Rounding
# sizes up makes shapes recur.
_BATCH_SIZE_MULTIPLE = 4
_LENGTH_MULTIPLE = 8
_ROW_COUNT_MULTIPLE = 64


class BatchLayout:
    """One row for every position, including padding."""

    def __init__(self, batch_size: int, length: int) -> None:
        self.batch_size, self.length = batch_size, length

    def create_compatible(self, token_mask: Tensor) -> BatchLayout:
        """Create a layout for another sequence of this batch, so that the two can cross-attend.

        `token_mask` has shape `[batch, length]`, and is False for padding.
        """
        return BatchLayout(*token_mask.shape)

    def pad_batch(self, x: Tensor, padding_value: int) -> Tensor:
        """Pad `[batch, length, ...]` to the layout's `batch_size` and `length`."""
        return x

    def to_rows(self, x: Tensor, padding_value: int) -> Tensor:
        """Convert `[batch, length, ...]` to `[rows, ...]`."""
        return x.flatten(0, 1)

    def from_rows(self, x: Tensor) -> Tensor:
        """Convert `[rows, dim]` to `[batch, length, dim]`, in the layout's sizes."""
        return x.view(self.batch_size, self.length, -1)

    def compute_positions(self, device: torch.device) -> Tensor:
        """Return each row's position in its sentence, shape `[rows]`."""
        return torch.arange(self.length, device=device).repeat(self.batch_size)

    def broadcast_to_rows(self, x: Tensor) -> Tensor:
        """Convert `[batch]` to `[rows]`, giving each row the value of its sentence."""
        return x[:, None].expand(-1, self.length).flatten()

    def split_heads(self, x: Tensor, projection_count: int, head_count: int) -> Tensor:
        """Map `[rows, projections * dim]` to `[projections, batch, heads, length, head_dim]`."""
        x = x.view(self.batch_size, self.length, projection_count, head_count, -1)
        return x.permute(2, 0, 3, 1, 4)

    def merge_heads(self, x: Tensor) -> Tensor:
        """Convert `[batch, heads, length, head_dim]` to `[rows, dim]`."""
        return x.transpose(1, 2).reshape(self.batch_size * self.length, -1)


class PackedBatchLayout(BatchLayout):
    """One row for every token, and a few padding rows that round the row count up.

    Splitting heads copies the data anyway, so unpacking it for attention has no extra cost.
    The last row is always padding. Every position without a row maps to it: its values are
    finite, and its gradient is zero.

    Args:
        token_mask: Shape `[batch, length]`, False for padding.
    """

    def __init__(self, token_mask: Tensor) -> None:
        # The extra sentence guarantees a padding position.
        batch_size = _round_up(len(token_mask) + 1, _BATCH_SIZE_MULTIPLE)
        super().__init__(batch_size, _round_up(token_mask.size(1), _LENGTH_MULTIPLE))
        row_count = _round_up(int(token_mask.sum()) + 1, _ROW_COUNT_MULTIPLE)
        row_count = min(row_count, batch_size * self.length)
        tokens_first = (~self.pad_batch(token_mask, False)).flatten().argsort(stable=True)
        # A flat index is `sentence * length + position`.
        self._row_to_flat_index = tokens_first[:row_count]
        self._flat_index_to_row = tokens_first.argsort().clamp_(max=row_count - 1)
        self._head_indices: dict[tuple[int, int], tuple[Tensor, Tensor]] = {}

    def create_compatible(self, token_mask: Tensor) -> BatchLayout:
        return PackedBatchLayout(token_mask)

    def pad_batch(self, x: Tensor, padding_value: int) -> Tensor:
        padding = [0, self.length - x.size(1), 0, self.batch_size - x.size(0)]
        return F.pad(x, [0, 0] * (x.dim() - 2) + padding, value=padding_value)

    def to_rows(self, x: Tensor, padding_value: int) -> Tensor:
        return self.pad_batch(x, padding_value).flatten(0, 1)[self._row_to_flat_index]

    def from_rows(self, x: Tensor) -> Tensor:
        return super().from_rows(x.index_select(0, self._flat_index_to_row))

    def compute_positions(self, device: torch.device) -> Tensor:
        return self._row_to_flat_index % self.length

    def broadcast_to_rows(self, x: Tensor) -> Tensor:
        return F.pad(x, (0, self.batch_size - len(x)))[self._row_to_flat_index // self.length]

    def split_heads(self, x: Tensor, projection_count: int, head_count: int) -> Tensor:
        unpack_indices, pack_indices = self._get_head_indices(projection_count, head_count)
        unpacked = gather_rows(x.view(len(pack_indices), -1), unpack_indices, pack_indices)
        return unpacked.view(projection_count, self.batch_size, head_count, self.length, -1)

    def merge_heads(self, x: Tensor) -> Tensor:
        unpack_indices, pack_indices = self._get_head_indices(1, x.size(1))
        packed = gather_rows(x.reshape(len(unpack_indices), -1), pack_indices, unpack_indices)
        return packed.view(len(self._row_to_flat_index), -1)

    def _get_head_indices(self, projection_count: int, head_count: int) -> tuple[Tensor, Tensor]:
        """Return the indices that unpack `[rows, projections, heads]` vectors, and the inverse."""
        key = projection_count, head_count
        if key not in self._head_indices:
            device = self._flat_index_to_row.device
            projections = torch.arange(projection_count, device=device).view(-1, 1)
            heads = torch.arange(head_count, device=device)
            rows = self._flat_index_to_row.view(self.batch_size, 1, self.length)
            unpack_indices = rows * projection_count + projections[..., None, None]
            unpack_indices = unpack_indices * head_count + heads.view(-1, 1)
            flat_indices = self._row_to_flat_index.view(-1, 1, 1)
            sentences, positions = flat_indices // self.length, flat_indices % self.length
            pack_indices = (projections * self.batch_size + sentences) * head_count + heads
            pack_indices = pack_indices * self.length + positions
            self._head_indices[key] = unpack_indices.flatten(), pack_indices.flatten()
        return self._head_indices[key]


def create_batch_layout(token_mask: Tensor) -> BatchLayout:
    """Create the faster layout for a `[batch, length]` mask that is False for padding."""
    if should_pack_batch(token_mask):
        return PackedBatchLayout(token_mask)
    return BatchLayout(*token_mask.shape)


def round_batch_size(batch_size: int) -> int:
    """Round up to one of four sizes per power of two, so that shapes recur with little padding."""
    return _round_up(batch_size, 1 << max(batch_size.bit_length() - 3, 0))


def _round_up(size: int, multiple: int) -> int:
    return -(-size // multiple) * multiple
