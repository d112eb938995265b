"""The argument parser, which ignores no repeated option, and the registration of commands."""

import argparse
from collections.abc import Callable
from typing import Any

type Subparsers = argparse._SubParsersAction[argparse.ArgumentParser]

_GIVEN_OPTIONS_ATTRIBUTE = "_given_options"


class StrictArgumentParser(argparse.ArgumentParser):
    """Rejects a single-valued option that is given twice with different values.

    Subparsers and argument groups inherit the rule. A repeatable option declares `append` or
    `extend` as its action.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        for action_name in (None, "store"):
            self.register("action", action_name, _StoreOnceAction)


def add_command_parser(
    subparsers: Subparsers, name: str, handler: Callable[[argparse.Namespace], None], example: str
) -> argparse.ArgumentParser:
    """Add the command `name`, whose help text is the docstring of `handler` and an `example`."""
    parser = subparsers.add_parser(
        name,
        help=handler.__doc__,
        description=handler.__doc__,
        epilog=f"example:\n  ldnmt {name} {example}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.set_defaults(handler=handler)
    return parser


def is_option_given(args: argparse.Namespace, name: str) -> bool:
    """Return whether the single-valued option `name` was given, even with its default value."""
    return name in getattr(args, _GIVEN_OPTIONS_ATTRIBUTE, ())


class _StoreOnceAction(argparse.Action):
    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: Any,
        option_string: str | None = None,
    ) -> None:
        previous = getattr(namespace, self.dest, None)
        if is_option_given(namespace, self.dest) and previous != values:
            raise argparse.ArgumentError(self, f"takes one value, got both {previous} and {values}")
        vars(namespace).setdefault(_GIVEN_OPTIONS_ATTRIBUTE, set()).add(self.dest)
        setattr(namespace, self.dest, values)
