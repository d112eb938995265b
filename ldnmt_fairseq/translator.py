"""The Python API for translating raw text. It changes no process-wide state."""

from argparse import Namespace
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import torch
from fairseq.dataclass.configs import GenerationConfig

from ldnmt_fairseq.annotators.annotated_source import SourceAnnotation
from ldnmt_fairseq.data.directory import ModelDirectory
from ldnmt_fairseq.data.source_encoder import EncodedSource, RawTextEncoder
from ldnmt_fairseq.errors import InputError, require_choice
from ldnmt_fairseq.generation.factory import build_generator
from ldnmt_fairseq.generation.generator import ProgressCallback
from ldnmt_fairseq.generation.line_translator import LineTranslator, Translation
from ldnmt_fairseq.generation.teacher_forcing import compute_gate_values
from ldnmt_fairseq.lexicon.lexicon_io import normalize_entries, read_lexicon
from ldnmt_fairseq.models.compatibility import is_plugin_model
from ldnmt_fairseq.models.loading import load_model
from ldnmt_fairseq.ops.precision import PRECISIONS
from ldnmt_fairseq.utils.array_types import TokenIds
from ldnmt_fairseq.utils.text_io import require_same_length

type GlossarySource = str | PathLike[str] | Mapping[str, str]
type MemorySource = str | PathLike[str] | Mapping[str, str] | Iterable[tuple[str, str]]

_GATE_DECIMALS = 3


class Explanation(NamedTuple):
    translation: str
    hints: list[SourceAnnotation]
    """The templates, terms or word pairs in the model's input."""
    tokens: list[str]
    """The subwords that the model wrote. They have a surrogate for each protected span."""
    gates: list[float] | None
    """With gated fusion, each token's weight of the source against the auxiliary sequence."""

    def to_dict(self) -> dict[str, object]:
        """Return the JSON object of `ldnmt translate --explain`."""
        record: dict[str, object] = {
            "translation": self.translation,
            "hints": [hint.to_dict() for hint in self.hints],
        }
        if self.gates is not None:
            record["tokens"] = self.tokens
            record["gates"] = [round(gate, _GATE_DECIMALS) for gate in self.gates]
        return record


class Translator:
    """A trained model, loaded once. The defaults are those of `fairseq-generate`.

    Args:
        folder: The model directory, `DIR/model` of `ldnmt train DIR`.
        beam: The beam size.
        length_penalty: Values above 1 favor longer output.
        device: A torch device. The default is the GPU if there is one.
        precision: `auto`, `bf16` or `fp32`.
        glossary: Passed to `use_glossary`.
        memory: Passed to `use_memory`.
        constrained: Whether the system `constrained` enforces its terms.

    Raises:
        InputError: A file or an argument is invalid.
    """

    def __init__(
        self,
        folder: str | PathLike[str],
        *,
        beam: int = 5,
        length_penalty: float = 1.0,
        device: str | None = None,
        precision: str = "auto",
        glossary: GlossarySource | None = None,
        memory: MemorySource | None = None,
        constrained: bool = True,
    ) -> None:
        self._directory = ModelDirectory(Path(folder))
        if beam < 1:
            raise InputError(f"beam must be at least 1, got {beam}")
        require_choice("precision", precision, PRECISIONS)
        config = GenerationConfig(beam=beam, lenpen=length_penalty)
        self._model = load_model(self._directory, precision)
        self._model.to(device or ("cuda" if torch.cuda.is_available() else "cpu"))
        self._model.prepare_for_inference_(Namespace(generation=config))
        self.source_encoder = RawTextEncoder(self._directory)
        generator = build_generator(
            [self._model],
            config,
            self._directory,
            self.source_encoder.find_term_token_ids,
            constrained=constrained,
        )
        self._line_translator = LineTranslator(generator, [self._model], self._directory)
        if glossary is not None:
            self.use_glossary(glossary)
        if memory is not None:
            self.use_memory(memory)

    def use_glossary(self, glossary: GlossarySource, encoding: str = "utf-8") -> None:
        """Replace the glossary by a mapping from terms to translations, or by a table's entries."""
        languages = self._directory.paths.src, self._directory.paths.tgt
        if not isinstance(glossary, Mapping):
            entries = read_lexicon(Path(glossary), *languages, encoding)
        elif glossary:
            entries = normalize_entries(glossary.items(), *languages, "the glossary")
        else:
            entries = []
        self.source_encoder.use_glossary(entries)

    def use_memory(self, memory: MemorySource, encoding: str = "utf-8") -> None:
        """Also retrieve templates from `memory`: sentence pairs, or the path of a corpus."""
        if isinstance(memory, str | PathLike):
            self.source_encoder.load_memory(Path(memory), encoding)
        else:
            pairs = memory.items() if isinstance(memory, Mapping) else memory
            self.source_encoder.use_memory(list(pairs))

    @property
    def streams(self) -> list[str]:
        """The names of the source factors that `tags` must supply for every sentence."""
        return list(self._directory.user_factor_names)

    def validate_factor_names(self, names: Iterable[str]) -> None:
        """Raise an `InputError` unless `names` are those in `streams`."""
        if (given_names := sorted(names)) != self.streams:
            raise InputError(
                f"this model requires {_describe_factors(self.streams)}, "
                f"got {_describe_factors(given_names)}"
            )

    def translate(
        self,
        sentences: Iterable[str],
        tags: Mapping[str, Sequence[str]] | None = None,
        *,
        templates: Sequence[str] | None = None,
        progress: ProgressCallback | None = None,
    ) -> list[str]:
        """Return one translation for each of `sentences`, in order.

        Args:
            sentences: Lines of raw text.
            tags: For each name in `streams`, a line of space-separated tags for each sentence.
            templates: One for each sentence, to replace the retrieved one. Empty means none.
            progress: Called with the number of sentences in each finished batch.
        """
        sources = self._encode_sentences(sentences, tags or {}, templates)
        return [text for text, _ in self._find_best_translations(sources, progress)]

    def explain(
        self,
        sentences: Iterable[str],
        tags: Mapping[str, Sequence[str]] | None = None,
        *,
        templates: Sequence[str] | None = None,
        progress: ProgressCallback | None = None,
    ) -> list[Explanation]:
        """Like `translate`, but also return each sentence's hints, tokens and gate values."""
        sources = self._encode_sentences(sentences, tags or {}, templates)
        return self.explain_encoded(sources, progress=progress)

    def translate_encoded(
        self, sources: Sequence[TokenIds], *, progress: ProgressCallback | None = None
    ) -> list[str]:
        """Like `translate`, for the stored token ids of a split. No span is protected."""
        translations = self._find_best_translations(list(map(EncodedSource, sources)), progress)
        return [text for text, _ in translations]

    def explain_encoded(
        self, sources: Sequence[EncodedSource], *, progress: ProgressCallback | None = None
    ) -> list[Explanation]:
        """Like `explain`, for the results of `source_encoder`."""
        translations = self._find_best_translations(sources, progress)
        hypotheses = [hypothesis for _, hypothesis in translations]
        gate_values: Sequence[list[float] | None] = [None] * len(hypotheses)
        if is_plugin_model(self._model) and self._model.decoder.has_fusion_gate:
            gate_values = compute_gate_values(self._model, hypotheses)
        symbols = self._directory.target_vocabulary.symbols
        return [
            Explanation(
                translation=text,
                hints=list(source.annotations),
                tokens=[symbols[token_id] for token_id in hypothesis.token_ids[:-1].tolist()],
                gates=gates,
            )
            for source, (text, hypothesis), gates in zip(
                sources, translations, gate_values, strict=True
            )
        ]

    def _encode_sentences(
        self,
        sentences: Iterable[str],
        tags: Mapping[str, Sequence[str]],
        templates: Sequence[str] | None,
    ) -> list[EncodedSource]:
        for name, value in (("sentences", sentences), ("templates", templates)):
            if isinstance(value, str):
                raise TypeError(f"{name} must be a list of strings, got a string; pass [text]")
        lines = list(sentences)
        self.validate_factor_names(tags)
        for name, factor_lines in tags.items():
            require_same_length("the input", lines, f"tags[{name!r}]", factor_lines)
        if templates is not None:
            require_same_length("the input", lines, "the list of templates", templates)
        sources = [
            self.source_encoder.encode_line(
                line,
                {name: factor_lines[index] for name, factor_lines in tags.items()},
                f"sentence {index + 1}",
                None if templates is None else templates[index],
            )
            for index, line in enumerate(lines)
        ]
        self.source_encoder.warn_of_unmatched_glossary()
        return sources

    def _find_best_translations(
        self, sources: Sequence[EncodedSource], progress: ProgressCallback | None
    ) -> list[Translation]:
        results = self._line_translator.translate_lines(sources, progress=progress)
        return [best for best, *_ in results]


def _describe_factors(names: list[str]) -> str:
    return f"the tags {', '.join(names)}" if names else "no tags"
