"""The fast backend: fairseq's beam search without its cache copies and per-sentence loops."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from ldnmt_fairseq.data.vocabulary import EOS
from ldnmt_fairseq.generation.hypothesis import Hypothesis, NBestList, sort_by_score
from ldnmt_fairseq.generation.logits_processors.base import LogitsProcessor
from ldnmt_fairseq.generation.logits_processors.length import OutputLimits
from ldnmt_fairseq.generation.search import Ensemble, SourceBatch
from ldnmt_fairseq.modules.batch_layout import round_batch_size
from ldnmt_fairseq.modules.decoder_state import DecoderState
from ldnmt_fairseq.ops.top_k import select_top_k
from ldnmt_fairseq.utils.array_types import Array

type ProcessorFactory = Callable[[SourceBatch], Sequence[LogitsProcessor]]


class _Candidates(NamedTuple):
    """Continuations, best first, of shape `[batch, candidates]`. At -inf the token is arbitrary."""

    scores: Array
    parent_beams: Array
    token_ids: Array

    def select_ranks(self, ranks: Array) -> _Candidates:
        rows = np.arange(len(ranks))[:, None]
        return _Candidates(*(field[rows, ranks] for field in self))


@dataclass
class _Beams:
    """The active hypotheses of the sentences that are still in the batch.

    They are NumPy arrays on any device. At these sizes NumPy is several times as fast as torch,
    and it keeps the GIL, which each torch call would yield to the thread of another search.
    """

    sentence_indices: Array
    """Each row's index in the initial batch, shape `[batch]`."""
    max_lengths: Array
    """Shape `[batch]`."""
    remaining_counts: Array
    """The number of hypotheses that each sentence has yet to finish, shape `[batch]`."""
    token_ids: Array
    """Shape `[batch, beams, 1 + step]`, beginning with the start symbol."""
    cumulative_scores: Array
    """Shape `[batch, beams, 1 + step]`."""

    @classmethod
    def create_initial(cls, max_lengths: Array, beam_size: int) -> Self:
        batch_size = len(max_lengths)
        scores = np.full((batch_size, beam_size, 1), -math.inf, np.float32)
        scores[:, 0] = 0  # the beams are initially identical, so only one may branch
        counts, token_ids = np.full(batch_size, beam_size), np.full(scores.shape, EOS)
        return cls(np.arange(batch_size), max_lengths, counts, token_ids, scores)

    def select_rows(self, rows: Array) -> _Beams:
        return _Beams(*(field[rows] for field in vars(self).values()))

    def append_candidates(self, candidates: _Candidates) -> None:
        parents = np.arange(len(self.sentence_indices))[:, None], candidates.parent_beams
        self.token_ids = np.dstack([self.token_ids[parents], candidates.token_ids])
        self.cumulative_scores = np.dstack([self.cumulative_scores[parents], candidates.scores])

    def finalize_candidates(
        self, candidates: _Candidates, is_eos: Array, length_penalty: float
    ) -> Iterator[tuple[int, Hypothesis]]:
        """Return the candidates that end, with their sentence indices, and count them.

        `is_eos` has shape `[batch, beams]`: only the best `beams` candidates may end.
        """
        length = self.token_ids.shape[2]
        is_final = is_eos & (is_eos.cumsum(1) <= self.remaining_counts[:, None])
        self.remaining_counts -= is_final.sum(1)
        self.remaining_counts *= self.max_lengths >= length
        rows, ranks = is_final.nonzero()
        if len(rows) == 0:
            return iter(())
        parents, totals = candidates.parent_beams[rows, ranks], candidates.scores[rows, ranks]
        token_ids = np.roll(self.token_ids[rows, parents], -1, 1)  # the start symbol is EOS
        token_scores = np.diff(self.cumulative_scores[rows, parents], append=totals[:, None])
        fields = map(torch.from_numpy, (token_ids, totals / length**length_penalty, token_scores))
        hypotheses = map(Hypothesis, *fields, strict=True)
        return zip(self.sentence_indices[rows].tolist(), hypotheses, strict=True)

    def find_rows_to_keep(self) -> Array | None:
        """Return the rows of a smaller bucketed batch size, or None if there is none.

        Finished sentences fill the rows that the unfinished ones leave.
        """
        size = round_batch_size(int(np.count_nonzero(self.remaining_counts)))
        if size >= len(self.remaining_counts):
            return None
        return np.argsort(self.remaining_counts == 0, stable=True)[:size]


@dataclass(frozen=True)
class BeamSearch:
    """Beam search over the plugin's architectures. It may run in several threads at once."""

    beam_size: int
    limits: OutputLimits
    length_penalty: float = 1.0
    """The exponent of the length by which a hypothesis's total score is divided."""
    processor_factories: tuple[ProcessorFactory, ...] = ()
    """They build each batch's logits processors, which apply in order after those of `limits`."""

    def add_processors(self, factory: ProcessorFactory) -> Self:
        """Return a copy that also applies the processors of `factory`, last."""
        return replace(self, processor_factories=(*self.processor_factories, factory))

    @torch.no_grad()
    def search_batch(self, models: Ensemble, batch: SourceBatch) -> list[NBestList]:
        """Return up to `beam_size` hypotheses for each sentence."""
        if batch.has_forced_tokens:
            raise ValueError("prefix_tokens and constraints require --fairseq-search")
        to_tensor = partial(torch.as_tensor, device=batch.src_tokens.device)
        states = [
            model.decoder.create_state(model.encoder(batch.src_tokens), self.beam_size)
            for model in models
        ]
        processors = self.limits.build_processors(batch.src_lengths)
        for build_processors in self.processor_factories:
            processors += build_processors(batch)
        max_lengths = self.limits.compute_max_lengths(batch.src_lengths).numpy(force=True)
        beams = _Beams.create_initial(max_lengths, self.beam_size)
        finished: list[list[Hypothesis]] = [[] for _ in max_lengths]
        while True:
            prefix_ids, sentence_indices = map(to_tensor, (beams.token_ids, beams.sentence_indices))
            log_probs = _compute_log_probs(models, states, prefix_ids[..., -1])
            for processor in processors:
                log_probs = processor.process_scores(log_probs, prefix_ids, sentence_indices)

            # Each beam has one EOS candidate, so at least half of the candidates continue.
            candidates = _select_candidates(log_probs, beams, 2 * self.beam_size)
            is_eos = (candidates.token_ids == EOS) & (candidates.scores > -math.inf)
            for sentence_index, hypothesis in beams.finalize_candidates(
                candidates, is_eos[:, : self.beam_size], self.length_penalty
            ):
                finished[sentence_index].append(hypothesis)
            if not beams.remaining_counts.any():
                return list(map(sort_by_score, finished))

            active = candidates.select_ranks(is_eos.argsort(stable=True)[:, : self.beam_size])
            beams.append_candidates(active)
            parent_beams, token_ids = map(to_tensor, (active.parent_beams, active.token_ids))
            for state in states:
                state.reorder_beams(parent_beams)
            for processor in processors:
                processor.reorder_beams(sentence_indices, parent_beams, token_ids)
            if (rows := beams.find_rows_to_keep()) is not None:
                beams = beams.select_rows(rows)
                for state in states:
                    state.select_sentences(to_tensor(rows))


def _compute_log_probs(models: Ensemble, states: list[DecoderState], token_ids: Tensor) -> Tensor:
    """Feed `[batch, beams]` tokens; return the ensemble's mean, `[batch, beams, vocabulary]`."""
    log_probs = []
    for model, state in zip(models, states, strict=True):
        logits = model.decoder.decode_step(token_ids, state)
        # In place, since two such tensors would not fit in the CPU cache.
        log_probs.append(torch.log_softmax(logits, -1, out=logits))
    if len(models) == 1:
        return log_probs[0]
    return torch.stack(log_probs).float().logsumexp(0) - math.log(len(models))


def _select_candidates(log_probs: Tensor, beams: _Beams, count: int) -> _Candidates:
    scores, flat_indices = select_top_k(log_probs, beams.cumulative_scores[..., -1], count)
    return _Candidates(scores, *np.divmod(flat_indices, log_probs.size(2)))
