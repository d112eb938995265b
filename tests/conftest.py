"""Fixtures shared by all tiers. Their directories are read-only: copy one to modify it."""

import gc
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("tests.helpers")

from ldnmt_fairseq.corpus.synthetic import write_sample_corpus  # noqa: E402
from ldnmt_fairseq.utils.parallel import raise_gc_thresholds  # noqa: E402
from tests.helpers.commands import run_command  # noqa: E402
from tests.helpers.corpora import copy_corpus  # noqa: E402
from tests.helpers.paths import REPOSITORY_ROOT, SAMPLE_MODEL_DIRECTORY  # noqa: E402
from tests.helpers.pipeline import build_prepare_arguments, prepare_data  # noqa: E402

# Set before the fork server starts, so that no test or command uses the user's cache or chunker.
_CACHE_DIRECTORY = tempfile.TemporaryDirectory()
os.environ["LDNMT_CACHE"] = _CACHE_DIRECTORY.name
os.environ["LDNMT_CHUNKER"] = f"{_CACHE_DIRECTORY.name}/no chunker"
# Kernels take seconds to compile, so all sessions, workers and commands share their machine code.
os.environ.setdefault("NUMBA_CACHE_DIR", str(REPOSITORY_ROOT / ".pytest_cache/kernels"))

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure():
    raise_gc_thresholds()  # importing torch and fairseq allocates much and frees little


def pytest_collection_finish():
    """Exclude the imported modules from garbage collection, which takes a second to scan them."""
    gc.freeze()


@pytest.fixture(scope="session")
def sample_corpus(tmp_path_factory):
    """The directory of the synthetic zh-vi corpus: `{train,dev,test}.{zh,vi}`."""
    corpus_directory = tmp_path_factory.mktemp("sample")
    write_sample_corpus(corpus_directory)
    return corpus_directory


@pytest.fixture(scope="session")
def sample_data(sample_corpus, tmp_path_factory):
    """The data directory of `sample_corpus`, prepared for `--system transformer`."""
    run_directory = tmp_path_factory.mktemp("dữ liệu thử")
    prepare_data(sample_corpus, run_directory)
    return run_directory / "data"


@pytest.fixture(scope="session")
def short_dev_data(sample_corpus, tmp_path_factory):
    """Like `sample_data` with four dev pairs, for trainings that decode with an untrained model."""
    run_directory = tmp_path_factory.mktemp("dữ liệu ngắn")
    prepare_data(copy_corpus(sample_corpus, run_directory / "corpus", dev=4), run_directory)
    return run_directory / "data"


@pytest.fixture(scope="session")
def sample_model():
    """A committed baseline that has learned `sample_corpus`; see `fixtures/README.md`."""
    return SAMPLE_MODEL_DIRECTORY


@pytest.fixture(scope="session")
def sample_model_data(sample_corpus, sample_model, tmp_path_factory):
    """The data directory of `sample_corpus`, prepared with the dictionaries of `sample_model`."""
    run_directory = tmp_path_factory.mktemp("sample_model_data")
    prepare_data(sample_corpus, run_directory, f"--start-from={sample_model}")
    return run_directory / "data"


@pytest.fixture(scope="session")
def finished_run(sample_corpus, sample_model, tmp_path_factory):
    """The directory of an `ldnmt run` that fine-tuned `sample_model`, with its output in `run.log`.

    The directory name has spaces and non-ASCII characters.
    """
    run_directory = tmp_path_factory.mktemp("bản dịch thử")
    _, *options = build_prepare_arguments(
        sample_corpus, run_directory, f"--start-from={sample_model}"
    )
    flags = "--lr=0.0001 --max-tokens=768 --warmup-updates=1 --max-update=6 "
    flags += "--save-interval-updates=3 --lenpen-scale=1"
    result = run_command("ldnmt", "run", *options, "--", *flags.split())
    (run_directory / "run.log").write_text(result.stdout)
    return run_directory


@pytest.fixture(scope="session")
def real_data():
    """The directory of real corpora that `LDNMT_DATA` names."""
    path = Path(os.environ.get("LDNMT_DATA", REPOSITORY_ROOT / "../shared/data"))
    if not path.is_dir():
        pytest.skip(f"LDNMT_DATA must name the directory of real corpora, got {path}")
    return path
