"""The task's options that refer to the preparation of the data, or extend it for inference."""

from pathlib import Path

from ldnmt_fairseq.data.directory import DatasetDirectory, FairseqDirectory
from ldnmt_fairseq.data.source_encoder import PretokenizedEncoder, RawTextEncoder, SourceEncoder
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.lexicon.lexicon_io import read_lexicon
from ldnmt_fairseq.tasks.config import TaggedTranslationConfig


def validate_preparation(cfg: TaggedTranslationConfig, directory: FairseqDirectory) -> None:
    """Raise an `InputError` if `--method` or `--whole-words` contradicts the manifest."""
    if not isinstance(directory, DatasetDirectory):
        return
    manifest = directory.manifest
    if cfg.method not in (None, manifest.method) or (cfg.whole_words and not manifest.whole_words):
        raise InputError(
            f"{directory.paths.path} was prepared for system {manifest.system} and preset "
            f"{manifest.preset}; prepare it again for these settings"
        )


def build_source_encoder(
    cfg: TaggedTranslationConfig, directory: FairseqDirectory
) -> SourceEncoder:
    """Return the encoder for `directory`, with `--glossary` and `--memory` applied."""
    if not isinstance(directory, DatasetDirectory):
        if cfg.glossary or cfg.memory or cfg.templates:
            raise InputError("glossaries, memories and templates need data from `ldnmt prepare`")
        return PretokenizedEncoder(directory)
    encoder, paths = RawTextEncoder(directory), directory.paths
    if cfg.glossary:
        encoder.use_glossary(read_lexicon(Path(cfg.glossary), paths.src, paths.tgt))
    if cfg.memory:
        encoder.load_memory(Path(cfg.memory))
    return encoder
