"""BLEU, chrF, word BLEU and RIBES, configured for the target language."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.metrics.base import Metric

from ldnmt_fairseq.evaluation.ribes import ALPHA, BETA, compute_ribes
from ldnmt_fairseq.text.languages.base import Language
from ldnmt_fairseq.text.word_segmentation import segment_lines

METRIC_NAMES = ("bleu", "chrf", "word_bleu", "ribes")
SIGNIFICANCE_TEST = "two-sided paired approximate randomization"


@dataclass(frozen=True)
class Score:
    value: float
    signature: str
    interval: float | None = None
    """The half-width of the 95% confidence interval."""
    p_value: float | None = None
    """For the difference from the first system's score, by `SIGNIFICANCE_TEST`."""


def build_text_metrics(language: Language, *, lowercase: bool = False) -> dict[str, Metric]:
    """Return the sacrebleu metrics that take detokenized text, by name."""
    return {
        "bleu": BLEU(tokenize=language.bleu_tokenizer, lowercase=lowercase, force=True),
        "chrf": CHRF(lowercase=lowercase),
    }


def score_systems(
    language: Language,
    reference_sets: Sequence[list[str]],
    systems: Sequence[list[str]],
    *,
    lowercase: bool = False,
    normalize: bool = False,
    paired: bool = False,
) -> list[dict[str, Score]]:
    """Compute sacrebleu's `bleu` and `chrf`, and `word_bleu` and `ribes` on lowercased words.

    Args:
        language: The language of all lines.
        reference_sets: The lines of each reference file.
        systems: The lines of each system's output.
        lowercase: Ignore case in `bleu` and `chrf`.
        normalize: Normalize the orthography for `bleu` and `chrf`.
        paired: Add confidence intervals, and p-values against `systems[0]`.

    Returns:
        For each system, its scores by metric name.
    """
    files, reference_count = [*reference_sets, *systems], len(reference_sets)
    texts = [list(map(language.normalize, lines)) for lines in files] if normalize else files
    words = [_segment_words(language, lines) for lines in files]
    text_suffix, word_suffix = "|norm:ldnmt" * normalize, f"|norm:ldnmt|words:{language.code}"
    # Unsmoothed, as in multi-bleu.perl, which the papers use.
    word_bleu = BLEU(tokenize="none", lowercase=True, smooth_method="none", force=True)
    columns = [
        *(
            _score_sacrebleu(metric, texts, reference_count, text_suffix, paired)
            for metric in build_text_metrics(language, lowercase=lowercase).values()
        ),
        _score_sacrebleu(word_bleu, words, reference_count, word_suffix, paired),
        _score_ribes(words, reference_count, word_suffix, paired),
    ]
    return [dict(zip(METRIC_NAMES, row, strict=True)) for row in zip(*columns, strict=True)]


def _segment_words(language: Language, lines: Sequence[str]) -> list[str]:
    return [
        " ".join(word.text.replace(" ", "_") for word in sentence).lower()
        for sentence in segment_lines(language, lines)
    ]


def _score_sacrebleu(
    metric: Metric, files: list[list[str]], reference_count: int, suffix: str, paired: bool
) -> list[Score]:
    # sacrebleu 2 has no public access to sufficient statistics.
    statistics = [
        metric._extract_corpus_statistics(lines, files[:reference_count])
        for lines in files[reference_count:]
    ]
    return _build_scores(
        lambda totals: metric._compute_score_from_stats(totals).score,
        statistics,
        f"{metric.get_signature()}{suffix}",
        paired,
    )


def _score_ribes(
    files: list[list[str]], reference_count: int, suffix: str, paired: bool
) -> list[Score]:
    statistics = [
        list(map(_compute_ribes_statistics, lines, *files[:reference_count], strict=True))
        for lines in files[reference_count:]
    ]
    return _build_scores(
        lambda totals: 100 * totals[0] / max(totals[1], 1),
        statistics,
        f"nrefs:{reference_count}|case:lc|alpha:{ALPHA}|beta:{BETA}{suffix}",
        paired,
    )


def _compute_ribes_statistics(hypothesis: str, *references: str) -> list[float]:
    """Return the best score over `references`, and a weight that is 0 if all lines are empty."""
    score = max(compute_ribes(hypothesis.split(), reference.split()) for reference in references)
    return [score, any((hypothesis, *references))]


def _build_scores(
    compute_score: Callable[[list[float]], float],
    statistics: list[list[list[float]]],
    signature: str,
    paired: bool,
) -> list[Score]:
    """Aggregate `statistics` of shape `[systems, sentences, statistics]`."""
    values = [compute_score(list(map(sum, zip(*rows, strict=True)))) for rows in statistics]
    if not paired:
        return [Score(value, signature) for value in values]
    from ldnmt_fairseq.evaluation import significance  # NumPy is slow to import

    return [
        Score(
            value,
            f"{signature}|ar:{significance.TRIAL_COUNT}|seed:{significance.SEED}",
            significance.compute_confidence_interval(compute_score, rows),
            significance.compute_p_value(compute_score, statistics[0], rows) if index else None,
        )
        for index, (value, rows) in enumerate(zip(values, statistics, strict=True))
    ]
