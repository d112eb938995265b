"""Loading the binarized splits of a directory, with their source factors and references."""

import logging
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import count, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from fairseq.data.data_utils import load_indexed_dataset
from fairseq.data.indexed_dataset import dataset_exists

from ldnmt_fairseq.artifacts.directories import ORACLE_SUFFIX, DatasetPaths
from ldnmt_fairseq.artifacts.integrity import build_mismatch_error, require_stored_file
from ldnmt_fairseq.data.binarized import load_phrase_table, validate_dataset
from ldnmt_fairseq.data.directory import DatasetDirectory, FairseqDirectory
from ldnmt_fairseq.data.source_encoder import EncodedSource, SourceEncoder
from ldnmt_fairseq.data.vocabulary import FactorVocabulary, Vocabulary
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.protection.alignment import locate_tokens
from ldnmt_fairseq.text.factors import (
    NO_TAG,
    align_tags_to_subwords,
    detect_space_markers,
    find_word_ends,
)
from ldnmt_fairseq.utils.array_types import TokenIds
from ldnmt_fairseq.utils.text_io import read_lines, require_same_length

logger = logging.getLogger(__name__)


class Split(NamedTuple):
    sources: list[TokenIds]
    targets: list[TokenIds] | None
    references: list[str] | None = None
    """The raw text of `targets`."""
    lines: list[EncodedSource] | None = None
    """The raw text of `sources`, with its protected spans."""


class SplitLoader:
    """Reads splits, and validates them against the vocabularies of `directory`.

    Args:
        directory: Supplies the vocabularies.
        path: The directory of the splits, if fairseq's `data` argument lists several.
        dataset_impl: The value of `--dataset-impl`.
    """

    def __init__(
        self, directory: FairseqDirectory, path: Path | None = None, dataset_impl: str | None = None
    ) -> None:
        self._directory = directory
        self._paths = replace(directory.paths, path=path or directory.paths.path)
        self._dataset_impl = dataset_impl

    def list_shards(self, split: str) -> list[str]:
        """Return `split` and its numbered shards, by fairseq's convention: `train`, `train1`."""
        shards = (f"{split}{index}" for index in count(1))
        return [split, *takewhile(self._find_direction, shards)]

    def load_token_ids(self, split: str) -> tuple[list[TokenIds], list[TokenIds] | None]:
        """Return the `[length]` sources of `split` without factors, and its targets if any."""
        sources = self._load_source_ids(split)
        return sources, self._load_targets(split, sources)

    def load_stored_sources(self, split: str) -> list[TokenIds]:
        """Return the sources of `split` with their factors. No span in them is protected."""
        sources = self._load_source_ids(split)
        factors = {
            name: self._load_factor(split, name, sources)
            for name in self._directory.factor_vocabularies
        }
        return [
            self._directory.build_source(source, {name: factors[name][index] for name in factors})
            for index, source in enumerate(sources)
        ]

    def load_training_split(self, split: str) -> Split:
        """Return `split` as it is stored."""
        sources = self.load_stored_sources(split)
        return Split(sources, self._load_targets(split, sources))

    def load_inference_split(
        self, split: str, encoder: SourceEncoder | None = None, template_path: Path | None = None
    ) -> Split:
        """Return `split` with its references. The sources are the stored ones without `encoder`."""
        lines = self.encode_raw_sources(split, encoder, template_path) if encoder else None
        sources = [line.token_ids for line in lines] if lines else self.load_stored_sources(split)
        targets = self._load_targets(split, sources)
        return Split(sources, targets, self._load_references(split, sources), lines)

    def encode_raw_sources(
        self, split: str, encoder: SourceEncoder, template_path: Path | None = None
    ) -> list[EncodedSource]:
        """Encode the raw text of `split` as a translator does, with its protected spans.

        An oracle split, and a split without raw text, keep their stored sources.

        Args:
            split: A split of the directory.
            encoder: May have a glossary or an extended memory.
            template_path: A file with a template for each line.
        """
        self._require_direction(split)
        is_oracle, factor_names = split.endswith(ORACLE_SUFFIX), self._directory.user_factor_names
        has_user_resources = encoder.has_user_resources or template_path
        if has_user_resources and (factor_names or is_oracle):
            raise InputError(
                f"--glossary, --memory and --templates do not apply to split {split}, whose tags "
                "cannot be computed from its raw text; use `ldnmt translate`"
            )
        raw_path = self._paths.get_raw_source_path(split)
        if not has_user_resources and (is_oracle or not raw_path.exists()):
            return list(map(EncodedSource, self.load_stored_sources(split)))
        stored_ids = self._load_source_ids(split)
        lines = self._read_parallel_lines(raw_path, split, stored_ids)
        templates = read_lines(template_path) if template_path else [None] * len(lines)
        require_same_length(raw_path, lines, template_path, templates)
        factors = {name: self._load_factor(split, name, stored_ids) for name in factor_names}
        sources = []
        for index, (line, template) in enumerate(zip(lines, templates, strict=True)):
            factor_lines = {
                name: self._collapse_tags(tags[index], stored_ids[index], line)
                for name, tags in factors.items()
            }
            location = f"{raw_path}, line {index + 1}"
            sources.append(encoder.encode_line(line, factor_lines, location, template))
        encoder.warn_of_unmatched_glossary()
        return sources

    def load_phrase_table(self, split: str) -> TokenIds:
        """Return the aligned phrases of `split`, as `binarized.load_phrase_table` describes."""
        paths = self._paths
        if not (path := paths.get_phrase_table_path(split)).exists():
            raise InputError(f"{path} is missing; --phrase-exchange needs data from --system best")
        prefixes = (paths.get_binary_prefix(split, language) for language in (paths.src, paths.tgt))
        return load_phrase_table(path, *prefixes)

    def _find_direction(self, split: str) -> DatasetPaths | None:
        """Like fairseq, accept files that are named for either order of the languages."""
        paths = self._paths
        for direction in (paths, DatasetPaths(paths.path, paths.tgt, paths.src)):
            prefix = direction.get_binary_prefix(split, paths.src)
            validate_dataset(prefix)
            if dataset_exists(prefix, self._dataset_impl):
                return direction
        return None

    def _require_direction(self, split: str) -> DatasetPaths:
        paths = self._paths
        if (direction := self._find_direction(split)) is None:
            raise InputError(f"{paths.path} has no {paths.src}-{paths.tgt} split named {split!r}")
        return direction

    def _load_source_ids(self, split: str) -> list[TokenIds]:
        language = self._paths.src
        prefix = self._require_direction(split).get_binary_prefix(split, language)
        return self._load_sentences(prefix, language, self._directory.source_vocabulary)

    def _load_targets(self, split: str, sources: Sequence[TokenIds]) -> list[TokenIds] | None:
        direction, src, tgt = self._require_direction(split), self._paths.src, self._paths.tgt
        prefix = direction.get_binary_prefix(split, tgt)
        validate_dataset(prefix)
        if not dataset_exists(prefix, self._dataset_impl):
            return None
        targets = self._load_sentences(prefix, tgt, self._directory.target_vocabulary)
        require_same_length(direction.get_binary_prefix(split, src), sources, prefix, targets)
        return targets

    def _load_sentences(self, prefix: str, language: str, vocabulary: Vocabulary) -> list[TokenIds]:
        dataset = load_indexed_dataset(prefix, vocabulary, self._dataset_impl)
        if dataset.supports_prefetch:
            dataset.prefetch(range(len(dataset)))
        sentences = [dataset[index].long().numpy() for index in range(len(dataset))]
        if (max_id := np.concatenate(sentences).max()) >= len(vocabulary):
            reason = f"token id {max_id} is out of range for {len(vocabulary)} symbols"
            dictionary_path = self._paths.get_dictionary_path(language)
            raise build_mismatch_error(Path(f"{prefix}.bin"), dictionary_path, reason)
        return sentences

    def _load_factor(self, split: str, name: str, sources: Sequence[TokenIds]) -> list[list[str]]:
        """Return the tag of each subword of each source."""
        directory, path = self._directory, self._paths.get_factor_path(split, name)
        lines = self._read_parallel_lines(path, split, sources)
        symbols = directory.source_vocabulary.symbols
        has_space_markers = detect_space_markers(symbols)
        tags, ambiguous_count = [], 0
        for line_number, (source, line) in enumerate(zip(sources, lines, strict=True), 1):
            subwords = [symbols[token_id] for token_id in source[:-1].tolist()]
            aligned_tags = align_tags_to_subwords(
                line, subwords, f"{path}, line {line_number}", has_space_markers=has_space_markers
            )
            ambiguous_count += aligned_tags.count(None)
            tags.append([tag or NO_TAG for tag in aligned_tags])
        if ambiguous_count:
            logger.warning(
                "%s: %d subwords get no tag, because <unk> hides the boundaries of their words; "
                "write one tag for each subword to avoid this",
                path,
                ambiguous_count,
            )
        # `ldnmt prepare` derives each factor vocabulary from exactly this file.
        is_prepared = isinstance(directory, DatasetDirectory)
        if is_prepared and path == directory.paths.get_factor_path("train", name):
            vocabulary = FactorVocabulary(tag for sentence_tags in tags for tag in sentence_tags)
            if vocabulary != directory.factor_vocabularies[name]:
                vocabulary_path = self._paths.get_factor_vocabulary_path(name)
                raise build_mismatch_error(vocabulary_path, path, "their tags differ")
        return tags

    def _collapse_tags(self, tags: Sequence[str], token_ids: TokenIds, line: str) -> str:
        """Return the tag line for the words of `line`, given the tags of its stored subwords."""
        symbols = self._directory.source_vocabulary.symbols
        spans = locate_tokens([symbols[token_id] for token_id in token_ids[:-1]], line)
        word_ends = find_word_ends(line)
        word_tags = [NO_TAG] * len(word_ends)
        for span, tag in zip(spans, tags, strict=True):
            if tag != NO_TAG:
                word_tags[bisect_right(word_ends, span.start)] = tag
        return " ".join(word_tags)

    def _load_references(self, split: str, sources: Sequence[TokenIds]) -> list[str] | None:
        path = self._paths.get_reference_path(split)
        return self._read_parallel_lines(path, split, sources) if path.exists() else None

    def _read_parallel_lines(
        self, path: Path, split: str, sources: Sequence[TokenIds]
    ) -> list[str]:
        lines = read_lines(require_stored_file(path))
        source_prefix = self._paths.get_binary_prefix(split, self._paths.src)
        require_same_length(source_prefix, sources, path, lines)
        return lines


def concatenate_splits(shards: Sequence[Split]) -> Split:
    """Concatenate `shards` in order. The result has targets or references only if all do."""
    return Split(
        [source for shard in shards for source in shard.sources],
        _concatenate_optional([shard.targets for shard in shards]),
        _concatenate_optional([shard.references for shard in shards]),
        _concatenate_optional([shard.lines for shard in shards]),
    )


def _concatenate_optional[Item](lists: Sequence[list[Item] | None]) -> list[Item] | None:
    present = [items for items in lists if items is not None]
    return [item for items in present for item in items] if len(present) == len(lists) else None
