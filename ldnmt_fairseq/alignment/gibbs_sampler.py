"""Directional word alignment by collapsed Gibbs sampling (Östling and Tiedemann, 2016).

Each target token is aligned to one source token, or to NULL. The probability of a link is the
product of a lexical term (IBM Model 1), a jump term (HMM) and a fertility term, each with a
Dirichlet prior. The seed is fixed, so the alignment of a corpus is deterministic.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ldnmt_fairseq.utils.jit import compile_exact_kernel

_NULL = -1
"""The link of an unaligned token. As an index, it selects the last element of a count array."""
_MAX_LENGTH = 1024
"""Longer pairs stay unaligned, because sampling time is the product of the two lengths."""
_MAX_FERTILITY = 7
_CHAIN_COUNT = 3

# Each stage adds one term to the model, and starts from the links of the previous stage.
_UNIFORM_STAGE, _LEXICAL_STAGE, _JUMP_STAGE, _FERTILITY_STAGE = range(4)
# The concentration parameters of the Dirichlet priors.
_LEXICAL_PRIOR, _JUMP_PRIOR, _FERTILITY_PRIOR = 0.001, 0.5, 0.5


class _IndexedCorpus(NamedTuple):
    """The concatenated sentences of one language, with an inverted index from words to tokens."""

    word_ids: NDArray[np.uint32]
    """`[tokens]`: the vocabulary index of each token."""
    sentence_offsets: NDArray[np.int64]
    """`[sentences + 1]`: the index of the first token of each sentence."""
    posting_tokens: NDArray[np.int64]
    """`[postings]`: all token indices, sorted by word. This is the sampling order."""
    posting_sentences: NDArray[np.int64]
    """`[postings]`: the sentence index of each posting."""
    posting_offsets: NDArray[np.int64]
    """`[vocabulary + 1]`: the index of the first posting of each word."""

    @classmethod
    def from_sentences(cls, sentences: Sequence[list[str]]) -> Self:
        vocabulary: dict[str, int] = {}
        word_ids = np.fromiter(
            (vocabulary.setdefault(word, len(vocabulary)) for words in sentences for word in words),
            np.uint32,
        )
        lengths = np.fromiter(map(len, sentences), int)
        posting_tokens = word_ids.argsort(kind="stable")
        return cls(
            word_ids,
            np.cumulative_sum(lengths, include_initial=True),
            posting_tokens,
            np.arange(len(lengths)).repeat(lengths)[posting_tokens],
            np.cumulative_sum(np.bincount(word_ids), include_initial=True),
        )


class _ChainState(NamedTuple):
    """The current links of a Markov chain, and their sufficient statistics."""

    links: NDArray[np.int16]
    """`[target tokens]`: the aligned position in the source sentence, or `_NULL`."""
    aligned_word_ids: NDArray[np.int32]
    """`[target postings]`: the word at that position, or `_NULL`."""
    fertilities: NDArray[np.uint8]
    """`[source tokens]`: the number of links of each token."""
    fertility_counts: NDArray[np.int32]
    """`[source vocabulary, _MAX_FERTILITY + 1]`: each word's token count by fertility."""
    link_counts: NDArray[np.int32]
    """`[source vocabulary]`: the number of links of each word."""
    jump_counts: NDArray[np.int64]
    """The count of each distance between consecutive links, at index `_MAX_LENGTH + distance`.

    Every sentence has virtual links at the source positions -1 and `source_length`.
    """

    @classmethod
    def create_unaligned(cls, source: _IndexedCorpus, target: _IndexedCorpus) -> Self:
        word_counts, lengths = np.diff(source.posting_offsets), np.diff(source.sentence_offsets)
        fertility_counts = np.zeros((len(word_counts), _MAX_FERTILITY + 1), np.int32)
        fertility_counts[:, 0] = word_counts
        return cls(
            links=np.full(len(target.word_ids), _NULL, np.int16),
            aligned_word_ids=np.full(len(target.word_ids), _NULL, np.int32),
            fertilities=np.zeros(len(source.word_ids), np.uint8),
            fertility_counts=fertility_counts,
            link_counts=np.zeros(len(word_counts), np.int32),
            jump_counts=np.bincount(_MAX_LENGTH + lengths + 1, minlength=2 * _MAX_LENGTH + 2),
        )


def sample_links(
    sources: Sequence[list[str]], targets: Sequence[list[str]], sweep_count: int
) -> list[list[int]]:
    """Align each target word to at most one source word.

    Args:
        sources: The words of each source sentence.
        targets: The words of each target sentence.
        sweep_count: The number of passes over the corpus with the full model, of which the first
            half is burn-in. The lexical stage and the jump stage each add a quarter as many.

    Returns:
        For each target word of each sentence, its most often sampled source position, or -1.
    """
    is_alignable = [
        max(map(len, pair)) <= _MAX_LENGTH for pair in zip(sources, targets, strict=True)
    ]
    source, target = (
        _IndexedCorpus.from_sentences(
            [words if is_alignable[index] else [] for index, words in enumerate(sentences)]
        )
        for sentences in (sources, targets)
    )
    schedule = [
        _UNIFORM_STAGE,
        *[_LEXICAL_STAGE] * (sweep_count // 4),
        *[_JUMP_STAGE] * (sweep_count // 4),
        *[_FERTILITY_STAGE] * sweep_count,
    ]
    burn_in_count = len(schedule) - sweep_count // 2
    chains = [_ChainState.create_unaligned(source, target) for _ in range(_CHAIN_COUNT)]
    rng = np.random.default_rng(0)
    samples: list[NDArray[np.int16]] = []
    with ThreadPoolExecutor(_CHAIN_COUNT) as pool:
        for sweep_index, stage in enumerate(schedule):
            uniform_draws = rng.random((_CHAIN_COUNT, len(target.word_ids)))
            list(pool.map(partial(_resample_links, source, target, stage), chains, uniform_draws))
            if sweep_index >= burn_in_count:
                samples += (chain.links.copy() for chain in chains)
    links = _compute_sample_mode(np.stack(samples, axis=1)).tolist()
    return [links[start:stop] for start, stop in pairwise(target.sentence_offsets)]


@compile_exact_kernel
def _resample_links(
    source: _IndexedCorpus,
    target: _IndexedCorpus,
    stage: int,
    state: _ChainState,
    uniform_draws: NDArray[np.float64],
) -> None:
    """Run one sweep: resample each link of `state`, conditioned on all other links.

    The tokens of a target word are sampled consecutively. Lexical counts are therefore needed for
    only one target word at a time, and are a dense array where corpus order needs a hash table.
    Casts to unsigned types remove Numba's check for negative indices from the inner loop.
    """
    links, aligned_word_ids, fertilities, fertility_counts, link_counts, jump_counts = state
    target_vocabulary_size = len(target.posting_offsets) - 1
    jump_normalizer = jump_counts.sum() + _JUMP_PRIOR * len(jump_counts)
    lexical_counts = np.zeros(len(link_counts) + 1, np.int32)  # by source word, then NULL
    cumulative_weights = np.empty(_MAX_LENGTH)

    def find_nearest_link(token: int, stop: int, step: int, default: int) -> int:
        for neighbor in range(token + step, stop, step):
            if links[neighbor] != _NULL:
                return links[neighbor]
        return default

    def update_counts(
        link: int, word_id: int, source_offset: int, previous_link: int, next_link: int, delta: int
    ) -> None:
        lexical_counts[word_id] += delta
        if link == _NULL:
            jump_counts[_MAX_LENGTH + next_link - previous_link] += delta
        else:
            jump_counts[_MAX_LENGTH + link - previous_link] += delta
            jump_counts[_MAX_LENGTH + next_link - link] += delta
            link_counts[word_id] += delta
            fertility_counts[word_id, fertilities[source_offset + link]] -= 1
            fertilities[source_offset + link] += delta
            fertility_counts[word_id, fertilities[source_offset + link]] += 1

    def get_jump_weight(start: int, stop: int) -> float:
        return jump_counts[np.uint32(_MAX_LENGTH + stop - start)] + _JUMP_PRIOR

    def compute_link_weight(
        source_token: int, position: int, previous_link: int, next_link: int
    ) -> float:
        word_id = source.word_ids[np.uint64(source_token)]
        fertility = fertilities[np.uint64(source_token)]
        if fertility == _MAX_FERTILITY:
            return 0.0
        if stage == _UNIFORM_STAGE:
            return 1.0
        numerator = lexical_counts[word_id] + _LEXICAL_PRIOR
        denominator = link_counts[word_id] + _LEXICAL_PRIOR * target_vocabulary_size
        if stage >= _JUMP_STAGE:
            incoming_weight = get_jump_weight(previous_link, position)
            numerator *= incoming_weight * get_jump_weight(position, next_link)
        if stage >= _FERTILITY_STAGE:
            numerator *= fertility_counts[word_id, fertility + np.uint8(1)] + _FERTILITY_PRIOR
            denominator *= fertility_counts[word_id, fertility] - 1 + _FERTILITY_PRIOR
        return numerator / denominator

    for target_id in range(target_vocabulary_size):
        postings = range(target.posting_offsets[target_id], target.posting_offsets[target_id + 1])
        for posting in postings:
            lexical_counts[aligned_word_ids[posting]] += 1
        for posting in postings:
            token, sentence = target.posting_tokens[posting], target.posting_sentences[posting]
            source_offset = source.sentence_offsets[sentence]
            source_length = source.sentence_offsets[sentence + 1] - source_offset
            target_start = target.sentence_offsets[sentence]
            target_stop = target.sentence_offsets[sentence + 1]
            previous_link = find_nearest_link(token, target_start - 1, -1, -1)
            next_link = find_nearest_link(token, target_stop, 1, source_length)
            update_counts(
                links[token], aligned_word_ids[posting], source_offset, previous_link, next_link, -1
            )
            total_weight = 0.0
            for position in range(source_length):
                total_weight += compute_link_weight(
                    source_offset + position, position, previous_link, next_link
                )
                cumulative_weights[position] = total_weight
            # The NULL probability is learned. If a fixed one is too high for the corpus, NULL
            # absorbs the tokens of a frequent word.
            null_weight = (lexical_counts[_NULL] + _LEXICAL_PRIOR) / len(links)
            if stage >= _JUMP_STAGE:
                # NULL makes one jump and a link makes two, so one normalizer does not cancel.
                null_weight *= get_jump_weight(previous_link, next_link) * jump_normalizer
            # Inverse transform sampling, without branches. Index `source_length` means NULL.
            threshold = uniform_draws[posting] * (total_weight + null_weight)
            link = 0
            for position in range(source_length):
                link += cumulative_weights[position] <= threshold
            if link < source_length:
                links[token] = link
                aligned_word_ids[posting] = source.word_ids[source_offset + link]
            else:
                links[token] = aligned_word_ids[posting] = _NULL
            update_counts(
                links[token], aligned_word_ids[posting], source_offset, previous_link, next_link, 1
            )
        for posting in postings:
            lexical_counts[aligned_word_ids[posting]] = 0


@compile_exact_kernel
def _compute_sample_mode(samples: NDArray[np.int16]) -> NDArray[np.int16]:
    """Reduce `samples`, of shape `[tokens, samples]`, to the most frequent link of each token."""
    modes = np.empty(len(samples), np.int16)
    histogram = np.zeros(_MAX_LENGTH + 1, np.int32)
    for token, token_samples in enumerate(samples):
        mode = _NULL
        for link in token_samples:
            histogram[link] += 1
            if histogram[link] > histogram[mode]:
                mode = link
        for link in token_samples:
            histogram[link] = 0
        modes[token] = mode
    return modes
