"""Low-resource translation for fairseq.

Importing the package loads neither torch nor fairseq, so that text commands start quickly.
`--user-dir` imports `tasks` and `models`, which register everything with fairseq.
"""

import logging
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ldnmt_fairseq.errors import InputError

if TYPE_CHECKING:
    from ldnmt_fairseq.modifiers.tagging import recognition_rates, tag_pairs
    from ldnmt_fairseq.translator import Translator

__all__ = ["InputError", "Translator", "recognition_rates", "tag_pairs"]

_MODULES_BY_EXPORT = {
    "Translator": "translator",
    "recognition_rates": "modifiers.tagging",
    "tag_pairs": "modifiers.tagging",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES_BY_EXPORT:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    # Importing fairseq configures the root logger at level DEBUG, unless it has a handler.
    root_logger, null_handler = logging.getLogger(), logging.NullHandler()
    root_logger.addHandler(null_handler)
    try:
        return getattr(import_module(f"{__name__}.{_MODULES_BY_EXPORT[name]}"), name)
    finally:
        root_logger.removeHandler(null_handler)
