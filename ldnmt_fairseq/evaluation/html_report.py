"""A self-contained HTML page that compares systems on a test set."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, cycle
from operator import sub
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from ldnmt_fairseq.annotators.annotated_source import SourceAnnotation
from ldnmt_fairseq.evaluation.amount_accuracy import count_preserved_amounts
from ldnmt_fairseq.evaluation.annotated_spans import (
    AnnotatedSpan,
    annotate_with_gates,
    annotate_with_hints,
)
from ldnmt_fairseq.evaluation.breakdown import (
    compute_sentence_scores,
    score_by_frequency,
    score_by_length,
)
from ldnmt_fairseq.evaluation.gates import TokenGates
from ldnmt_fairseq.evaluation.metrics import (
    SIGNIFICANCE_TEST,
    Score,
    build_text_metrics,
    score_systems,
)
from ldnmt_fairseq.evaluation.name_accuracy import count_preserved_names
from ldnmt_fairseq.evaluation.plots import COLORS, plot_lines_to_data_url
from ldnmt_fairseq.text.languages.base import Language, extract_lexical_words
from ldnmt_fairseq.text.word_segmentation import segment_lines

_EXAMPLES_PER_GROUP = 5
_METRIC_TITLES = {"bleu": "BLEU", "chrf": "chrF", "word_bleu": "word BLEU", "ribes": "RIBES"}


@dataclass(frozen=True)
class SystemOutput:
    """A system's translations. `hints` and `gates` are empty or have one item per line."""

    name: str
    lines: list[str]
    oracle: bool = False
    """Whether the system's input contained words of the references."""
    hints: Sequence[list[SourceAnnotation]] = ()
    gates: Sequence[TokenGates] = ()
    learning_curve: Sequence[Mapping[str, float]] = ()
    """The metrics of each validation, with its `updates`."""


@dataclass(frozen=True)
class EvaluationSet:
    """The test set that all systems translated. The sources are optional for external systems."""

    tgt: Language
    references: list[str]
    src: Language | None = None
    sources: list[str] = field(default_factory=list)
    word_counts: Mapping[str, int] = field(default_factory=dict)
    """Word frequencies in the target side of the training set."""
    extra_reference_sets: list[list[str]] = field(default_factory=list)
    """Scores use all references. Lengths and word accuracies use `references` only."""

    @property
    def reference_sets(self) -> list[list[str]]:
        return [self.references, *self.extra_reference_sets]


class _ScoreRow(NamedTuple):
    system: SystemOutput
    color: str
    scores: dict[str, Score]
    length_ratio: float
    preserved_counts: dict[str, tuple[int, int]]
    """For amounts and for names, the preserved and the expected count. Empty without sources."""


class _ScoredSystem(NamedTuple):
    system: SystemOutput
    sentence_scores: list[float]


class _Example(NamedTuple):
    line_number: int
    source_spans: list[AnnotatedSpan]
    templates: list[SourceAnnotation]
    references: list[str]
    hypotheses: list[tuple[SystemOutput, list[AnnotatedSpan], float]]


class _Comparison(NamedTuple):
    systems: list[SystemOutput]
    examples_by_heading: dict[str, list[_Example]]


def render_report(
    test_set: EvaluationSet,
    systems: Sequence[SystemOutput],
    *,
    lowercase: bool,
    normalize: bool = False,
) -> str:
    """Return the HTML page.

    Args:
        test_set: The references, and the sources if available.
        systems: The first is the baseline for p-values and example sentences.
        lowercase: Ignore case in BLEU and chrF.
        normalize: Normalize the orthography for BLEU and chrF in the score table.
    """
    scores = score_systems(
        test_set.tgt,
        test_set.reference_sets,
        [system.lines for system in systems],
        lowercase=lowercase,
        normalize=normalize,
        paired=True,
    )
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html").render(
        test_set=test_set,
        metric_titles=_METRIC_TITLES,
        significance_test=SIGNIFICANCE_TEST,
        rows=[
            _build_score_row(test_set, system, color, system_scores)
            for system, color, system_scores in zip(systems, cycle(COLORS), scores, strict=False)
        ],
        plots=[
            *_plot_learning_curves(test_set.tgt.primary_metric, systems),
            *_plot_breakdowns(test_set, systems, lowercase),
        ],
        comparisons=_build_comparisons(test_set, systems),
    )


def _build_score_row(
    test_set: EvaluationSet, system: SystemOutput, color: str, scores: dict[str, Score]
) -> _ScoreRow:
    length_ratio = _count_characters(system.lines) / max(_count_characters(test_set.references), 1)
    texts, preserved_counts = (test_set.sources, test_set.references, system.lines), {}
    if test_set.sources:
        if test_set.src:
            codes = test_set.src.code, test_set.tgt.code
            preserved_counts["amounts"] = count_preserved_amounts(*codes, *texts)
        preserved_counts["names"] = count_preserved_names(*texts)
    return _ScoreRow(system, color, scores, length_ratio, preserved_counts)


def _count_characters(lines: Sequence[str]) -> int:
    """Whitespace is excluded."""
    return sum(len("".join(line.split())) for line in lines)


def _plot_learning_curves(
    metric_name: str, systems: Sequence[SystemOutput]
) -> Iterator[tuple[str, str]]:
    """Yield a caption and a data URL for each validation metric that any system logged."""
    titles = {
        metric_name: f"dev {_METRIC_TITLES[metric_name]}, greedy",
        "nll_loss": "dev loss, bits",
    }
    for key, title in titles.items():
        curves = [
            {point["updates"]: point[key] for point in system.learning_curve if key in point}
            for system in systems
        ]
        if any(curves):
            yield f"Learning curve: {title}", plot_lines_to_data_url("updates", title, curves)


def _plot_breakdowns(
    test_set: EvaluationSet, systems: Sequence[SystemOutput], lowercase: bool
) -> Iterator[tuple[str, str]]:
    """Yield a caption and a data URL for the scores by length and by word frequency."""

    def extract_words(lines: Sequence[str]) -> list[list[str]]:
        return list(map(extract_lexical_words, segment_lines(test_set.tgt, lines)))

    metric_name, reference_words = test_set.tgt.primary_metric, extract_words(test_set.references)
    metric = build_text_metrics(test_set.tgt, lowercase=lowercase)[metric_name]
    lengths = list(map(len, reference_words))
    scores = [
        score_by_length(metric, lengths, test_set.reference_sets, system.lines)
        for system in systems
    ]
    url = plot_lines_to_data_url("reference length in words", _METRIC_TITLES[metric_name], scores)
    yield "By sentence length", url

    word_counts = test_set.word_counts or Counter(chain.from_iterable(reference_words))
    corpus_name = "the training set" if test_set.word_counts else "the references"
    scores = [
        score_by_frequency(word_counts, reference_words, extract_words(system.lines))
        for system in systems
    ]
    url = plot_lines_to_data_url(f"frequency in {corpus_name}", "word F1", scores)
    yield "By word frequency", url


def _build_comparisons(
    test_set: EvaluationSet, systems: Sequence[SystemOutput]
) -> list[_Comparison]:
    """Compare each system with the first. A single system gets its best and worst lines."""
    baseline, *candidates = (
        _ScoredSystem(system, compute_sentence_scores(test_set.reference_sets, system.lines))
        for system in systems
    )
    if not candidates:
        highest, lowest = _find_extreme_indices(baseline.sentence_scores)
        groups = {"Best": highest, "Worst": [index for index in lowest if index not in highest]}
        return [_build_comparison(test_set, [baseline], groups)]
    comparisons = []
    for candidate in candidates:
        deltas = list(map(sub, candidate.sentence_scores, baseline.sentence_scores, strict=True))
        highest, lowest = _find_extreme_indices(deltas)
        groups = {
            "Largest improvements": [index for index in highest if deltas[index] > 0],
            "Largest regressions": [index for index in lowest if deltas[index] < 0],
        }
        comparisons.append(_build_comparison(test_set, [baseline, candidate], groups))
    return comparisons


def _find_extreme_indices(values: Sequence[float]) -> tuple[list[int], list[int]]:
    """Return the indices of the highest and of the lowest `values`, the most extreme first."""
    indices = sorted(range(len(values)), key=values.__getitem__)
    return indices[::-1][:_EXAMPLES_PER_GROUP], indices[:_EXAMPLES_PER_GROUP]


def _build_comparison(
    test_set: EvaluationSet,
    scored_systems: Sequence[_ScoredSystem],
    indices_by_heading: Mapping[str, list[int]],
) -> _Comparison:
    examples_by_heading = {
        heading: [_build_example(test_set, scored_systems, index) for index in indices]
        for heading, indices in indices_by_heading.items()
    }
    return _Comparison([system for system, _ in scored_systems], examples_by_heading)


def _build_example(
    test_set: EvaluationSet, scored_systems: Sequence[_ScoredSystem], index: int
) -> _Example:
    """The source is displayed with the hints of the last system that has any."""
    hints = next((system.hints[index] for system, _ in scored_systems[::-1] if system.hints), [])
    source = test_set.sources[index] if test_set.sources else ""
    if hints and test_set.src is not None:
        source = test_set.src.normalize(source)  # hints contain normalized words
    return _Example(
        line_number=index + 1,
        source_spans=annotate_with_hints(source, hints),
        templates=[hint for hint in hints if hint.closeness is not None],
        references=[lines[index] for lines in test_set.reference_sets],
        hypotheses=[
            (system, _annotate_hypothesis(system, index), sentence_scores[index])
            for system, sentence_scores in scored_systems
        ],
    )


def _annotate_hypothesis(system: SystemOutput, index: int) -> list[AnnotatedSpan]:
    if not system.gates:
        return [AnnotatedSpan(system.lines[index])]
    return annotate_with_gates(system.gates[index].tokens, system.gates[index].gates)
