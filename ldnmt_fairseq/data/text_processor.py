"""From raw lines to the model's subwords and back, for preparation and translation alike."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ldnmt_fairseq.annotators.annotated_source import AnnotatedSource
from ldnmt_fairseq.annotators.annotator_list import NAME_SEPARATOR, AnnotatorList
from ldnmt_fairseq.artifacts.directories import DatasetPaths
from ldnmt_fairseq.artifacts.integrity import (
    build_damage_error,
    build_mismatch_error,
    read_stored_json,
    require_stored_file,
)
from ldnmt_fairseq.artifacts.manifest import MANIFEST_FILENAME, Manifest
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.lexicon.transliteration import Transliterator
from ldnmt_fairseq.text.factors import NO_TAG
from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.text.languages.base import Word
from ldnmt_fairseq.text.orthography import apply_conventions
from ldnmt_fairseq.text.subword_tokenizer import (
    TARGET_PREFIX,
    SubwordTokenizer,
    decode_literal_text,
    join_subwords,
)
from ldnmt_fairseq.text.word_segmentation import segment_line
from ldnmt_fairseq.utils.text_io import write_lines


class SubwordSequence(NamedTuple):
    subwords: list[str]
    factors: dict[str, list[str]]
    """For each factor name, one value per subword: that of its word."""


@dataclass(frozen=True)
class TextProcessor:
    """A directory's annotators and tokenizers. `encode` and `decode` are fairseq's BPE API."""

    manifest: Manifest
    annotators: AnnotatorList
    source_tokenizer: SubwordTokenizer
    target_tokenizer: SubwordTokenizer
    case_forms: Mapping[str, str] = field(default_factory=dict)
    """`Truecaser.forms` of the training sources. Release 0.6.0 stored none."""

    @classmethod
    def load(cls, paths: DatasetPaths, manifest: Manifest) -> TextProcessor:
        """Read and validate the annotator state and the subword models that `manifest` implies."""
        source_tokenizer, target_tokenizer = (
            SubwordTokenizer(None) if manifest.whole_words else _load_tokenizer(paths, language)
            for language in (paths.src, paths.tgt)
        )
        path = paths.case_forms_path
        case_forms = read_stored_json(path, dict[str, str]) if path.exists() else {}
        annotators = _load_annotators(paths, manifest)
        return cls(manifest, annotators, source_tokenizer, target_tokenizer, case_forms)

    def save(self, paths: DatasetPaths) -> None:
        self.manifest.save(paths.path)
        if self.annotators.has_state:
            state = json.dumps(self.annotators.export_state(), ensure_ascii=False)
            write_lines(paths.annotator_state_path, [state])
        if self.case_forms:
            forms = json.dumps(self.case_forms, ensure_ascii=False, sort_keys=True)
            write_lines(paths.case_forms_path, [forms])
        for language, tokenizer in (
            (paths.src, self.source_tokenizer),
            (paths.tgt, self.target_tokenizer),
        ):
            if tokenizer.model is not None:
                paths.get_subword_model_path(language).write_bytes(tokenizer.model)

    def annotate_line(
        self, line: str, user_factors: Mapping[str, Sequence[str]], template: str | None = None
    ) -> AnnotatedSource:
        """Segment and annotate a raw line. `user_factors` describe its space-separated words."""
        requires_pos = self.annotators.input_spec.requires_source_pos
        words = segment_line(self.annotators.src, line, user_factors, pos=requires_pos)
        return self.annotators.annotate_source(words, template)

    def tokenize_source(
        self, source: AnnotatedSource, user_factor_names: Sequence[str]
    ) -> SubwordSequence:
        """Split the words of `source` into subwords, which inherit their word's factor values."""
        words = list(map(self.tokenize_source_word, source.words))
        user_factors = {
            name: [word.tags[column] if word.tags else NO_TAG for word in source.words]
            for column, name in enumerate(user_factor_names)
        }
        factors = {
            name: [value for value, word in zip(values, words, strict=True) for _ in word]
            for name, values in (source.factors | user_factors).items()
        }
        return SubwordSequence([subword for word in words for subword in word], factors)

    def tokenize_source_word(self, word: Word) -> Sequence[str]:
        """Return the subwords of an input word, with `TARGET_PREFIX` for a target-language one."""
        if word.is_target_language:
            return [TARGET_PREFIX + item for item in self.target_tokenizer.tokenize_word(word)]
        return self.source_tokenizer.tokenize_word(word)

    def encode(self, line: str) -> str:
        """Return the space-separated subwords of target text, such as a constraint."""
        language = self.annotators.tgt
        words = language.segment_phrase(language.normalize(line))
        return " ".join(self.target_tokenizer.tokenize_words(words))

    def decode(self, subwords: str) -> str:
        """Detokenize space-separated `subwords`, and apply the target's spelling conventions."""
        if (literal_text := decode_literal_text(subwords.split())) is not None:
            return literal_text
        language = self.annotators.tgt
        text = self._transliterator.convert_to_target_script(join_subwords(subwords.split()))
        return apply_conventions(language, self.manifest.conventions, language.normalize(text))

    @cached_property
    def _transliterator(self) -> Transliterator:
        return Transliterator(self.annotators.src, self.annotators.tgt)


def _load_tokenizer(paths: DatasetPaths, language: str) -> SubwordTokenizer:
    path = require_stored_file(paths.get_subword_model_path(language))
    try:
        return SubwordTokenizer(path.read_bytes())
    except RuntimeError, UnicodeError:
        raise build_damage_error(path, "expected a SentencePiece model") from None


def _load_annotators(paths: DatasetPaths, manifest: Manifest) -> AnnotatorList:
    manifest_path, state_path = paths.path / MANIFEST_FILENAME, paths.annotator_state_path
    names = manifest.method.split(NAME_SEPARATOR)
    try:
        annotators = AnnotatorList(names, get_language(paths.src), get_language(paths.tgt))
    except InputError as error:
        raise InputError(f"{manifest_path}: {error}") from None
    if annotators.has_state:
        content = require_stored_file(state_path).read_bytes()
        try:
            annotators.load_state(content)
        except ValueError as error:
            raise build_damage_error(state_path, error) from None
    elif state_path.exists():
        reason = f"method {manifest.method} stores no state"
        raise build_mismatch_error(state_path, manifest_path, reason)
    return annotators
