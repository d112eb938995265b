"""fairseq's generator as a backend: sampling, prefixes, hard constraints and alignments."""

from dataclasses import dataclass
from typing import Any

import torch
from fairseq.sequence_generator import SequenceGenerator, SequenceGeneratorWithAlignment
from fairseq.token_generation_constraints import pack_constraints
from torch import Tensor

from ldnmt_fairseq.data.batching import Sample
from ldnmt_fairseq.data.source_tensor import ensure_factor_dimension, extract_source_sequence
from ldnmt_fairseq.generation.hypothesis import Hypothesis, NBestList
from ldnmt_fairseq.generation.logits_processors.base import LogitsProcessor
from ldnmt_fairseq.generation.logits_processors.length import OutputLimits
from ldnmt_fairseq.generation.logits_processors.terms import TermFinder
from ldnmt_fairseq.generation.search import Ensemble, SourceBatch


class FairseqSearch:
    """Apply `limits` to `generator`, which this class modifies. It is not thread-safe."""

    def __init__(self, generator: SequenceGenerator, limits: OutputLimits) -> None:
        self._generator = generator
        self._limits = limits
        self._processors: list[LogitsProcessor] = []
        generator.max_len_a = limits.max_len_a
        # `Search.step` is the only hook through which all strategies pass the log-probabilities.
        self._run_strategy_step, generator.search.step = generator.search.step, self._run_step

    def search_batch(self, models: Ensemble, batch: SourceBatch) -> list[NBestList]:
        """Return the hypotheses of each sentence. Unsatisfied constraints leave it none."""
        # Forced tokens are exempt from the limits, and constraints extend the maximum length.
        extra_length = 0 if batch.constraints is None else batch.constraints.size(1)
        self._generator.max_len_b = self._limits.max_len_b + extra_length
        self._processors = (
            [] if batch.has_forced_tokens else self._limits.build_processors(batch.src_lengths)
        )
        # Without an `id` entry, fairseq numbers the sentences by their index in the batch.
        sample = {"net_input": {"src_tokens": batch.src_tokens, "src_lengths": batch.src_lengths}}
        results = self._generator.generate(
            models, sample, prefix_tokens=batch.prefix_tokens, constraints=batch.constraints
        )
        return [list(map(Hypothesis.from_dict, hypotheses)) for hypotheses in results]

    def _run_step(
        self, step: int, log_probs: Tensor, scores: Tensor, tokens: Tensor, sentence_indices: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        prefix_ids = tokens.unflatten(0, log_probs.shape[:2])
        for processor in self._processors:
            log_probs = processor.process_scores(log_probs, prefix_ids, sentence_indices)
        return self._run_strategy_step(step, log_probs, scores, tokens, sentence_indices)


@dataclass(frozen=True)
class HardTermConstraints:
    """Dynamic beam allocation, with the terms that the source's annotations specify."""

    backend: FairseqSearch
    """Built with `--constraints unordered`."""
    find_terms: TermFinder

    def search_sentences_with_terms(
        self, models: Ensemble, batch: SourceBatch
    ) -> dict[int, NBestList]:
        """Return the hypotheses by row, for the sentences that have terms and satisfy them."""
        terms = self.find_terms(batch.src_tokens)
        rows = [row for row, sentence_terms in enumerate(terms) if sentence_terms]
        if not rows:
            return {}
        constraints = pack_constraints([list(map(torch.tensor, terms[row])) for row in rows])
        constraints = constraints.to(batch.src_tokens.device)
        constrained_batch = batch.select_sentences(rows)._replace(constraints=constraints)
        results = self.backend.search_batch(models, constrained_batch)
        return {row: nbest for row, nbest in zip(rows, results, strict=True) if nbest}


class AlignmentGenerator(SequenceGeneratorWithAlignment):
    """`--print-alignment` for sources with factors or auxiliary tokens, which it omits."""

    def _prepare_batch_for_alignment(
        self, sample: Sample, hypothesis: list[list[dict[str, Any]]]
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        net_input = sample["net_input"]
        source = extract_source_sequence(ensure_factor_dimension(net_input["src_tokens"]))
        plain_sample = {"net_input": net_input | {"src_tokens": source[..., 0]}}
        return super()._prepare_batch_for_alignment(plain_sample, hypothesis)
