"""The configuration of span protection for the model of one directory."""

from functools import partial

import regex

from ldnmt_fairseq.annotators.annotated_source import AnnotatedSource
from ldnmt_fairseq.annotators.lexical import LexicalAnnotator
from ldnmt_fairseq.data.directory import DatasetDirectory
from ldnmt_fairseq.data.vocabulary import LATIN_SUBWORD
from ldnmt_fairseq.protection.amounts import AmountConverter
from ldnmt_fairseq.protection.protector import NAME_SURROGATES, SpanProtector
from ldnmt_fairseq.protection.spans import Segment
from ldnmt_fairseq.text.orthography import apply_conventions
from ldnmt_fairseq.text.subword_tokenizer import SPACE_MARKER
from ldnmt_fairseq.text.truecasing import Truecaser

_MIN_SUBWORD_COUNT = 20
_NON_LATIN_LETTER = regex.compile(r"(?V1)[\pL--\p{Latin}]")
_CJK_PUNCTUATION, _ASCII_PUNCTUATION = "。、，：；！？（）「」『』《》", '.,,:;!?()""""""'


def build_protector(directory: DatasetDirectory) -> SpanProtector:
    """Return the protector for the raw input of the models that `directory` describes."""
    text_processor = directory.text_processor
    language = text_processor.annotators.src
    case_forms = text_processor.case_forms or _estimate_case_forms(directory)
    punctuation = dict(zip(map(ord, _CJK_PUNCTUATION), _ASCII_PUNCTUATION, strict=True))
    manifest = text_processor.manifest
    restore_orthography = partial(
        apply_conventions, text_processor.annotators.tgt, manifest.conventions
    )
    amounts = AmountConverter(
        manifest.src, manifest.tgt, manifest.number_format, restore_orthography
    )
    return SpanProtector(
        span_finders=[amounts.find_spans],
        truecase=Truecaser(case_forms, language.normalize).truecase,
        name_surrogates=[name for name in NAME_SURROGATES if _is_copyable(directory, name)],
        punctuation={} if "。" in directory.target_vocabulary else punctuation,
    )


def has_only_names(directory: DatasetDirectory, segment: Segment, source: AnnotatedSource) -> bool:
    """Return whether `segment` needs no translation, so that a model would invent a sentence."""
    if any(hint.closeness in (None, 1) for hint in source.hints):
        return False  # a glossary or a memory translates it
    if not (directory.source_vocabulary.is_latin_script or _NON_LATIN_LETTER.search(segment.text)):
        return True
    return directory.has_copyable_tokens and all(
        word.is_target_language and word.text != word.text.lower() and word.text in segment.text
        for word in source.words
        if any(map(str.isalpha, word.text))
    )


def _is_copyable(directory: DatasetDirectory, name: str) -> bool:
    """Whether the annotator marks `name` as copyable, and training taught its target subwords."""
    if not directory.has_copyable_tokens:
        return False
    text_processor, vocabulary = directory.text_processor, directory.target_vocabulary
    return all(
        word.is_target_language
        and vocabulary.count[vocabulary.index(subword)] >= _MIN_SUBWORD_COUNT
        for word in text_processor.annotate_line(name, {}).words
        for subword in text_processor.target_tokenizer.tokenize_word(word)
    )


def _estimate_case_forms(directory: DatasetDirectory) -> dict[str, str]:
    """Use the lexicon if there is one. Otherwise take each whole-word subword for lowercase."""
    if not directory.source_vocabulary.is_latin_script:
        return {}
    if annotator := directory.text_processor.annotators.find_annotator(LexicalAnnotator):
        return annotator.name_model.case_forms
    symbols = directory.source_vocabulary.symbols
    matches = (LATIN_SUBWORD.fullmatch(s) for s in symbols if s.startswith(SPACE_MARKER))
    return {match[1]: match[1] for match in matches if match and match[1].islower()}
