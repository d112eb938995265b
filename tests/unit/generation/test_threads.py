from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from torch.testing import assert_close

from ldnmt_fairseq.generation.beam_search import BeamSearch
from ldnmt_fairseq.generation.logits_processors.length import OutputLimits
from ldnmt_fairseq.generation.threads import search_in_threads
from tests.helpers import models
from tests.helpers.search import build_source_batch, convert_to_dicts
from tests.helpers.tensors import TOLERANCES


@pytest.mark.parametrize("thread_count", [2, 3])
def test_search_in_threads_equals_single_thread(thread_count):
    model = models.increase_eos_probability(models.build_model(arch="lexical"))
    batch, search = build_source_batch(models.build_batch(50)), BeamSearch(3, OutputLimits(1, 5))
    expected, default_thread_count = search.search_batch([model], batch), torch.get_num_threads()
    calls = []

    def record_and_search(shard):
        calls.append((len(shard.src_tokens), torch.get_num_threads()))
        return search.search_batch([model], shard)

    torch.set_num_threads(thread_count)
    try:
        actual = search_in_threads(record_and_search, batch)
        with ThreadPoolExecutor() as executor:
            assert executor.submit(torch.get_num_threads).result() == thread_count
    finally:
        torch.set_num_threads(default_thread_count)
    assert sorted(calls) == {2: [(25, 1), (25, 1)], 3: [(16, 1), (17, 1), (17, 1)]}[thread_count]
    assert_close(convert_to_dicts(actual), convert_to_dicts(expected), **TOLERANCES)
