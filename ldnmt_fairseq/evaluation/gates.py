"""The `.gates` files of dual-encoder systems, which have one JSON object per translation."""

from functools import partial
from pathlib import Path
from typing import Annotated

import msgspec

from ldnmt_fairseq.utils.text_io import read_json_lines


class TokenGates(msgspec.Struct, frozen=True):
    """The keys of a record that the report displays. Other keys are ignored."""

    tokens: list[str] = msgspec.field(name="tokens")
    gates: list[Annotated[float, msgspec.Meta(ge=0, le=1)]] = msgspec.field(name="gates")
    """Per token, the weight of the source. The auxiliary sequence has the remaining weight."""

    def __post_init__(self) -> None:
        if len(self.gates) != len(self.tokens):
            raise ValueError(f"expected {len(self.tokens)} gates, got {len(self.gates)}")


def read_gates(path: Path) -> list[TokenGates]:
    """Read a `.gates` file. An invalid record raises an `InputError` with its line number."""
    return read_json_lines(path, partial(msgspec.convert, type=TokenGates))
