"""Batching of input lines that does not block on lines that have not been written yet."""

from collections.abc import Iterable, Iterator
from queue import Empty, Queue
from threading import Thread

# A file, or a program that writes continuously, delivers its next line within this time.
_READ_TIMEOUT_SECONDS = 0.03


def batch_available_lines(lines: Iterable[str], max_batch_size: int) -> Iterator[list[str]]:
    """Yield `lines` in batches. A batch ends early if reading its next line times out."""
    queue: Queue[str | Exception] = Queue(max_batch_size)

    def enqueue_lines() -> None:
        try:
            for line in lines:
                queue.put(line)
            queue.put(StopIteration())
        except Exception as error:
            queue.put(error)

    Thread(target=enqueue_lines, daemon=True).start()
    batch: list[str] = []
    while True:
        try:
            item = queue.get(timeout=_READ_TIMEOUT_SECONDS if batch else None)
        except Empty:
            item = None
        if isinstance(item, str):
            batch.append(item)
        if batch and (len(batch) == max_batch_size or not isinstance(item, str)):
            yield batch
            batch = []
        if isinstance(item, StopIteration):
            return
        if isinstance(item, Exception):
            raise item
