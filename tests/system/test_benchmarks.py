import re

from tests.helpers.commands import run_command


def test_speed_benchmark_compares_equivalent_models(finished_run):
    flags = ["--run", finished_run, "--updates=8", "--rounds=1", "--parts", "training", "decoding"]
    table = run_command("-m", "benchmarks.speed", *flags).stdout
    # Each row ends in its dev loss or its BLEU.
    values = [float(value) for value in re.findall(r"(?m)([\d.]+) \|$", table)]
    losses, scores = values[1:4], values[4:]
    assert len(scores) == 5
    assert max(losses) - min(losses) < 1
    assert 50 < max(scores) < min(scores) + 2
