import itertools

from ldnmt_fairseq.cli.streaming import batch_available_lines


def test_batch_available_lines_bounds_read_ahead():
    numbers = itertools.count()
    first_batch = next(batch_available_lines(map(str, numbers), 50))
    assert (first_batch[0], next(numbers) <= 102) == ("0", True)
