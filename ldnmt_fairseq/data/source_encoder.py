"""Encoding an input line as a source tensor, for raw text and for pretokenized text."""

import logging
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from torch import Tensor

from ldnmt_fairseq.annotators.annotated_source import AnnotatedSource, SourceAnnotation
from ldnmt_fairseq.corpus.parallel_corpus import read_corpus
from ldnmt_fairseq.data.directory import DatasetDirectory, FairseqDirectory
from ldnmt_fairseq.data.line_protection import build_protector, has_only_names
from ldnmt_fairseq.data.source_tensor import concatenate_sources, decode_factor_ids, get_token_ids
from ldnmt_fairseq.data.vocabulary import UNK
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.lexicon.lexicon import LexiconEntry
from ldnmt_fairseq.protection.protector import SpanProtector
from ldnmt_fairseq.protection.spans import ProtectedLine
from ldnmt_fairseq.text.factors import expand_tags_to_subwords, find_word_ends, parse_tag_line
from ldnmt_fairseq.utils.array_types import TokenIds
from ldnmt_fairseq.utils.text_io import validate_line

logger = logging.getLogger(__name__)


class EncodedSource(NamedTuple):
    token_ids: TokenIds
    """All of the line, in the layout that `source_tensor` describes."""
    annotations: Sequence[SourceAnnotation] = ()
    """The templates, terms or word pairs that `token_ids` contains."""
    protected: ProtectedLine | None = None
    """None for tokens without raw text, which the model translates as they are."""
    segment_ids: Sequence[TokenIds | None] = ()
    """The model's input for each segment of `protected`, or None if the segment is copied."""

    def list_model_inputs(self) -> list[TokenIds]:
        """Return the sources that the generator has to translate, in order."""
        if self.protected is None:
            return [self.token_ids]
        return [token_ids for token_ids in self.segment_ids if token_ids is not None]


class SourceEncoder(ABC):
    """The source side of inference.

    Attributes:
        has_user_resources: Whether a glossary or a memory was added after preparation, so that
            the stored splits are out of date.
    """

    has_user_resources = False

    @abstractmethod
    def encode_line(
        self, line: str, factor_lines: Mapping[str, str], location: str, template: str | None = None
    ) -> EncodedSource:
        """Encode one sentence.

        Args:
            line: The source text.
            factor_lines: For each of the directory's `user_factor_names`, a tag for each word.
            location: The file and line, for error messages.
            template: A target sentence that replaces the retrieved template.
        """

    def find_term_token_ids(self, sources: Tensor) -> list[list[list[int]]]:
        """Return the target token ids of each required term, for each row of `sources`.

        The result is empty if no source can contain such terms.
        """
        return []

    def warn_of_unmatched_glossary(self) -> None:  # noqa: B027 (only raw text has a glossary)
        """Log one warning if the glossary has matched none of the lines encoded so far."""


class PretokenizedEncoder(SourceEncoder):
    """Encodes space-separated tokens, as `fairseq-preprocess` does."""

    def __init__(self, directory: FairseqDirectory) -> None:
        self._directory = directory

    def encode_line(
        self, line: str, factor_lines: Mapping[str, str], location: str, template: str | None = None
    ) -> EncodedSource:
        validate_line(line, location)
        subwords = line.split()
        factors = {
            name: expand_tags_to_subwords(factor_line, subwords, location)
            for name, factor_line in factor_lines.items()
        }
        token_ids = self._directory.source_vocabulary.encode_subwords(subwords)
        return EncodedSource(self._directory.build_source(token_ids, factors))


class RawTextEncoder(SourceEncoder):
    """Protects the spans of raw text, then segments, annotates and tokenizes it as in training."""

    def __init__(self, directory: DatasetDirectory) -> None:
        self._directory = directory
        self.text_processor = directory.text_processor
        self._has_glossary = self._is_glossary_unmatched = False

    def encode_line(
        self, line: str, factor_lines: Mapping[str, str], location: str, template: str | None = None
    ) -> EncodedSource:
        validate_line(line, location)
        validate_line(template or "", f"the template of {location}")
        user_factors = {
            name: parse_tag_line(factor_lines[name], len(line.split()), location)
            for name in self._directory.user_factor_names
        }
        word_ends = find_word_ends(line) if user_factors else []
        protected = self._protector.protect_line(line)
        all_ids: list[TokenIds] = []
        segment_ids: list[TokenIds | None] = []
        annotations: list[SourceAnnotation] = []
        for segment in protected.segments:
            segment_factors = {
                name: [tags[bisect_right(word_ends, offset)] for offset in segment.source_offsets]
                for name, tags in user_factors.items()
            }
            source = self.text_processor.annotate_line(segment.text, segment_factors, template)
            self._is_glossary_unmatched &= not source.glossary_match_count
            all_ids.append(self.encode_annotated(source))
            is_copied = not segment.is_translatable or has_only_names(
                self._directory, segment, source
            )
            segment_ids.append(None if is_copied else all_ids[-1])
            annotations += source.hints
        if not all_ids:
            no_factors: dict[str, list[str]] = {name: [] for name in user_factors}
            source = self.text_processor.annotate_line("", no_factors, template)
            all_ids.append(self.encode_annotated(source))
        return EncodedSource(concatenate_sources(all_ids), annotations, protected, segment_ids)

    @cached_property
    def _protector(self) -> SpanProtector:
        return build_protector(self._directory)

    def encode_annotated(self, source: AnnotatedSource) -> TokenIds:
        """Encode a sentence that is already segmented and annotated."""
        directory = self._directory
        subwords, factors = self.text_processor.tokenize_source(source, directory.user_factor_names)
        token_ids = directory.source_vocabulary.encode_subwords(subwords)
        return directory.build_source(token_ids, factors)

    def use_glossary(self, entries: Sequence[LexiconEntry]) -> None:
        """Require the translations in `entries` in all following lines."""
        self.text_processor.annotators.set_glossary(entries)
        self._has_glossary = self._is_glossary_unmatched = bool(entries)
        self.has_user_resources = True

    def use_memory(self, pairs: Sequence[tuple[str, str]]) -> None:
        """Also retrieve templates from `pairs` of source and target text."""
        self.text_processor.annotators.set_memory(pairs)
        self.has_user_resources = True

    def load_memory(self, path: Path, encoding: str = "utf-8") -> None:
        """Call `use_memory` with the corpus at `path`."""
        paths = self._directory.paths
        pairs = read_corpus(path, paths.src, paths.tgt, encoding=encoding)
        if not any(pair.source.strip() and pair.target.strip() for pair in pairs):
            raise InputError(f"the memory {path} has no sentence with a translation")
        self.use_memory([(pair.source, pair.target) for pair in pairs])

    def warn_of_unmatched_glossary(self) -> None:
        if self._is_glossary_unmatched:
            self._is_glossary_unmatched = False
            logger.warning(
                "no term of the glossary is in the input so far; its first column must be %s",
                self._directory.paths.src,
            )

    def find_term_token_ids(self, sources: Tensor) -> list[list[list[int]]]:
        directory = self._directory
        if not (self._has_glossary or directory.has_hard_constraints):
            return []
        target_ids = get_token_ids(sources) - directory.source_vocabulary.source_symbol_count
        for name, tag in self.text_processor.annotators.input_spec.constraint_factors.items():
            column = 1 + list(directory.factor_vocabularies).index(name)
            tag_id = int(directory.factor_vocabularies[name].encode_tags([tag])[0])
            target_ids[decode_factor_ids(sources[..., column]) != tag_id] = -1
        return [
            [list(run) for is_term, run in groupby(row, lambda token_id: token_id > UNK) if is_term]
            for row in target_ids.tolist()
        ]
