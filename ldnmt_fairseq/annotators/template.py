"""The template method: the target of the best fuzzy match, as an auxiliary sequence."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from statistics import fmean

from ldnmt_fairseq.annotators.annotated_source import SourceAnnotation
from ldnmt_fairseq.annotators.base import AnnotatorOptions, InputSpec, SourceAnnotator
from ldnmt_fairseq.annotators.edits import SourceEdits, TargetSentence
from ldnmt_fairseq.annotators.modifier import MODIFIER_FACTOR
from ldnmt_fairseq.annotators.registry import register_annotator
from ldnmt_fairseq.annotators.schemas import TemplateState
from ldnmt_fairseq.annotators.training_pair import TrainingPair
from ldnmt_fairseq.errors import InputError, require_choice
from ldnmt_fairseq.lexicon.aligned_corpus import AlignedCorpus
from ldnmt_fairseq.modifiers.block_extractor import BLOCK_KINDS, BlockGrammar, get_block_grammars
from ldnmt_fairseq.retrieval.translation_memory import TranslationMemory
from ldnmt_fairseq.text.factors import AUXILIARY_FACTOR, NO_TAG
from ldnmt_fairseq.text.languages.base import Language, Word, join_words
from ldnmt_fairseq.text.sentence_splitter import find_sentence_boundaries
from ldnmt_fairseq.text.spans import compute_word_spans

BLOCKS = ("all", *BLOCK_KINDS, "none")
"""The choices of `--blocks`. The first is the default."""
_UNKNOWN_SCORE_TAG = "given"
# Two unrelated sentences reach about this fuzzy match score.
_MIN_MATCH_SCORE = 0.2
_MIN_WHOLE_LINE_SCORE = 0.5


@register_annotator("template")
class TemplateAnnotator(SourceAnnotator):
    """In source and template, the factor of a word in a modifier block is its part of speech."""

    supported_options = ("blocks",)
    state_schema = TemplateState

    def __init__(self, src: Language, tgt: Language, options: AnnotatorOptions) -> None:
        super().__init__(src, tgt, options)
        self._blocks = options.blocks or BLOCKS[0]
        self._memory = TranslationMemory([], [], src)
        self._user_memory: TranslationMemory | None = None
        self._segmentation_cache: dict[str, list[Word]] = {}

    @cached_property
    def input_spec(self) -> InputSpec:  # type: ignore[override]
        """It depends on `--blocks`, which `load_state` restores."""
        return InputSpec(
            factor_names=(MODIFIER_FACTOR, AUXILIARY_FACTOR),
            inserts_target_words=True,
            requires_source_pos=bool(self._grammars),
            requires_target_pos=bool(self._grammars),
        )

    def fit(self, corpus: AlignedCorpus) -> None:
        sources = list(map(join_words, corpus.sources))
        targets = list(map(join_words, corpus.targets))
        self._memory = TranslationMemory(sources, targets, self.src)
        self._segmentation_cache = dict(zip(targets, corpus.targets, strict=True))

    def set_memory(self, pairs: Sequence[tuple[str, str]]) -> None:
        sources = [self.src.normalize(source) for source, _ in pairs]
        targets = [self.tgt.normalize(target) for _, target in pairs]
        self._user_memory = TranslationMemory(sources, targets, self.src) if pairs else None

    def annotate_source(self, words: list[Word]) -> SourceEdits:
        """Retrieve a template for each sentence, unless the whole line has a better one."""
        line_hint = self._retrieve_template(words)
        boundaries = find_sentence_boundaries(words)
        sentences = [words[start:end] for start, end in pairwise(boundaries)]
        hints = list(map(self._retrieve_template, sentences)) if len(sentences) > 1 else [line_hint]
        if _get_score(line_hint) >= max(_MIN_WHOLE_LINE_SCORE, fmean(map(_get_score, hints))):
            return self._build_edits([words], [(0, line_hint)])
        return self._build_edits(sentences, list(zip(boundaries[1:], hints, strict=False)))

    def annotate_with_template(self, words: list[Word], template: str) -> SourceEdits:
        text = self.tgt.normalize(template)
        hint = SourceAnnotation([], [text]) if text and words else None
        return self._build_edits([words], [(0, hint)])

    def annotate_training_pairs(self, pairs: Sequence[TrainingPair]) -> list[SourceEdits]:
        """Exclude the matches that have the same source or target as the pair."""
        matches = self._memory.find_best_matches(
            [join_words(pair.source) for pair in pairs], [join_words(pair.target) for pair in pairs]
        )
        all_edits = []
        for pair, match in zip(pairs, matches, strict=True):
            hint = None
            if match is not None and match.score >= _MIN_MATCH_SCORE:
                template = self._memory.targets[match.pair_index]
                hint = SourceAnnotation([], [template], closeness=match.score)
            all_edits.append(self._build_edits([pair.source], [(len(pair.source), hint)]))
        return all_edits

    def build_template(
        self,
        word_index: int,
        words: Sequence[Word],
        score: float | None,
        hint: SourceAnnotation | None = None,
    ) -> TargetSentence:
        """Return `words` as a template whose auxiliary factor is `score` in tenths, or unknown."""
        score_tag = _UNKNOWN_SCORE_TAG if score is None else str(int(10 * score))
        factors = {
            MODIFIER_FACTOR: self._tag_blocks(list(words), is_target=True),
            AUXILIARY_FACTOR: [score_tag] * len(words),
        }
        return TargetSentence(word_index, words, factors, hint)

    def export_state(self) -> TemplateState:
        return TemplateState(self._blocks, self._memory.sources, self._memory.targets)

    def load_state(self, state: TemplateState) -> None:
        require_choice("blocks", state.blocks, BLOCKS)
        self._blocks = state.blocks
        self._memory = TranslationMemory(state.sources, state.targets, self.src)

    @cached_property
    def _grammars(self) -> Sequence[BlockGrammar]:
        try:
            return () if self._blocks == "none" else get_block_grammars(self.src, self.tgt)
        except InputError as error:
            raise InputError(f"{error}; --blocks none gives templates without them") from None

    def _retrieve_template(self, words: list[Word]) -> SourceAnnotation | None:
        """Return the best match of both memories. The user's memory wins a tie."""
        hints = []
        for memory in filter(None, (self._user_memory, self._memory)):
            (match,) = memory.find_best_matches([join_words(words)])
            if match is not None and match.score >= _MIN_MATCH_SCORE:
                source, target = memory.sources[match.pair_index], memory.targets[match.pair_index]
                hints.append(SourceAnnotation([source], [target], closeness=round(match.score, 3)))
        return max(hints, key=_get_score, default=None)

    def _build_edits(
        self, sentences: Sequence[list[Word]], hints: Sequence[tuple[int, SourceAnnotation | None]]
    ) -> SourceEdits:
        """Tag the blocks of `sentences`, and insert each hint's template at its word index."""
        tags = [tag for words in sentences for tag in self._tag_blocks(words, is_target=False)]
        templates = [
            self.build_template(index, self._segment_template(hint.tgt[0]), hint.closeness, hint)
            for index, hint in hints
            if hint is not None
        ]
        return SourceEdits(factors={MODIFIER_FACTOR: tags}, target_sentences=templates)

    def _segment_template(self, text: str) -> list[Word]:
        return self._segmentation_cache.get(text) or self.tgt.segment(
            text, pos=self.input_spec.requires_target_pos
        )

    def _tag_blocks(self, words: list[Word], *, is_target: bool) -> list[str]:
        tags_by_offset: dict[int, str] = {}
        for block in self._grammars[is_target].extract_blocks(words) if self._grammars else ():
            if self._blocks in ("all", block.kind):
                for unit, tag in zip(block.units, block.tags, strict=True):
                    tags_by_offset |= dict.fromkeys(range(*unit.span), tag)
        return [tags_by_offset.get(span.end - 1, NO_TAG) for span in compute_word_spans(words)]


def _get_score(hint: SourceAnnotation | None) -> float:
    return (hint.closeness or 0.0) if hint else 0.0
