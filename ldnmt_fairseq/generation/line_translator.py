"""Translation of whole lines, with their protected spans. All interfaces use it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import NamedTuple

import torch
from torch import Tensor

from ldnmt_fairseq.data.directory import DatasetDirectory
from ldnmt_fairseq.data.source_encoder import EncodedSource
from ldnmt_fairseq.data.source_tensor import find_auxiliary_tokens, get_token_column
from ldnmt_fairseq.data.vocabulary import PAD
from ldnmt_fairseq.generation.batching import MAX_BATCH_TOKENS
from ldnmt_fairseq.generation.generator import (
    ProgressCallback,
    TranslationGenerator,
    rescale_progress,
)
from ldnmt_fairseq.generation.hypothesis import Hypothesis, NBestList, concatenate_hypotheses
from ldnmt_fairseq.generation.search import Ensemble
from ldnmt_fairseq.generation.teacher_forcing import (
    compute_deletion_effects,
    compute_head_attention,
)
from ldnmt_fairseq.models.inputs import ModelInputs
from ldnmt_fairseq.protection.alignment import AttendedSentence, Link, compute_links
from ldnmt_fairseq.protection.restoration import restore_segment
from ldnmt_fairseq.protection.spans import Segment
from ldnmt_fairseq.text.languages import get_language


class Translation(NamedTuple):
    text: str
    hypothesis: Hypothesis
    """What the model wrote: surrogates instead of protected spans, and no copied segment."""


@dataclass(frozen=True)
class LineTranslator:
    """Translates the segments of each line with `generator`, and restores the line."""

    generator: TranslationGenerator
    models: Ensemble
    directory: DatasetDirectory

    def translate_lines(
        self,
        sources: Sequence[EncodedSource],
        prefix_tokens: Tensor | None = None,
        constraints: Tensor | None = None,
        *,
        nbest: int = 1,
        max_tokens: int | None = MAX_BATCH_TOKENS,
        progress: ProgressCallback | None = None,
    ) -> list[list[Translation]]:
        """Return from 1 to `nbest` translations of each source, best first.

        The other arguments are those of `TranslationGenerator.generate_hypotheses`. A line's
        prefix and constraints apply to its first translated segment.
        """
        segment_ids = [source.list_model_inputs() for source in sources]
        segment_counts = list(map(len, segment_ids))
        inputs = [token_ids for line_ids in segment_ids for token_ids in line_ids]
        progress = progress and rescale_progress(progress, len(inputs), len(sources))
        results: list[NBestList] = []
        if inputs:
            results = self.generator.generate_hypotheses(
                self.models,
                inputs,
                _expand_rows(prefix_tokens, segment_counts, PAD),
                _expand_rows(constraints, segment_counts, 0),
                max_tokens=max_tokens,
                progress=progress,
            )
        nbest_lists = iter(results)
        return [
            self._restore_line(source, list(islice(nbest_lists, count)), nbest)
            for source, count in zip(sources, segment_counts, strict=True)
        ]

    def _restore_line(
        self, source: EncodedSource, nbest_lists: Sequence[NBestList], nbest: int
    ) -> list[Translation]:
        translations = []
        for rank in range(min([nbest, *map(len, nbest_lists)]) if nbest_lists else 1):
            if source.protected is None:
                hypothesis = nbest_lists[0][rank]
                text = self.directory.decode_target(hypothesis.token_ids)
                translations.append(Translation(text, hypothesis))
                continue
            candidates = (hypotheses[rank:] for hypotheses in nbest_lists)
            parts = [
                _copy_segment(segment)
                if token_ids is None
                else self._restore_segment(segment, next(candidates))
                for segment, token_ids in zip(
                    source.protected.segments, source.segment_ids, strict=True
                )
            ]
            text = source.protected.join_outputs(part.text for part in parts)
            hypotheses = [part.hypothesis for part in parts if part.hypothesis.parts]
            translations.append(Translation(text, concatenate_hypotheses(hypotheses)))
        return translations

    def _restore_segment(self, segment: Segment, hypotheses: NBestList) -> Translation:
        """Restore the best hypothesis that has a word. Without one, copy the source."""
        language = get_language(self.directory.paths.tgt)
        for hypothesis in hypotheses:
            text = self.directory.decode_target(hypothesis.token_ids)
            if any(map(str.isalnum, text)):
                align = partial(self._align_translation, segment.text, hypothesis)
                return Translation(restore_segment(segment, text, language, align), hypothesis)
        return Translation(segment.copy, hypotheses[0])

    def _align_translation(self, source: str, hypothesis: Hypothesis, target: str) -> list[Link]:
        source_symbols = self.directory.source_vocabulary.symbols
        target_symbols = self.directory.target_vocabulary.symbols
        model, table = self.models[0], ModelInputs.from_directory(self.directory).lexical_table
        sentences = []
        for source_ids, target_ids in hypothesis.parts:
            token_ids = get_token_column(source_ids)[~find_auxiliary_tokens(source_ids)]
            effects = None if table else compute_deletion_effects(model, source_ids, target_ids)
            sentences.append(
                AttendedSentence(
                    [source_symbols[token_id] for token_id in token_ids[:-1]],
                    [target_symbols[token_id] for token_id in target_ids[:-1]],
                    compute_head_attention(model, source_ids, target_ids).float().numpy(force=True),
                    None if effects is None else effects.numpy(force=True),
                )
            )
        return compute_links(source, target, sentences, table or {})


def _copy_segment(segment: Segment) -> Translation:
    return Translation(segment.copy, concatenate_hypotheses([]))


def _expand_rows(rows: Tensor | None, counts: Sequence[int], fill_value: int) -> Tensor | None:
    """Give each line's row to its first segment, and `fill_value` to its other segments."""
    if rows is None:
        return None
    repeated = rows.repeat_interleave(torch.tensor(counts, device=rows.device), dim=0)
    repeated[[index > 0 for count in counts for index in range(count)]] = fill_value
    return repeated
