import multiprocessing.process
import os
import subprocess

import pytest


@pytest.fixture(autouse=True)
def _forbid_processes(monkeypatch):
    """Fail a unit test that starts a process."""
    initialize_popen = subprocess.Popen.__init__

    def fail_test(*_, **__):
        pytest.fail("a unit test must not start a process; move it to tests/integration")

    def initialize_allowed_process(self, args, *arguments, **options):
        # Hypothesis runs git to find the repository root, and importing torch runs ldconfig.
        if args[0] not in ("git", "/sbin/ldconfig"):
            fail_test()
        initialize_popen(self, args, *arguments, **options)

    monkeypatch.setattr(subprocess.Popen, "__init__", initialize_allowed_process)
    monkeypatch.setattr(multiprocessing.process.BaseProcess, "start", fail_test)
    monkeypatch.setattr(os, "fork", fail_test)
