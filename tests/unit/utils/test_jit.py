"""The location of the kernel cache."""

import os

import numba
import pytest

from ldnmt_fairseq.utils.jit import compile_kernel


def add_one(value):
    return value + 1


@pytest.mark.parametrize("host_sets_directory", [False, True])
def test_compile_kernel_caches_in_host_or_ldnmt_directory(
    tmp_path, monkeypatch, host_sets_directory
):
    host_directory = str(tmp_path / "host") if host_sets_directory else ""
    monkeypatch.setattr(numba.config, "CACHE_DIR", host_directory)
    monkeypatch.setenv("LDNMT_CACHE", str(tmp_path / "ldnmt"))
    kernel = compile_kernel(add_one)
    assert host_directory == numba.config.CACHE_DIR
    assert kernel(1) == 2
    (index_path,) = tmp_path.rglob("*.nbi")
    assert index_path.is_relative_to(host_directory or tmp_path / "ldnmt")


def test_compile_kernel_tolerates_unwritable_cache_directory(monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setenv("LDNMT_CACHE", os.devnull)
    assert compile_kernel(add_one)(1) == 2
