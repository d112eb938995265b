"""Declaring the fields that fairseq turns into flags, and querying their metadata."""

from dataclasses import field, fields
from typing import Any


def declare_option(
    default: Any,
    description: str,
    *,
    architectural: bool = False,
    tuning_grid: tuple[float, ...] = (),
) -> Any:
    """Declare a dataclass field that fairseq turns into a flag.

    Args:
        default: The value without the flag.
        description: The help text.
        architectural: Whether the option determines the weights or what they compute. A run that
            starts from trained weights inherits it.
        tuning_grid: The values that export compares on the dev set, unless the option was set.
            The first of equally good values is chosen.
    """
    metadata = {"help": description, "architectural": architectural, "tuning_grid": tuning_grid}
    return field(default=default, metadata=metadata)


def list_architectural_options(config_class: type[Any]) -> list[str]:
    """Return the names of the architectural fields of the dataclass `config_class`."""
    return [item.name for item in fields(config_class) if item.metadata.get("architectural")]


def get_tuning_grids(config_class: type[Any]) -> dict[str, tuple[float, ...]]:
    """Return the grid of each tunable field, in tuning order: those of a subclass come first."""
    return {
        item.name: grid
        for item in reversed(fields(config_class))
        if (grid := item.metadata.get("tuning_grid"))
    }
