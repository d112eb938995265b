"""The exception for invalid input, and how fairseq's commands report it."""

import difflib
import errno
import sys
from collections.abc import Collection
from types import TracebackType

_DIVERGENCE_MESSAGE = (
    "training diverged: the loss is NaN or infinite. "
    "The earlier checkpoints are kept; train with a lower --lr"
)


class InputError(ValueError):
    """A file or an option is invalid. Commands print the message without a traceback."""


def format_suggestion(name: str, choices: Collection[str]) -> str:
    """Return a sentence that names the choice most similar to `name`, or "" if none is similar."""
    matches = difflib.get_close_matches(name, choices, n=1)
    return f" Did you mean {matches[0]!r}?" if matches else ""


def require_choice(parameter: str, value: str, choices: Collection[str]) -> None:
    """Raise `InputError` with a suggestion if `value` is not in `choices`."""
    if value not in choices:
        suggestion = format_suggestion(value, choices)
        raise InputError(
            f"unknown {parameter} {value!r}.{suggestion} Choices: {', '.join(sorted(choices))}"
        )


def install_exception_hook() -> None:
    """Report an uncaught `InputError`, a full disk or a NaN loss in one line."""
    previous_hook = sys.excepthook

    def report_exception(
        error_type: type[BaseException], error: BaseException, traceback: TracebackType | None
    ) -> None:
        # fairseq's trainer wraps errors from loading weights, and its NaN detector raises its own
        # error on our encoder's output. In both cases the original error is the context.
        if message := _describe_error(error) or _describe_error(error.__context__):
            print(f"error: {message}", file=sys.stderr)
        else:
            previous_hook(error_type, error, traceback)

    sys.excepthook = report_exception


def _describe_error(error: BaseException | None) -> str | None:
    """Return the message of an expected error, or None for one that needs a traceback."""
    if isinstance(error, FloatingPointError) and "between workers" not in str(error):
        return _DIVERGENCE_MESSAGE
    is_disk_full = isinstance(error, OSError) and error.errno == errno.ENOSPC
    return str(error) if is_disk_full or isinstance(error, InputError) else None
