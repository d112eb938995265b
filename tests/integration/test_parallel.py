"""Process pools must give the results of sequential code."""

import gzip
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import joblib
import pytest

from ldnmt_fairseq.chunks.aligner import ChunkAligner
from ldnmt_fairseq.text import word_segmentation
from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.utils import parallel
from tests.helpers.chunks import LEXICON_ENTRIES
from tests.helpers.paths import BIN_DIRECTORY
from tests.helpers.pipeline import build_prepare_arguments
from tests.helpers.text import read_lines, write_lines


def test_chunk_aligner_workers_equal_single_process(monkeypatch):
    aligner = ChunkAligner(lexicons={Path(): LEXICON_ENTRIES})
    pairs = [
        ("La mère achète du poisson au marché.", "Mẹ mua cá ở chợ."),
        ("L'enfant boit l'eau du puits.", "Đứa trẻ uống nước giếng."),
    ]
    expected = aligner.align_pairs(pairs)
    assert all(alignment.pairs for (alignment,) in expected)
    monkeypatch.setattr(parallel, "MIN_PARALLEL_ITEM_COUNT", 1)
    assert aligner.align_pairs(pairs) == expected


@pytest.mark.parametrize("language_code", ["zh", "vi"])
def test_segment_lines_workers_and_cache_equal_sequential_loop(
    sample_corpus, monkeypatch, tmp_path, language_code
):
    language = get_language(language_code)
    raw = ["", " Học  sinh 用 Python ", *read_lines(sample_corpus / f"dev.{language_code}")]
    expected = [language.segment(language.normalize(line), pos=True) for line in raw]
    monkeypatch.setenv("LDNMT_CACHE", str(tmp_path))
    monkeypatch.setattr(parallel, "MIN_PARALLEL_ITEM_COUNT", 1)
    assert word_segmentation.segment_lines(language, raw, pos=True) == expected
    (entry,) = tmp_path.iterdir()
    assert b"Python" not in gzip.decompress(entry.read_bytes())
    monkeypatch.setattr(parallel, "map_in_parallel", pytest.fail)
    assert word_segmentation.segment_lines(language, raw, pos=True) == expected


def has_pool_worker(process_id):
    child_ids = Path(f"/proc/{process_id}/task/{process_id}/children").read_text().split()
    with suppress(FileNotFoundError, ProcessLookupError):  # a child may have exited
        return any(b"LokyProcess" in Path(f"/proc/{i}/cmdline").read_bytes() for i in child_ids)
    return False


@pytest.mark.skipif(
    sys.platform != "linux" or joblib.cpu_count() < 2, reason="needs /proc and two cores"
)
@pytest.mark.parametrize(
    ("send_signal", "number"), [(os.kill, signal.SIGTERM), (os.killpg, signal.SIGINT)]
)
def test_signal_ends_prepare_and_its_workers_silently(tmp_path, send_signal, number):
    for split, line_count in (("train", parallel.MIN_PARALLEL_ITEM_COUNT), ("dev", 1), ("test", 1)):
        for code, text in (("zh", "我们学习"), ("vi", "chúng tôi học")):
            lines = [f"{text} {split} {index}" for index in range(line_count)]
            write_lines(tmp_path / f"{split}.{code}", lines)
    with subprocess.Popen(
        [BIN_DIRECTORY / "ldnmt", *build_prepare_arguments(tmp_path, tmp_path / "run")],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
        # A shell starts background jobs with SIGINT ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not has_pool_worker(process.pid):
            assert process.poll() is None
            time.sleep(0.01)
        send_signal(process.pid, number)
        # The pipe closes only when every worker has exited too.
        output, _ = process.communicate(timeout=60)
    assert (process.returncode, output) == (128 + number, b"")
