"""Compatibility patches that fairseq and Hydra need at import time on current Python and torch.

fairseq's commands import fairseq before they parse `--user-dir`, which is too late for `compat/`.
So `ldnmt_fairseq.start` (before Python 3.15, `ldnmt_fairseq.pth`) installs an import hook at
interpreter startup. The hook has no effect until fairseq or Hydra is imported.
"""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType, NoneType, UnionType


def _patch_optional_type_detection(utils: ModuleType) -> None:
    """fairseq detects `Optional` by the type's repr, which Python 3.14 changed to `int | None`."""
    original_function = utils.interpret_dc_type

    def interpret_dc_type(field_type: object) -> object:
        if isinstance(field_type, UnionType) and NoneType in field_type.__args__:
            return field_type.__args__[0]
        return original_function(field_type)

    vars(utils)["interpret_dc_type"] = interpret_dc_type


def _patch_help_validation(utils: ModuleType) -> None:
    """argparse validates `help` in `add_argument`, and Hydra passes an object that is no `str`."""
    from unittest.mock import patch

    skip_validation = patch("argparse.ArgumentParser._check_help", lambda *_: None)
    vars(utils)["get_args_parser"] = skip_validation(utils.get_args_parser)


def _restore_removed_attributes(_: ModuleType) -> None:
    """Restore what Python 3.15 and torch 2.16 removed. fairseq also runs without TorchScript."""
    import dataclasses

    import torch

    vars(dataclasses).setdefault("_MISSING_TYPE", type(dataclasses.MISSING))
    vars(torch.jit).setdefault("script", lambda function: function)


_PATCHES_BY_MODULE = {
    "fairseq.version": _restore_removed_attributes,  # the first module that fairseq imports
    "fairseq.dataclass.utils": _patch_optional_type_detection,
    "hydra._internal.utils": _patch_help_validation,
}


class _PatchingLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _PATCHES_BY_MODULE[self.name](module)


class _PatchingFinder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in _PATCHES_BY_MODULE else None
        if spec and spec.origin:
            spec.loader = _PatchingLoader(name, spec.origin)
        return spec


def install_import_hook() -> None:
    """Add the patching finder to `sys.meta_path`, unless it is already there."""
    if not any(isinstance(finder, _PatchingFinder) for finder in sys.meta_path):
        sys.meta_path.insert(0, _PatchingFinder())


# The `.pth` file only imports this module, and an editable installation does not rewrite that file.
install_import_hook()
