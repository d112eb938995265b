"""The input lines of `fairseq-interactive`: `text`, or `text ||| tags` for each user factor."""

from collections.abc import Callable, Sequence
from pathlib import Path

from torch import Tensor

from ldnmt_fairseq.data.source_encoder import EncodedSource, PretokenizedEncoder, SourceEncoder
from ldnmt_fairseq.data.source_tensor import append_line_index, get_line_index
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.generation.batching import unpad_sources
from ldnmt_fairseq.utils.array_types import TokenIds
from ldnmt_fairseq.utils.text_io import read_lines

FACTOR_SEPARATOR = "|||"


class InteractiveInput:
    """Encodes the successive buffers of one input, and numbers their lines.

    Args:
        encoder: Encodes each line.
        factor_names: The factors that follow the text on each line, in this order.
        template_path: A file with a template for each line of the input.
    """

    def __init__(
        self, encoder: SourceEncoder, factor_names: Sequence[str], template_path: Path | None = None
    ) -> None:
        self._encoder = encoder
        self._factor_names = factor_names
        self._template_path = template_path
        self._templates = read_lines(template_path) if template_path else None
        self._line_count = 0
        self._buffer: list[EncodedSource] = []

    def encode_lines(self, lines: Sequence[str], encode_fn: Callable[[str], str]) -> list[TokenIds]:
        """Encode the next buffer. `encode_fn` applies `--tokenizer` and `--bpe` to the text."""
        self._buffer = []
        for line in lines:
            self._line_count += 1
            location = f"input line {self._line_count}"
            text, factor_lines = parse_input_line(line, self._factor_names, location)
            template = self._get_template(location)
            if isinstance(self._encoder, PretokenizedEncoder):
                text = encode_fn(text)
            self._buffer.append(self._encoder.encode_line(text, factor_lines, location, template))
        self._encoder.warn_of_unmatched_glossary()
        return [
            append_line_index(source.token_ids, index) if source.protected else source.token_ids
            for index, source in enumerate(self._buffer)
        ]

    def find_lines(self, src_tokens: Tensor) -> list[EncodedSource]:
        """Return the raw lines of a batch from the current buffer, or none for another batch."""
        indices = map(get_line_index, unpad_sources(src_tokens))
        return [self._buffer[index] for index in indices if index is not None]

    def _get_template(self, location: str) -> str | None:
        if self._templates is None:
            return None
        if self._line_count > (template_count := len(self._templates)):
            raise InputError(
                f"{location} has no template: {self._template_path} has {template_count} lines"
            )
        return self._templates[self._line_count - 1]


def parse_input_line(line: str, names: Sequence[str], location: str) -> tuple[str, dict[str, str]]:
    """Return the text of `line`, and its tags for each of the factors `names`."""
    text, *factor_lines = line.rsplit(FACTOR_SEPARATOR, len(names))
    if len(factor_lines) == len(names):
        return text, dict(zip(names, factor_lines, strict=True))
    if text:
        line_format = f" {FACTOR_SEPARATOR} ".join(["words", *names])
        raise InputError(f"{location}: this model reads tags; write: {line_format}")
    return text, dict.fromkeys(names, "")
