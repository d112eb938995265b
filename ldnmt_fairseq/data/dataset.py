"""The fairseq dataset of a split, held in memory."""

from collections.abc import Sequence

import numpy as np
import torch
from fairseq.data import FairseqDataset
from torch import Tensor

from ldnmt_fairseq.data.batching import (
    Sample,
    build_decoder_input,
    collate_sources,
    group_by_size,
    pad_batch,
)
from ldnmt_fairseq.data.phrase_substitution import PhraseSubstitution
from ldnmt_fairseq.data.source_encoder import EncodedSource
from ldnmt_fairseq.data.source_tensor import compute_batching_size
from ldnmt_fairseq.data.subword_dropout import SubwordDropout
from ldnmt_fairseq.utils.array_types import TokenIds


class TaggedDataset(FairseqDataset):
    """Sentence pairs whose items are indices, so that `collater` builds a batch in one pass.

    Args:
        sources: Source tensors.
        targets: Token ids that end in EOS.
        training: Whether to shuffle, skip overlong pairs and count targets toward the batch size.
        references: The raw text of `targets`, which batches contain as `references`.
        lines: The raw lines of `sources` with their protected spans, which batches contain.
        constraints: The packed constraints of `fairseq-interactive --constraints`.
        subword_dropout: Applied to the sources of each batch.
        phrase_substitution: Replaces the pairs in each epoch.
        seed: With the epoch, determines the order and the augmentations.
    """

    def __init__(
        self,
        sources: Sequence[TokenIds],
        targets: Sequence[TokenIds] | None = None,
        *,
        training: bool = False,
        references: Sequence[str] | None = None,
        lines: Sequence[EncodedSource] | None = None,
        constraints: Tensor | None = None,
        subword_dropout: SubwordDropout | None = None,
        phrase_substitution: PhraseSubstitution | None = None,
        seed: int = 0,
    ) -> None:
        self.training = training
        self.references = references
        self.lines = lines
        self.constraints = constraints
        self.subword_dropout = subword_dropout
        self.phrase_substitution = phrase_substitution
        self.seed, self.epoch = seed, 0
        self._set_pairs(sources, targets)

    def _set_pairs(self, sources: Sequence[TokenIds], targets: Sequence[TokenIds] | None) -> None:
        self.sources, self.targets = sources, targets
        self._source_sizes = np.array(list(map(compute_batching_size, sources)), dtype=np.int64)
        self._target_sizes = np.array(list(map(len, targets or sources)), dtype=np.int64)
        # Outside training, references must not decide which sentences are decoded together.
        self.sizes = np.maximum(self._source_sizes, self._target_sizes * self.training)

    def __len__(self) -> int:
        return len(self.sources)

    def __getitem__(self, index: int) -> int:
        return int(index)

    @property
    def can_reuse_epoch_itr_across_epochs(self) -> bool:
        """Training builds new batches in each epoch, which do not depend on whether it resumed."""
        return not self.training

    def set_epoch(self, epoch: int) -> None:
        if self.phrase_substitution is not None and epoch != self.epoch:
            self._set_pairs(*self.phrase_substitution(np.random.default_rng([epoch, self.seed])))
        self.epoch = epoch

    def num_tokens(self, index: int) -> int:
        return int(self.sizes[index])

    def size(self, index: int) -> tuple[int, int]:
        return int(self._source_sizes[index]), int(self._target_sizes[index])

    def ordered_indices(self) -> TokenIds:
        order = np.arange(len(self))
        if self.training:
            np.random.default_rng([self.seed, self.epoch]).shuffle(order)
        return order[self.sizes[order].argsort(kind="stable")]

    def filter_indices_by_size(
        self, indices: TokenIds, max_sizes: tuple[int, int]
    ) -> tuple[TokenIds, list[int]]:
        """Skip the pairs over `max_sizes`, in training only. fairseq logs their indices."""
        is_too_long = (self._source_sizes > max_sizes[0]) | (self._target_sizes > max_sizes[1])
        skip_mask = is_too_long[indices] & self.training
        return indices[~skip_mask], indices[skip_mask].tolist()

    def batch_by_size(
        self,
        indices: TokenIds,
        max_tokens: int | None = None,
        max_sentences: int | None = None,
        required_batch_size_multiple: int = 1,
    ) -> list[list[int]]:
        return group_by_size(indices.tolist(), self.sizes.tolist(), max_tokens, max_sentences)

    def collater(self, samples: list[int]) -> Sample:
        if not samples:
            return {}
        sources = [self.sources[index] for index in samples]
        if self.subword_dropout is not None:
            rng = np.random.default_rng([self.seed, self.epoch, samples[0]])
            sources = [self.subword_dropout(source, rng) for source in sources]
        batch: Sample = {
            "id": torch.from_numpy(np.array(samples)),
            "nsentences": len(samples),
            "ntokens": int(self._target_sizes[samples].sum()),
            "net_input": collate_sources(sources),
            "target": None,
        }
        if self.targets is not None:
            target = batch["target"] = pad_batch([self.targets[index] for index in samples])
            batch["net_input"]["prev_output_tokens"] = build_decoder_input(target)
        if self.references is not None:
            batch["references"] = [self.references[index] for index in samples]
        if self.lines is not None:
            batch["lines"] = [self.lines[index] for index in samples]
        if self.constraints is not None:
            batch["constraints"] = self.constraints[samples]
        return batch
