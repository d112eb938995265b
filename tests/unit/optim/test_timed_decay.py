from types import SimpleNamespace

import pytest
import torch
from fairseq.optim.sgd import SGD

from ldnmt_fairseq.optim import timed_decay


@pytest.fixture
def clock(monkeypatch):
    """The seconds since fairseq created its trainer."""
    clock = SimpleNamespace(elapsed_time=0.0)
    monkeypatch.setattr(timed_decay, "time", SimpleNamespace(monotonic=lambda: clock.elapsed_time))
    monkeypatch.setattr(timed_decay.metrics, "get_meter", lambda *_: clock)
    return clock


def build_scheduler():
    """Return a schedule with a peak rate of 1 and a time limit of 3,600 seconds."""
    optimizer_config = SimpleNamespace(lr=[1.0], momentum=0, weight_decay=0)
    optimizer = SGD(optimizer_config, [torch.nn.Parameter(torch.zeros(1))])
    config = timed_decay.TimedDecayConfig(
        lr=[1.0], warmup_updates=10**6, total_num_update=10**7, stop_time_hours=1
    )
    return timed_decay.TimedDecay(config, optimizer)


@pytest.mark.parametrize(
    ("elapsed_seconds", "expected"), [(1600, 0), (1700, 0.5), (1800, 1), (2700, 0.5), (3600, 0.001)]
)
def test_schedule_spans_time_remaining_after_startup(clock, elapsed_seconds, expected):
    clock.elapsed_time = 1600
    scheduler = build_scheduler()
    clock.elapsed_time = elapsed_seconds
    assert scheduler.step_update(1) == pytest.approx(expected, abs=1e-5)


def test_resumed_schedule_keeps_startup_time_of_first_process(clock):
    clock.elapsed_time = 1600
    scheduler = build_scheduler()
    clock.elapsed_time = 2700
    state = scheduler.state_dict()
    clock.elapsed_time = 5
    resumed = build_scheduler()
    resumed.load_state_dict(state)
    assert resumed.step_update(1) == pytest.approx(0.5)


def test_startup_longer_than_time_limit_gives_minimum_rate(clock):
    clock.elapsed_time = 4000
    assert build_scheduler().step_update(1) == pytest.approx(0.001)
