"""The French part-of-speech tagger and chunker: two conditional random fields (CRFs)."""

import json
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import pycrfsuite
from platformdirs import user_data_path

from ldnmt_fairseq.chunks.chunker import Phrase, decode_bio_labels
from ldnmt_fairseq.chunks.crf_features import (
    SentenceFeatures,
    extract_chunk_features,
    extract_pos_features,
)
from ldnmt_fairseq.chunks.tokenizer import Token
from ldnmt_fairseq.chunks.treebank import LabeledSentence
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.utils.digests import compute_file_digest
from ldnmt_fairseq.utils.overwriting import OutputDirectory
from ldnmt_fairseq.utils.text_io import write_lines

_FORMAT_VERSION = 1
_MANIFEST_FILENAME = "chunker.json"
_POS_MODEL_FILENAME = "tags.crfsuite"
_CHUNK_MODEL_FILENAME = "chunks.crfsuite"
_TRAINING_PARAMETERS = {"c1": 0.05, "c2": 0.05, "max_iterations": 60}


def get_default_chunker_directory() -> Path:
    """Return `$LDNMT_CHUNKER`, or else a directory in the platform's user data directory."""
    return Path(os.environ.get("LDNMT_CHUNKER") or user_data_path("ldnmt") / "french-chunker")


def contains_chunker(directory: Path) -> bool:
    return (directory / _MANIFEST_FILENAME).exists()


class CrfChunker:
    """Loads the models that `train_chunker` wrote to `directory`."""

    name = "crf"

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        try:
            manifest = json.loads((directory / _MANIFEST_FILENAME).read_bytes())
            # CRFsuite does not validate model files, and crashes on a corrupt one.
            is_valid = manifest == _build_manifest(directory)
        except OSError, ValueError:
            is_valid = False
        if not is_valid:
            raise InputError(
                f"{directory} contains no valid chunker of format {_FORMAT_VERSION}; "
                "train one with `ldnmt chunker`"
            )
        self.identity = manifest
        self._pos_tagger, self._chunk_tagger = pycrfsuite.Tagger(), pycrfsuite.Tagger()
        self._pos_tagger.open(str(directory / _POS_MODEL_FILENAME))
        self._chunk_tagger.open(str(directory / _CHUNK_MODEL_FILENAME))

    def __reduce__(self) -> tuple[type[CrfChunker], tuple[Path]]:
        # A CRFsuite tagger cannot be pickled, so each worker process reopens the models.
        return CrfChunker, (self._directory,)

    def label_words(self, words: list[str]) -> LabeledSentence:
        """Predict the POS tags of `words`, and then their BIO chunk labels."""
        pos_tags = self._pos_tagger.tag(extract_pos_features(words))
        chunk_labels = self._chunk_tagger.tag(extract_chunk_features(words, pos_tags))
        return LabeledSentence(words, pos_tags, chunk_labels)

    def find_phrases(self, tokens: Sequence[Token]) -> list[Phrase]:
        return decode_bio_labels(self.label_words([token.text for token in tokens]).chunk_labels)


def train_chunker(sentences: Sequence[LabeledSentence], directory: Path) -> CrfChunker:
    """Train both models and write them to `directory`, preserving its unrelated files."""
    with OutputDirectory(directory, _MANIFEST_FILENAME).write() as staging_directory:
        _train_crf(
            ((extract_pos_features(words), tags) for words, tags, _ in sentences),
            staging_directory / _POS_MODEL_FILENAME,
        )
        _train_crf(
            ((extract_chunk_features(words, tags), labels) for words, tags, labels in sentences),
            staging_directory / _CHUNK_MODEL_FILENAME,
        )
        manifest = _build_manifest(staging_directory)
        write_lines(staging_directory / _MANIFEST_FILENAME, [json.dumps(manifest, indent=2)])
    return CrfChunker(directory)


def evaluate_chunker(chunker: CrfChunker, sentences: Sequence[LabeledSentence]) -> dict[str, float]:
    """Return the POS accuracy (`tags`) and the labeled span F1 (`chunk_f1`), in percent."""
    word_count = correct_tag_count = correct_count = predicted_count = gold_count = 0
    for gold in sentences:
        predicted = chunker.label_words(gold.words)
        word_count += len(gold.words)
        correct_tag_count += sum(map(str.__eq__, predicted.pos_tags, gold.pos_tags, strict=True))
        predicted_phrases = set(decode_bio_labels(predicted.chunk_labels))
        gold_phrases = set(decode_bio_labels(gold.chunk_labels))
        correct_count += len(predicted_phrases & gold_phrases)
        predicted_count += len(predicted_phrases)
        gold_count += len(gold_phrases)
    return {
        "tags": 100 * correct_tag_count / word_count,
        "chunk_f1": 200 * correct_count / max(predicted_count + gold_count, 1),
    }


def _train_crf(examples: Iterable[tuple[SentenceFeatures, list[str]]], model_path: Path) -> None:
    trainer = pycrfsuite.Trainer(params=_TRAINING_PARAMETERS, verbose=False)
    for features, labels in examples:
        trainer.append(features, labels)
    trainer.train(str(model_path))


def _build_manifest(directory: Path) -> dict[str, object]:
    digests = {
        filename: compute_file_digest(directory / filename)
        for filename in (_POS_MODEL_FILENAME, _CHUNK_MODEL_FILENAME)
    }
    return {"format": _FORMAT_VERSION, **digests}
