"""The generator: segment, batch, search, rerank, merge."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any, ClassVar

from torch import Tensor

from ldnmt_fairseq.data.batching import Sample, collate_sources
from ldnmt_fairseq.data.vocabulary import EOS
from ldnmt_fairseq.generation.batching import (
    MAX_BATCH_TOKENS,
    get_model_device,
    group_by_length,
    unpad_sources,
)
from ldnmt_fairseq.generation.fairseq_backend import HardTermConstraints
from ldnmt_fairseq.generation.hypothesis import (
    DecodedSentence,
    NBestList,
    concatenate_hypotheses,
)
from ldnmt_fairseq.generation.reranker import EntityReranker
from ldnmt_fairseq.generation.search import Ensemble, SearchBackend, SourceBatch, select_rows
from ldnmt_fairseq.generation.segmentation import LineSegmenter
from ldnmt_fairseq.generation.threads import search_in_threads
from ldnmt_fairseq.utils.array_types import TokenIds

type ProgressCallback = Callable[[int], object]
"""Receives the number of lines in each finished batch."""


@dataclass(frozen=True)
class TranslationGenerator:
    """Translates lines of token ids. A stage whose component is None is skipped."""

    backend: SearchBackend
    segmenter: LineSegmenter | None = None
    term_constraints: HardTermConstraints | None = None
    """Searches the sentences that have terms. `backend` searches the rest, and the failures."""
    reranker: EntityReranker | None = None
    uses_threads: bool = False
    """Whether to shard CPU batches over threads. It requires a thread-safe `backend`."""

    eos: ClassVar[int] = EOS  # fairseq's commands strip this symbol from the output

    def generate(
        self,
        models: Ensemble,
        sample: Sample,
        prefix_tokens: Tensor | None = None,
        constraints: Tensor | None = None,
    ) -> list[list[dict[str, Any]]]:
        """Implement fairseq's generator interface."""
        sources = unpad_sources(sample["net_input"]["src_tokens"])
        results = self.generate_hypotheses(
            models, sources, prefix_tokens, constraints, max_tokens=None
        )
        return [[hypothesis.to_dict() for hypothesis in nbest] for nbest in results]

    def generate_hypotheses(
        self,
        models: Ensemble,
        sources: Sequence[TokenIds],
        prefix_tokens: Tensor | None = None,
        constraints: Tensor | None = None,
        *,
        max_tokens: int | None = MAX_BATCH_TOKENS,
        progress: ProgressCallback | None = None,
    ) -> list[NBestList]:
        """Return the hypotheses of each line, in the order of `sources`.

        Args:
            models: The ensemble that this generator was built for.
            sources: Unpadded lines of shape `[length]` or `[length, 1 + factors]`, with EOS.
            prefix_tokens: See `SourceBatch`. It has a row for each line, and disables splitting.
            constraints: Likewise.
            max_tokens: The size of a batch. None if `sources` already is one batch.
            progress: Called after each batch.
        """
        # Segment. A prefix or a constraint does not specify the segment that it applies to.
        segmented_lines = [[line] for line in sources]
        if self.segmenter and prefix_tokens is None and constraints is None:
            segmented_lines = list(map(self.segmenter.split_line, sources))
        sentences = [sentence for segments in segmented_lines for sentence in segments]

        # Batch. If no line of the caller's batch was split, its size and order apply.
        if max_tokens is None and list(map(len, sentences)) == list(map(len, sources)):
            batches = [list(range(len(sources)))]
        else:
            batches = group_by_length(sentences, max_tokens or MAX_BATCH_TOKENS)

        # Search and rerank.
        device = get_model_device(models[0])
        progress = progress and rescale_progress(progress, len(sentences), len(sources))
        results: dict[int, NBestList] = {}
        for indices in batches:
            batch = SourceBatch(
                **collate_sources([sentences[index] for index in indices], device),
                prefix_tokens=select_rows(prefix_tokens, indices),
                constraints=select_rows(constraints, indices),
            )
            results |= zip(indices, self._search_batch(models, batch), strict=True)
            if progress is not None:
                progress(len(indices))

        # Merge.
        nbest_lists = (
            _attach_source(results[index], sentence) for index, sentence in enumerate(sentences)
        )
        return [_merge_sentences(islice(nbest_lists, len(line))) for line in segmented_lines]

    def _search_batch(self, models: Ensemble, batch: SourceBatch) -> list[NBestList]:
        all_rows = range(len(batch.src_tokens))
        results: dict[int, NBestList] = {}
        if self.term_constraints:
            results = self.term_constraints.search_sentences_with_terms(models, batch)
        if rows := [row for row in all_rows if row not in results]:
            search, batch = partial(self._search_and_rerank, models), batch.select_sentences(rows)
            nbest_lists = search_in_threads(search, batch) if self.uses_threads else search(batch)
            results |= zip(rows, nbest_lists, strict=True)
        return [results[row] for row in all_rows]

    def _search_and_rerank(self, models: Ensemble, batch: SourceBatch) -> list[NBestList]:
        results = self.backend.search_batch(models, batch)
        return self.reranker.rerank_batch(models, batch, results) if self.reranker else results


def rescale_progress(
    progress: ProgressCallback, segment_count: int, line_count: int
) -> ProgressCallback:
    """Report finished segments as the same fraction of `line_count`.

    Without segments there is no batch, so the lines are reported immediately.
    """
    if segment_count == 0 < line_count:
        progress(line_count)
    finished_count = 0

    def report_segments(count: int) -> None:
        nonlocal finished_count
        reported_count = finished_count * line_count // segment_count
        finished_count += count
        progress(finished_count * line_count // segment_count - reported_count)

    return report_segments


def _attach_source(nbest: NBestList, source: TokenIds) -> NBestList:
    return [
        replace(
            hypothesis, parts=(DecodedSentence(source, hypothesis.token_ids.numpy(force=True)),)
        )
        for hypothesis in nbest
    ]


def _merge_sentences(nbest_lists: Iterable[NBestList]) -> NBestList:
    """Concatenate the hypotheses of equal rank. A line without sentences gets an empty one."""
    return list(map(concatenate_hypotheses, list(zip(*nbest_lists, strict=False)) or [()]))
