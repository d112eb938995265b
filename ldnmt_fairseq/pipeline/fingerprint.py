"""The digest by which `ldnmt prepare` recognizes the inputs of an existing run.

The string keys and the layout of the values are part of the stored format. Changing either makes
every existing run appear to have been prepared from other data.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ldnmt_fairseq.annotators.base import AnnotatorOptions
from ldnmt_fairseq.annotators.registry import ANNOTATORS
from ldnmt_fairseq.annotators.template import BLOCKS
from ldnmt_fairseq.artifacts.directories import MODEL_FILENAME
from ldnmt_fairseq.augmentation.base import AUGMENTATIONS
from ldnmt_fairseq.corpus.parallel_corpus import SentencePair
from ldnmt_fairseq.pipeline.preparation_config import PreparationConfig
from ldnmt_fairseq.pipeline.system_config import PLUGIN_DIRECTORY, System
from ldnmt_fairseq.utils.digests import compute_digest, compute_file_digest


def compute_fingerprint(
    config: PreparationConfig, splits: Mapping[str, Sequence[SentencePair]]
) -> str:
    """Hash contents rather than paths: a corpus may move, and a baseline may be retrained."""
    aligner, back_translation = config.chunk_aligner, config.back_translation
    options = {
        "src": config.src,
        "tgt": config.tgt,
        "system": _describe_system(config.system),
        "preset": config.preset,
        "src_vocab_size": config.src_vocab_size,
        "tgt_vocab_size": config.tgt_vocab_size,
        "options": _list_annotator_options(config.options),
        "lexicons": list(config.lexicons.values()),
        "baseline": config.baseline_path and _compute_model_digest(config.baseline_path),
        "segments": aligner and [aligner.chunker.identity, sorted(aligner.user_function_words)],
        "back_translation": back_translation
        and [_compute_model_digest(back_translation.model_path), back_translation.lines],
    }
    corpus = {
        name: [{"source": pair.source, "target": pair.target, "tags": pair.tags} for pair in pairs]
        for name, pairs in splits.items()
    }
    # Unset options are omitted, so that adding an option invalidates no stored run.
    return compute_digest([{key: value for key, value in options.items() if value}, corpus])


def _list_annotator_options(options: AnnotatorOptions) -> list[object]:
    """Omit default values, and `--oracle`, which only adds splits."""
    values = {
        "lexicon": options.lexicon,
        "no_verify": options.no_verify,
        "blocks": None if options.blocks == BLOCKS[0] else options.blocks,
        "threshold": options.threshold,
    }
    return [key if value is True else [key, value] for key, value in values.items() if value]


def _describe_system(system: System) -> object:
    """Identify a custom system by its content and by the code of the plugins that it uses."""
    if not system.is_custom:
        return system.name
    package_path = PLUGIN_DIRECTORY.resolve()
    source_files = [
        *map(ANNOTATORS.get_source_file, system.annotators),
        *map(AUGMENTATIONS.get_source_file, system.augmentations),
    ]
    plugin_files = (path for path in source_files if not path.is_relative_to(package_path))
    return [
        system.to_dict(),
        [compute_file_digest(path) for path in plugin_files if path.is_file()],
    ]


def _compute_model_digest(model_directory: Path) -> str:
    return compute_file_digest(model_directory / MODEL_FILENAME)
