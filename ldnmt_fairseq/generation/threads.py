"""Data parallelism over CPU cores. One step's operations are too small to parallelize well."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import torch

from ldnmt_fairseq.generation.hypothesis import NBestList
from ldnmt_fairseq.generation.search import SourceBatch
from ldnmt_fairseq.ops import capabilities

# With smaller shards or more threads, the threads mostly wait for the GIL.
_MIN_SHARD_SIZE = 16
_MAX_THREAD_COUNT = 4


def search_in_threads(
    search_shard: Callable[[SourceBatch], list[NBestList]], batch: SourceBatch
) -> list[NBestList]:
    """Return `search_shard(batch)`, computed on interleaved shards of a large CPU batch."""
    core_count, batch_size = torch.get_num_threads(), len(batch.src_tokens)
    shard_count = min(core_count, _MAX_THREAD_COUNT, batch_size // _MIN_SHARD_SIZE)
    if shard_count < 2 or not capabilities.uses_cpu_kernels(batch.src_tokens):
        return search_shard(batch)

    def run_worker(shard_index: int) -> list[NBestList]:
        torch.get_num_threads()  # a thread's first call initializes its count, so it must precede
        torch.set_num_threads(core_count // shard_count)
        return search_shard(batch.select_sentences(slice(shard_index, None, shard_count)))

    try:
        with ThreadPoolExecutor(shard_count) as executor:
            shards = list(executor.map(run_worker, range(shard_count)))
    finally:
        torch.set_num_threads(core_count)  # the workers also changed the default of new threads
    return [shards[index % shard_count][index // shard_count] for index in range(batch_size)]
