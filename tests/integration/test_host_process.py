"""The process-wide effects of using the plugin as a library."""

import subprocess
import sys

from tests.helpers.paths import SAMPLE_MODEL_DIRECTORY

_PROGRAM = """
import gc, logging, os, platform, signal, sys, threading, warnings
from concurrent.futures import ThreadPoolExecutor

import torch
from fairseq import checkpoint_utils
from fairseq.distributed import utils

def get_process_state():
    with ThreadPoolExecutor() as executor:
        new_thread_count = executor.submit(torch.get_num_threads).result()
    return {
        "patches": (checkpoint_utils.PathManager.copy, utils._broadcast_object_slow),
        "hooks": (sys.excepthook, threading.excepthook, signal.getsignal(signal.SIGTERM)),
        "warning filters": list(warnings.filters),
        "thread counts": (torch.get_num_threads(), new_thread_count),
        "safe globals": set(torch.serialization.get_safe_globals()),
        "random state": torch.get_rng_state().tolist(),
        "gradient mode": torch.is_grad_enabled(),
        "garbage collector": gc.get_threshold(),
        "logging": (logging.root.level, list(logging.root.handlers)),
        "environment": dict(os.environ),
    }

c_symbols = []
sys.addaudithook(lambda event, args: event == "ctypes.dlsym" and c_symbols.append(args[1]))
torch.set_num_threads(2)
expected = get_process_state()

from ldnmt_fairseq import Translator
Translator(sys.argv[1], device="cpu").translate(["他们已经买水果。"] * 32)  # two shards

for name, value in get_process_state().items():
    assert value == expected[name], (name, expected[name], value)
assert "mallopt" not in c_symbols
assert "ldnmt_fairseq.tasks" not in sys.modules

from ldnmt_fairseq.compat.allocator import retain_freed_memory
retain_freed_memory()
assert ("mallopt" in c_symbols) == (platform.libc_ver()[0] == "glibc")
"""


def test_translator_leaves_process_state_unchanged():
    command = [sys.executable, "-c", _PROGRAM, SAMPLE_MODEL_DIRECTORY]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
