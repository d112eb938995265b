"""Candidate retrieval for fuzzy matching, by IDF-weighted term overlap."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sparse_dot_topn import sp_matmul_topn

# Frequent terms would make every sentence a candidate for every query.
_MAX_QUERY_TERM_COUNT = 16
_MAX_CANDIDATE_COUNT = 24


class InvertedIndex:
    """Indexes sentences, given as 31-bit token ids, by their unigrams and bigrams."""

    def __init__(self, sentences: Sequence[Sequence[int]]) -> None:
        terms_by_sentence = list(map(_extract_terms, sentences))
        all_terms = np.concatenate([np.empty(0, np.int64), *terms_by_sentence])
        self._terms, self._document_frequencies = np.unique(all_terms, return_counts=True)
        self._idf = np.log1p(len(sentences) / self._document_frequencies).astype(np.float32)
        term_counts = np.array(list(map(len, terms_by_sentence)), dtype=np.int64)
        length_norms = term_counts.astype(np.float32).repeat(term_counts) ** -0.5
        term_ids = self._terms.searchsorted(all_terms)
        sentence_matrix = _build_csr_matrix(term_ids, length_norms, term_counts, len(self._terms))
        self._postings = sentence_matrix.T.tocsr()  # [terms, sentences]

    def find_candidates(self, queries: Sequence[Sequence[int]]) -> list[list[int]]:
        """Return the indices of the highest-scoring sentences for each query, in any order."""
        if len(self._terms) == 0:
            return [[] for _ in queries]
        term_ids_by_query = list(map(self._select_rarest_terms, queries))
        term_ids = np.concatenate(term_ids_by_query)
        term_counts = list(map(len, term_ids_by_query))
        # `sp_matmul_topn` copies its operands, so it receives only the postings of query terms.
        unique_ids, columns = np.unique(term_ids, return_inverse=True)
        query_matrix = _build_csr_matrix(columns, self._idf[term_ids], term_counts, len(unique_ids))
        scores = sp_matmul_topn(
            query_matrix, self._postings[unique_ids], top_n=_MAX_CANDIDATE_COUNT
        )
        return [row.tolist() for row in np.split(scores.indices, scores.indptr[1:])[:-1]]

    def _select_rarest_terms(self, query: Sequence[int]) -> NDArray[np.intp]:
        terms = _extract_terms(query)
        term_ids = self._terms.searchsorted(terms).clip(max=len(self._terms) - 1)
        term_ids = term_ids[self._terms[term_ids] == terms]
        order = self._document_frequencies[term_ids].argsort(kind="stable")
        return term_ids[order[:_MAX_QUERY_TERM_COUNT]]


def _build_csr_matrix(
    columns: NDArray[np.intp],
    values: NDArray[np.float32],
    row_lengths: Sequence[int] | NDArray[np.int64],
    column_count: int,
) -> csr_matrix:
    row_offsets = np.concatenate([[0], np.cumsum(row_lengths)]).astype(np.int64)
    return csr_matrix((values, columns, row_offsets), shape=(len(row_lengths), column_count))


def _extract_terms(token_ids: Sequence[int]) -> NDArray[np.int64]:
    """Return the unigrams, the bigrams, and a sentence hash that ranks an exact match highly."""
    bigrams = (left << 31 | right for left, right in pairwise(token_ids))
    return np.array([*{*token_ids, *bigrams, hash(tuple(token_ids))}], dtype=np.int64)
