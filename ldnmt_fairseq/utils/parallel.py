"""Mapping a function over the lines of a corpus in a process pool."""

import gc
import math
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

MIN_PARALLEL_ITEM_COUNT = 4000
"""One process handles fewer items in the time that a worker takes to load its dictionaries."""
_MAX_SHARD_SIZE = 10_000


def raise_gc_thresholds() -> None:
    """Run the cycle collector less often: a corpus is millions of small objects without cycles."""
    gc.set_threshold(200_000, 20, 100)


def map_in_parallel[Item, Result](
    process_items: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item], description: str
) -> list[Result]:
    """Return `process_items(items)`, computed in worker processes if there are enough items.

    Args:
        process_items: Returns one result per item. It is pickled with each shard, so shards
            are large.
        items: The inputs.
        description: The label of the progress bar.
    """
    if len(items) < MIN_PARALLEL_ITEM_COUNT:
        return process_items(items)
    from joblib import Parallel, cpu_count, delayed
    from tqdm import tqdm

    worker_count = min(cpu_count(), 2 * len(items) // MIN_PARALLEL_ITEM_COUNT)
    shard_count = worker_count * math.ceil(len(items) / (worker_count * _MAX_SHARD_SIZE))
    # Round-robin shards balance the load even if the corpus is sorted by length.
    shards = (items[index::shard_count] for index in range(shard_count))
    jobs = (delayed(_process_shard)(process_items, shard) for shard in shards)
    shard_results, outputs = [], None
    try:
        with _defer_termination_signals():
            outputs = Parallel(worker_count, return_as="generator", idle_worker_timeout=10)(jobs)
        with tqdm(total=len(items), desc=description, unit=" lines", disable=None) as progress_bar:
            for results in outputs:
                shard_results.append(results)
                progress_bar.update(len(results))
    except BaseException as error:
        if outputs is not None:
            outputs.throw(error)  # joblib terminates the workers, and raises the error again
        raise
    return [shard_results[index % shard_count][index // shard_count] for index in range(len(items))]


@contextmanager
def _defer_termination_signals() -> Iterator[None]:
    """Handle SIGINT and SIGTERM after the block, and block SIGINT in the processes that it starts.

    A worker prints a traceback if its start is interrupted, or if Ctrl-C reaches it while it is
    idle.
    """
    received_signals: list[int] = []
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():  # only it runs signal handlers
            for number in (signal.SIGINT, signal.SIGTERM):
                handler = signal.signal(number, lambda number, _: received_signals.append(number))
                stack.callback(signal.signal, number, handler)
        previous_mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, previous_mask)
        yield
    if received_signals:
        signal.raise_signal(received_signals[0])


def _process_shard[Item, Result](
    process_items: Callable[[Sequence[Item]], list[Result]], shard: Sequence[Item]
) -> list[Result]:
    raise_gc_thresholds()
    return process_items(shard)
