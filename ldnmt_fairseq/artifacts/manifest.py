"""`ldnmt.json`, which describes a data directory or a model directory."""

import json
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct, field

from ldnmt_fairseq.artifacts.integrity import build_damage_error, read_stored_json
from ldnmt_fairseq.errors import InputError, require_choice
from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.text.numbers.formatting import NumberFormat
from ldnmt_fairseq.utils.text_io import write_lines

FORMAT_VERSION = 1
MANIFEST_FILENAME = "ldnmt.json"

_LanguageCode = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9_]+\Z")]


class _Header(Struct):
    """The part of a manifest that is the same in every format version."""

    version: int = field(name="format")


class Manifest(
    Struct,
    frozen=True,
    forbid_unknown_fields=True,
    omit_defaults=True,
    tag_field="format",
    tag=FORMAT_VERSION,
):
    """Every `name=` is a stored key and must not change."""

    src: _LanguageCode = field(name="src")
    tgt: _LanguageCode = field(name="tgt")
    system: str = field(name="system")
    preset: str = field(name="preset")
    method: str = field(name="method")
    """The names of the annotators, joined by `+`."""
    whole_words: bool = field(name="whole_words")
    conventions: list[str] = field(name="conventions")
    """The orthographic conventions of the training targets, which are applied to the output."""
    longest_source: Annotated[int, Meta(ge=1)] = field(name="longest_source")
    """A source with more subwords is split before translation."""
    length_ratio: Annotated[float, Meta(gt=0)] = field(name="length_ratio")
    """Target subwords per source subword in the training set."""
    fingerprint: str = field(name="fingerprint")
    """A digest of the corpus and the options that the data was prepared from."""
    abbreviations: list[str] = field(name="abbreviations", default_factory=list)
    """The words of the training sources whose period does not end a sentence."""
    number_format: NumberFormat | None = field(name="number_format", default=None)
    """How the training targets write amounts. None, as in 0.6.0, means the language's default."""

    @classmethod
    def load(cls, directory: Path) -> Manifest:
        """Read and validate the manifest in `directory`."""
        path = directory / MANIFEST_FILENAME
        if (version := read_stored_json(path, _Header).version) != FORMAT_VERSION:
            raise InputError(
                f"{path} has format {version}; this release reads format {FORMAT_VERSION}"
            )
        manifest = read_stored_json(path, cls)
        try:
            for name in manifest.conventions:
                require_choice("convention", name, get_language(manifest.tgt).conventions)
        except InputError as error:
            raise build_damage_error(path, error) from None
        return manifest

    def save(self, directory: Path) -> None:
        text = json.dumps(msgspec.to_builtins(self), indent=2, ensure_ascii=False)
        write_lines(directory / MANIFEST_FILENAME, [text])
