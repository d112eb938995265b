"""Conversion between command-line flags and option names and values."""

from collections.abc import Sequence


def format_flag(name: str) -> str:
    """Return the flag that sets the option `name`."""
    return "--" + name.replace("_", "-")


def split_flag_values(flags: Sequence[str]) -> dict[str, str]:
    """Return the value of each flag. A switch has an empty value."""
    values: dict[str, str] = {}
    name = ""
    for argument in flags:
        if argument.startswith("--"):
            name, _, values[name] = argument.partition("=")
        else:
            values[name] = argument
    return values
