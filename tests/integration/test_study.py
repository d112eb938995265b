"""`ldnmt study` on a committed similarity model, which translates only through its word pairs."""

import random
import shutil

import pytest

from tests.helpers.cli import call_cli, call_failing_cli
from tests.helpers.corpora import prepare_cognate_corpus
from tests.helpers.paths import FORMAT1_DIRECTORY
from tests.helpers.text import write_lines


@pytest.fixture(scope="module")
def run_directory(tmp_path_factory):
    directory = prepare_cognate_corpus(tmp_path_factory.mktemp("similarity"))
    shutil.copytree(FORMAT1_DIRECTORY / "similarity-model", directory / "model")
    return directory


def run_study(output_directory, *arguments):
    """Return the numbers of each row of the printed table, by its label."""
    plot_path = output_directory / "plot.svg"
    _, *lines = call_cli("study", *arguments, "--plot", plot_path).stdout.splitlines()
    assert "<svg" in plot_path.read_text()
    rows = (line.rpartition("  ") for line in lines)
    return {label: list(map(float, cells.split())) for cells, _, label in rows}


def test_study_pairs_scores_full_lexicon_highest(run_directory, tmp_path):
    rows = run_study(tmp_path, "pairs", run_directory)
    assert list(rows) == ["0", "100", "1000", "1998", "1998, without the model"]
    assert rows["0"][0] < 50 < rows["1998"][0]
    assert rows["1998, without the model"] == [100]


def test_study_corruption_lowers_score(run_directory, tmp_path):
    rows = run_study(tmp_path, "corruption", run_directory)
    assert list(rows) == ["dropped", "shuffled", "random target"]
    for clean_score, *_, corrupted_score in rows.values():
        assert corrupted_score < clean_score - 10


def test_study_beta_scores_with_and_without_pairs(run_directory, tmp_path):
    rows = run_study(tmp_path, "beta", run_directory)
    score, score_without_pairs = rows["0.5"]
    assert score_without_pairs < 50 < score


def test_study_time_reports_ratio_to_first_run(run_directory, tmp_path):
    ((_, ratio),) = run_study(tmp_path, "time", run_directory).values()
    assert ratio == 1


def test_study_order_distinguishes_monotonic_from_reversed_targets(tmp_path):
    rng = random.Random(0)
    sentences = [rng.sample("abcdefghijkl", 5) for _ in range(200)]
    for language, step in (("xx", 1), ("yy", 1), ("zz", -1)):
        lines = (" ".join(word + language for word in words[::step]) for words in sentences)
        write_lines(tmp_path / f"train.{language}", lines)
    rows = run_study(
        tmp_path, "order", "--src=xx", "--tgt", "yy", "zz", f"--train={tmp_path}/train"
    )
    assert rows == {"xx-yy": [200, 1], "xx-zz": [200, -1]}


def test_study_order_requires_corpus(tmp_path):
    arguments = "study", "order", "--src=xx", "--tgt=yy", f"--plot={tmp_path}/plot.svg"
    assert "give --train or --alt" in call_failing_cli(*arguments)
