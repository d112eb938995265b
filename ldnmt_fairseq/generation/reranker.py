"""Reranking by entities: prefer hypotheses with the source's numbers and names."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from torch import Tensor

from ldnmt_fairseq.generation.hypothesis import Hypothesis, NBestList, sort_by_score
from ldnmt_fairseq.generation.search import Ensemble, SearchBackend, SourceBatch
from ldnmt_fairseq.text.names import find_entities
from ldnmt_fairseq.text.subword_tokenizer import join_subwords

_MAX_TOTAL_SCORE = -1e-6


@dataclass(frozen=True)
class EntityReranker:
    """Penalize finished hypotheses. A reward during the search would put all entities first."""

    get_copyable_ids: Callable[[Tensor], Tensor]
    """Maps `src_tokens` to `[batch, length]` target ids, with -1 for the other tokens."""
    target_symbols: Sequence[str]
    penalty: float
    """In nats, for each missing entity and each number that is not in the source."""
    retry_backend: SearchBackend | None = None
    """Searches again for the sentences whose best hypothesis still lacks an entity."""
    include_lowercase: bool = False
    """Whether copyable words in lower case are names, as in a source with another script."""

    def rerank_batch(
        self, models: Ensemble, batch: SourceBatch, nbest_lists: Sequence[NBestList]
    ) -> list[NBestList]:
        """Return `nbest_lists` rescored and sorted, or replaced by those of a better retry."""
        copyable_ids = self.get_copyable_ids(batch.src_tokens).tolist()
        source_entities = [
            self._decode_entities(ids, self.include_lowercase) for ids in copyable_ids
        ]
        results = list(map(self._rerank_sentence, nbest_lists, source_entities, strict=True))
        incomplete_rows = [
            row
            for row, entities in enumerate(source_entities)
            if entities and entities - self._find_output_entities(results[row][0])
        ]
        if self.retry_backend is None or not incomplete_rows:
            return results
        retries = self.retry_backend.search_batch(models, batch.select_sentences(incomplete_rows))
        for row, retry in zip(incomplete_rows, retries, strict=True):
            entities = source_entities[row]
            ranked_retry = self._rerank_sentence(retry, entities)
            kept_entities = entities & self._find_output_entities(results[row][0])
            if entities & self._find_output_entities(ranked_retry[0]) > kept_entities:
                results[row] = ranked_retry[: len(results[row])]
        return results

    def _rerank_sentence(self, hypotheses: NBestList, source_entities: set[str]) -> NBestList:
        if not source_entities:
            return hypotheses
        return sort_by_score([self._apply_penalty(item, source_entities) for item in hypotheses])

    def _apply_penalty(self, hypothesis: Hypothesis, source_entities: set[str]) -> Hypothesis:
        output_entities = self._find_output_entities(hypothesis)
        error_count = len(source_entities - output_entities)
        error_count += sum(entity[0].isdecimal() for entity in output_entities - source_entities)
        # Scaling subtracts the penalty from the total, whatever the length normalization.
        total_score = hypothesis.token_scores.sum().clamp(max=_MAX_TOTAL_SCORE)
        score = hypothesis.score * (1 - self.penalty * error_count / total_score)
        return replace(hypothesis, score=score)

    def _find_output_entities(self, hypothesis: Hypothesis) -> set[str]:
        entities = self._decode_entities(hypothesis.token_ids[:-1].tolist(), include_lowercase=True)
        # A lowercase name may get its capitals, as in iPhone or at the start of a sentence.
        return entities | set(map(str.lower, entities))

    def _decode_entities(self, token_ids: list[int], include_lowercase: bool) -> set[str]:
        subwords = (self.target_symbols[index] if index >= 0 else " " for index in token_ids)
        return find_entities(join_subwords(subwords), include_lowercase=include_lowercase)
