import numpy as np
import pytest
from sacrebleu.metrics import BLEU
from scipy import stats

from ldnmt_fairseq.evaluation.significance import compute_confidence_interval, compute_p_value


def compute_bleu(totals):
    return BLEU.compute_bleu(totals[2:6], totals[6:], int(totals[0]), int(totals[1])).score


def compute_mean(totals):
    return totals[0] / totals[1]


def sample_bleu_statistics(rng, lengths, accuracy):
    ngram_counts = lengths[:, None] - np.arange(4)
    match_counts = rng.binomial(ngram_counts, accuracy ** np.arange(1, 5))
    return np.column_stack([lengths, lengths, match_counts, ngram_counts])


def measure_rejection_rate(control_accuracy, system_accuracy, simulation_count):
    rng, p_values = np.random.default_rng(0), []
    for _ in range(simulation_count):
        lengths = rng.integers(5, 40, size=60)
        control = sample_bleu_statistics(rng, lengths, control_accuracy)
        system = sample_bleu_statistics(rng, lengths, system_accuracy)
        p_values.append(compute_p_value(compute_bleu, control, system, trial_count=100))
    return np.mean(np.array(p_values) < 0.05)


def test_p_value_of_equally_good_systems_is_below_5_percent_in_5_percent_of_simulations():
    assert 0.03 <= measure_rejection_rate(0.6, 0.6, simulation_count=600) <= 0.07


@pytest.mark.parametrize("accuracies", [(0.6, 0.66), (0.66, 0.6)])
def test_p_value_detects_a_difference_in_either_direction(accuracies):
    assert measure_rejection_rate(*accuracies, simulation_count=20) >= 0.9


@pytest.mark.parametrize("seed", range(3))
def test_p_value_matches_scipy_exact_permutation_test(seed):
    rng = np.random.default_rng(seed)
    control, system = rng.integers(5, size=12), rng.integers(1, 6, size=12)  # with many ties
    expected = stats.permutation_test(
        (control, system), lambda a, b, axis: np.mean(a - b, axis), permutation_type="samples"
    ).pvalue
    statistics = ([[value, 1] for value in values] for values in (control, system))
    assert compute_p_value(compute_mean, *statistics) == pytest.approx(expected, abs=0.015)


@pytest.mark.parametrize("first_value", [0.1, 0.9])
def test_p_value_is_one_if_at_most_one_sentence_differs(first_value):
    control = [[0.1, 1]] * 50
    assert compute_p_value(compute_mean, control, [[first_value, 1], *control[1:]]) == 1


def test_confidence_interval_of_a_mean_matches_the_normal_approximation():
    values = np.random.default_rng(0).normal(size=400)
    interval = compute_confidence_interval(compute_mean, [[value, 1] for value in values])
    assert interval == pytest.approx(1.96 * stats.sem(values), rel=0.1)
