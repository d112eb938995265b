"""The Thai-Lao paper's studies of trained runs. All but the timing use the dev set."""

import math
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from ldnmt_fairseq.annotators.annotated_source import AnnotatedSource
from ldnmt_fairseq.annotators.similarity import SimilarityAnnotator, WordPair
from ldnmt_fairseq.artifacts.checkpoint import read_checkpoint
from ldnmt_fairseq.artifacts.run_directory import RunDirectory
from ldnmt_fairseq.data.directory import DatasetDirectory
from ldnmt_fairseq.data.split_loader import SplitLoader
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.evaluation.metrics import build_text_metrics
from ldnmt_fairseq.lexicon.cognate_lexicon import CognateLexicon
from ldnmt_fairseq.text.languages.base import Word, join_words
from ldnmt_fairseq.text.word_segmentation import segment_lines
from ldnmt_fairseq.translator import Translator
from ldnmt_fairseq.utils.text_io import read_lines

CORRUPTIONS = ("dropped", "shuffled", "random target")

type _PairTransform = Callable[[list[WordPair]], list[WordPair]]


class SimilarityStudy:
    """Computes a run's dev chrF with modified word pairs in its input."""

    def __init__(self, run_path: Path) -> None:
        run = RunDirectory(run_path)
        self._translator = Translator(run.model_path)
        self._annotators = self._translator.source_encoder.text_processor.annotators
        if (annotator := self._annotators.find_annotator(SimilarityAnnotator)) is None:
            raise InputError(f"{run_path} is not a run of --system similarity")
        self._annotator, self._cognates = annotator, annotator.cognates
        checkpoint = read_checkpoint(run.exported_checkpoint_path, device="meta")
        # Of the architectures that read word pairs, only similarity_transformer has --beta.
        self.beta: float = checkpoint["cfg"]["model"].get("beta", 0.0)
        self.lexicon_size = len(annotator.cognates.lexicon.sources)
        paths = DatasetDirectory(run.data_path).paths
        self._sources = segment_lines(
            annotator.src,
            read_lines(paths.get_raw_source_path("valid")),
            pos=self._annotators.input_spec.requires_source_pos,
        )
        self._references = read_lines(paths.get_reference_path("valid"))

    def score_model(self, modify_pairs: _PairTransform = list) -> float:
        """Return the score with `modify_pairs` applied to the word pairs of each sentence."""
        sources = (self._annotate_source(words, modify_pairs) for words in self._sources)
        encoded = list(map(self._translator.source_encoder.encode_annotated, sources))
        return self._compute_chrf(self._translator.translate_encoded(encoded))

    def score_word_for_word(self) -> float:
        """Return the score of the pairs' target words alone, without the model."""
        sources = (self._annotate_source(words, list).words for words in self._sources)
        return self._compute_chrf(
            [join_words(word for word in words if word.is_target_language) for words in sources]
        )

    def score_with_lexicon_size(self, size: int) -> float:
        """Keep the `size` most frequent sources in the lexicon, and transliterate other words."""
        cognates, lexicon = self._cognates, self._cognates.lexicon
        sources = set(list(dict.fromkeys(source for source, _ in lexicon.iterate_entries()))[:size])
        subset = replace(
            lexicon,
            link_counts={key: row for key, row in lexicon.link_counts.items() if key in sources},
            user_entries={key: row for key, row in lexicon.user_entries.items() if key in sources},
        )
        self._annotator.cognates = CognateLexicon(
            subset, cognates.transliterator, cognates.threshold
        )
        try:
            return self.score_model()
        finally:
            self._annotator.cognates = cognates

    def score_with_corruption(self, corruption: str, fraction: float) -> float:
        """Return the score with `corrupt_word_pairs` applied to each sentence."""
        rng, vocabulary = random.Random(0), self._cognates.transliterator.target_words
        return self.score_model(
            lambda pairs: corrupt_word_pairs(pairs, corruption, fraction, vocabulary, rng)
        )

    def _annotate_source(self, words: list[Word], modify_pairs: _PairTransform) -> AnnotatedSource:
        word_pairs = modify_pairs(self._annotator.find_word_pairs(words))
        edits = [
            self._annotator.insert_word_pairs(words, word_pairs)
            if annotator is self._annotator
            else annotator.annotate_source(words)
            for annotator in self._annotators
        ]
        return self._annotators.merge_edits(words, edits)

    def _compute_chrf(self, hypotheses: Sequence[str]) -> float:
        metric = build_text_metrics(self._annotators.tgt)["chrf"]
        return metric.corpus_score(hypotheses, [self._references]).score


def corrupt_word_pairs(
    pairs: list[WordPair],
    corruption: str,
    fraction: float,
    vocabulary: Sequence[str],
    rng: random.Random,
) -> list[WordPair]:
    """Apply one of `CORRUPTIONS` to a `fraction` of `pairs`, with targets from `vocabulary`."""
    indices = rng.sample(range(len(pairs)), round(fraction * len(pairs)))
    if corruption == "dropped":
        return [pair for index, pair in enumerate(pairs) if index not in indices]
    if corruption == "shuffled":
        targets = [pairs[index].target for index in indices[1:] + indices[:1]]
    else:
        targets = rng.choices(vocabulary, k=len(indices))
    new_targets = dict(zip(indices, targets, strict=True))
    return [pair._replace(target=new_targets.get(i, pair.target)) for i, pair in enumerate(pairs)]


def measure_decoding_seconds(run_paths: Sequence[Path], round_count: int = 2) -> list[float]:
    """Return each run's minimum time to decode its prepared test set, or else its dev set."""
    jobs = []
    for run_path in run_paths:
        directory = DatasetDirectory(run_path / "data")
        split = "test" if directory.paths.get_reference_path("test").exists() else "valid"
        sources = SplitLoader(directory).load_stored_sources(split)
        jobs.append((Translator(run_path / "model"), sources))
    seconds = [math.inf] * len(run_paths)
    for _ in range(round_count):  # interleaved, so that a load spike biases no single run
        for index, (translator, sources) in enumerate(jobs):
            start = time.perf_counter()
            translator.translate_encoded(sources)
            seconds[index] = min(seconds[index], time.perf_counter() - start)
    return seconds
