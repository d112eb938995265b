"""Annotators and augmentations by name, and the loading of plugin files.

Stored files contain only names. Code is loaded solely from the paths in `LDNMT_PLUGINS`.
"""

import os
import re
import sys
from collections.abc import Callable
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

from ldnmt_fairseq.annotators.base import SourceAnnotator
from ldnmt_fairseq.errors import InputError, format_suggestion

PLUGINS_VARIABLE = "LDNMT_PLUGINS"


class Registry[Item]:
    """Maps the names in system files and manifests to implementations."""

    def __init__(self, category: str) -> None:
        self._category = category
        self._items: dict[str, Item] = {}
        self._source_files: dict[str, str] = {}

    def add_item(self, name: str, item: Item, source_file: str) -> None:
        """Register `item`. Only the same `source_file`, imported again, may reuse a name."""
        if not re.fullmatch(r"[a-z][a-z\d_-]*", name, re.ASCII):
            raise InputError(
                f"{self._category} name must consist of a-z, 0-9, - and _, and start with a "
                f"letter, got {name!r}"
            )
        source_file = os.path.realpath(source_file)
        if (previous_file := self._source_files.setdefault(name, source_file)) != source_file:
            raise InputError(
                f"{source_file}: {self._category} {name!r} is already registered by {previous_file}"
            )
        self._items[name] = item

    def get_item(self, name: str) -> Item:
        """Return the item called `name`. The plugins are loaded if it is not yet registered."""
        if name not in self._items:
            for path in filter(None, os.environ.get(PLUGINS_VARIABLE, "").split(os.pathsep)):
                _import_plugin(Path(path).resolve())
        if name not in self._items:
            raise InputError(
                f"{self._category} {name!r} is not registered."
                f"{format_suggestion(name, self._items)} Set {PLUGINS_VARIABLE} to the Python file "
                f"that defines it, or choose from: {', '.join(sorted(self._items))}"
            )
        return self._items[name]

    def get_source_file(self, name: str) -> Path:
        """Return the path of the file that defines the item called `name`."""
        self.get_item(name)
        return Path(self._source_files[name])


ANNOTATORS = Registry[type[SourceAnnotator]]("annotator")


def register_annotator[Class: type[SourceAnnotator]](name: str) -> Callable[[Class], Class]:
    """Return a class decorator that makes an annotator available to system files as `name`."""
    # Unlike `inspect.getfile` of the class, this also works in a notebook.
    source_file = sys._getframe(1).f_code.co_filename

    def register_class(annotator_class: Class) -> Class:
        ANNOTATORS.add_item(name, annotator_class, source_file)
        annotator_class.name = name
        return annotator_class

    return register_class


@cache
def _import_plugin(path: Path) -> None:
    spec = spec_from_file_location(f"_ldnmt_plugin_{len(sys.modules)}", path)
    if spec is None or spec.loader is None or not path.is_file():
        raise InputError(f"{PLUGINS_VARIABLE} must list existing .py files, got {path}")
    sys.modules[spec.name] = module = module_from_spec(spec)
    spec.loader.exec_module(module)
