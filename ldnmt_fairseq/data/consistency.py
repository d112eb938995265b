"""Checks that the files of a data directory or model directory come from the same run.

Format 1 stores no digests of these files, so the checks rely on their redundant content.
"""

import re
from collections.abc import Collection, Mapping

from ldnmt_fairseq.artifacts.checkpoint import read_checkpoint
from ldnmt_fairseq.artifacts.directories import MODEL_FILENAME, DatasetPaths
from ldnmt_fairseq.artifacts.integrity import build_mismatch_error, require_stored_file
from ldnmt_fairseq.artifacts.manifest import MANIFEST_FILENAME
from ldnmt_fairseq.data.text_processor import TextProcessor
from ldnmt_fairseq.data.vocabulary import FactorVocabulary, Vocabulary
from ldnmt_fairseq.text.subword_tokenizer import TARGET_PREFIX, SubwordTokenizer

_FACTOR_EMBEDDING_KEY = re.compile(r"encoder\.embedding\.tags\.of_(\w+)\.weight")


def validate_directory(
    paths: DatasetPaths,
    text_processor: TextProcessor,
    source: Vocabulary,
    target: Vocabulary,
    factor_names: Collection[str],
) -> None:
    """Raise an `InputError` that names the first missing or inconsistent file.

    Args:
        paths: A directory that has a manifest.
        text_processor: Its manifest, annotators and subword models.
        source: Its source dictionary.
        target: Its target dictionary.
        factor_names: The source factors for which it has any file.
    """
    _validate_subwords(paths, paths.src, text_processor.source_tokenizer, source)
    _validate_subwords(paths, paths.tgt, text_processor.target_tokenizer, target)
    _validate_target_symbols(paths, text_processor, source, target)
    # A whole-word dictionary omits the words beyond its size limit; the table does not.
    if not text_processor.manifest.whole_words:
        _validate_subword_table(paths, text_processor, source, target)
    for name in (*text_processor.annotators.input_spec.factor_names, *factor_names):
        require_stored_file(paths.get_factor_vocabulary_path(name), allow_empty=True)


def validate_factor_embeddings(
    paths: DatasetPaths, factor_vocabularies: Mapping[str, FactorVocabulary]
) -> None:
    """Check that `factor_vocabularies` match the factor embeddings in the checkpoint."""
    checkpoint_path = paths.path / MODEL_FILENAME
    row_counts = {
        match[1]: len(weight)
        for key, weight in read_checkpoint(checkpoint_path, device="meta")["model"].items()
        if (match := _FACTOR_EMBEDDING_KEY.fullmatch(key))
    }
    for name in sorted(row_counts.keys() | factor_vocabularies.keys()):
        path = require_stored_file(paths.get_factor_vocabulary_path(name), allow_empty=True)
        if (row_count := row_counts.get(name, 0)) != len(factor_vocabularies[name]):
            expected_count = len(factor_vocabularies[name])
            reason = f"expected {expected_count} embeddings for {name}, got {row_count}"
            raise build_mismatch_error(path, checkpoint_path, reason)


def _validate_subwords(
    paths: DatasetPaths, language: str, tokenizer: SubwordTokenizer, vocabulary: Vocabulary
) -> None:
    dictionary_path = paths.get_dictionary_path(language)
    model_path = paths.get_subword_model_path(language)
    expected = set(tokenizer.get_required_symbols())
    symbols = set(vocabulary.symbols[vocabulary.nspecial : vocabulary.source_symbol_count])
    if tokenizer.model is not None:
        if difference := symbols ^ expected:
            reason = f"{len(difference)} subwords, such as {min(difference)!r}, are in only one"
            raise build_mismatch_error(model_path, dictionary_path, reason)
    elif model_path.exists():
        raise build_mismatch_error(
            model_path, paths.path / MANIFEST_FILENAME, "`whole_words` is true"
        )
    elif missing := expected - symbols:
        reason = f"the required symbol {min(missing)!r} is absent"
        raise build_mismatch_error(dictionary_path, paths.path / MANIFEST_FILENAME, reason)


def _validate_target_symbols(
    paths: DatasetPaths, text_processor: TextProcessor, source: Vocabulary, target: Vocabulary
) -> None:
    source_path = paths.get_dictionary_path(paths.src)
    target_symbols = source.symbols[source.source_symbol_count :]
    if bool(target_symbols) != text_processor.annotators.input_spec.has_target_words:
        quantifier = "all" if text_processor.annotators.input_spec.has_target_words else "no"
        reason = (
            f"method {text_processor.manifest.method} expects {quantifier} target symbols in it"
        )
        raise build_mismatch_error(source_path, paths.path / MANIFEST_FILENAME, reason)
    if target_symbols and target_symbols != [TARGET_PREFIX + symbol for symbol in target.symbols]:
        reason = f"its {TARGET_PREFIX} symbols differ from the target's"
        raise build_mismatch_error(source_path, paths.get_dictionary_path(paths.tgt), reason)


def _validate_subword_table(
    paths: DatasetPaths, text_processor: TextProcessor, source: Vocabulary, target: Vocabulary
) -> None:
    tables = text_processor.annotators.subword_tables.values()
    for language, vocabulary, subwords in (
        (paths.src, source, set().union(*tables)),
        (paths.tgt, target, set().union(*(row for table in tables for row in table.values()))),
    ):
        if unknown := subwords - vocabulary.indices.keys():
            reason = f"the subword {min(unknown)!r} is not in the dictionary"
            raise build_mismatch_error(
                paths.annotator_state_path, paths.get_dictionary_path(language), reason
            )
