"""Decoding speed of stock fairseq, CTranslate2 and the plugin, with identical weights."""

import re
import statistics
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from benchmarks.harness import (
    BATCH_MULTIPLE_FLAG,
    HAS_CUDA,
    PLUGIN_TASK_FLAGS,
    STOCK_TASK_FLAGS,
    USER_DIR_FLAGS,
    print_header,
    print_row,
    run_module,
)
from ldnmt_fairseq import Translator
from ldnmt_fairseq.artifacts.checkpoint import read_checkpoint, write_checkpoint
from ldnmt_fairseq.artifacts.directories import MODEL_FILENAME
from ldnmt_fairseq.compat.fairseq_patches import allow_checkpoint_types_temporarily
from ldnmt_fairseq.data.directory import DatasetDirectory
from ldnmt_fairseq.data.split_loader import SplitLoader
from ldnmt_fairseq.evaluation.metrics import build_text_metrics
from ldnmt_fairseq.models.stock_conversion import convert_to_stock_checkpoint
from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.utils.text_io import read_lines

_BEAM_SIZE = 4
_BATCH_SIZE = 64
_LATENCY_SAMPLE_SIZE = 100


class _DecodingResult(NamedTuple):
    search_seconds: float
    process_seconds: float
    """NaN for a system that runs in this process."""
    bleu: float


def compare_decoding(baseline_run: Path, round_count: int, work_directory: Path) -> None:
    """Print each decoder's median time and BLEU with the weights of `baseline_run`."""
    dataset, model_path = (
        DatasetDirectory(baseline_run / "data"),
        baseline_run / "model" / MODEL_FILENAME,
    )
    stock_path, length_penalty = _write_stock_checkpoint(baseline_run, work_directory)
    # Stock fairseq needs the plugin's compatibility patches to load its checkpoints.
    stock_flags = [*USER_DIR_FLAGS, *STOCK_TASK_FLAGS, f"--path={stock_path}"]
    run_stock = partial(_run_fairseq_generate, dataset, *stock_flags, f"--lenpen={length_penalty}")
    run_plugin = partial(_run_fairseq_generate, dataset, *PLUGIN_TASK_FLAGS, f"--path={model_path}")
    batch_size_flag, max_tokens_flag = f"--batch-size={_BATCH_SIZE}", "--max-tokens=12000"
    decoders: dict[str, Callable[[], _DecodingResult]] = {
        f"stock fairseq, batches of {_BATCH_SIZE} sentences": partial(run_stock, batch_size_flag),
        "stock fairseq, 12,000 tokens (its default)": partial(run_stock, max_tokens_flag),
        f"ldnmt, {_BATCH_SIZE} sentences": partial(run_plugin, batch_size_flag),
        "ldnmt, 12,000 tokens": partial(run_plugin, max_tokens_flag),
    }
    if not HAS_CUDA:
        name = f"CTranslate2 in int8, {_BATCH_SIZE} sentences"
        decoders[name] = _build_ctranslate2_decoder(dataset, stock_path, length_penalty)
    results = [[decode() for decode in decoders.values()] for _ in range(round_count)]
    medians = np.median(results, axis=0)
    stock_seconds = medians[:2, 0].min()
    print_header("decoding", "search, s", "speedup", "process, s", "lowercased BLEU")
    for name, (search_seconds, process_seconds, bleu) in zip(decoders, medians, strict=True):
        process_cell = "" if np.isnan(process_seconds) else process_seconds
        print_row(name, search_seconds, stock_seconds / search_seconds, process_cell, bleu)


def compare_translators(runs: Sequence[Path], round_count: int) -> None:
    """Print the median times of each run's `Translator` on its test set, excluding loading."""
    systems = [
        (Translator(run / "model", beam=_BEAM_SIZE), DatasetDirectory(run / "data")) for run in runs
    ]
    results = [[_time_translator(*system) for system in systems] for _ in range(round_count)]
    medians = np.median(results, axis=0)
    print_header("`Translator`", "search, s", "relative time", "from raw text, s", "latency, ms")
    for run, (search_seconds, text_seconds, latency) in zip(runs, medians, strict=True):
        print_row(run.name, search_seconds, search_seconds / medians[0, 0], text_seconds, latency)


def _time_translator(translator: Translator, dataset: DatasetDirectory) -> tuple[float, ...]:
    lines = read_lines(dataset.paths.get_raw_source_path("test"))
    latencies = [_time_call(translator.translate, [line]) for line in lines[:_LATENCY_SAMPLE_SIZE]]
    sources = SplitLoader(dataset).load_stored_sources("test")
    return (
        _time_call(translator.translate_encoded, sources),
        _time_call(translator.translate, lines),
        1000 * statistics.median(latencies),
    )


def _time_call(function: Callable[..., object], argument: object) -> float:
    start = time.perf_counter()
    function(argument)
    return time.perf_counter() - start


def _write_stock_checkpoint(baseline_run: Path, work_directory: Path) -> tuple[Path, float]:
    """Convert the baseline. Return the path, and the length penalty that the baseline stores."""
    baseline = read_checkpoint(baseline_run / "model" / MODEL_FILENAME)
    checkpoint = convert_to_stock_checkpoint(baseline, DatasetDirectory(baseline_run / "model"))
    write_checkpoint(checkpoint, path := work_directory / "stock.pt")
    return path, baseline["cfg"]["model"]["lenpen_scale"]


def _run_fairseq_generate(dataset: DatasetDirectory, *flags: str) -> _DecodingResult:
    length_flags = [f"--max-len-a={2 * dataset.manifest.length_ratio}", "--max-len-b=20"]
    flags = (*flags, f"--beam={_BEAM_SIZE}", BATCH_MULTIPLE_FLAG, *length_flags)
    log, process_seconds, _ = run_module("fairseq_cli.generate", dataset.paths.path, *flags)
    hypotheses = {int(index): line for index, line in re.findall(r"(?m)^H-(\d+)\t.*\t(.*)$", log)}
    (sentences_per_second,) = map(float, re.findall(r"([\d.]+) sentences/s", log))
    bleu = _compute_bleu(dataset, [hypotheses[index] for index in range(len(hypotheses))])
    return _DecodingResult(len(hypotheses) / sentences_per_second, process_seconds, bleu)


def _build_ctranslate2_decoder(
    dataset: DatasetDirectory, checkpoint_path: Path, length_penalty: float
) -> Callable[[], _DecodingResult]:
    """CTranslate2 runs on the CPU in int8, with one model replica per core."""
    import ctranslate2

    converter = ctranslate2.converters.FairseqConverter(
        str(checkpoint_path), str(dataset.paths.path)
    )
    model_directory = str(checkpoint_path.with_suffix(""))
    with allow_checkpoint_types_temporarily():
        converter.convert(model_directory, quantization="int8")
    thread_count = torch.get_num_threads()
    translator = ctranslate2.Translator(
        model_directory, inter_threads=thread_count, intra_threads=1, compute_type="int8"
    )
    torch.set_num_threads(thread_count)  # the two libraries may share the OpenMP thread count
    symbols = dataset.source_vocabulary.symbols
    sources = [
        [symbols[token_id] for token_id in token_ids[:-1]]
        for token_ids in SplitLoader(dataset).load_stored_sources("test")
    ]

    def decode_test_set() -> _DecodingResult:
        start = time.perf_counter()
        results = translator.translate_batch(
            sources, beam_size=_BEAM_SIZE, length_penalty=length_penalty, max_batch_size=_BATCH_SIZE
        )
        seconds = time.perf_counter() - start
        hypotheses = [" ".join(result.hypotheses[0]) for result in results]
        return _DecodingResult(seconds, np.nan, _compute_bleu(dataset, hypotheses))

    return decode_test_set


def _compute_bleu(dataset: DatasetDirectory, subword_lines: Sequence[str]) -> float:
    hypotheses = list(map(dataset.text_processor.decode, subword_lines))
    references = read_lines(dataset.paths.get_reference_path("test"))
    metric = build_text_metrics(get_language(dataset.paths.tgt), lowercase=True)["bleu"]
    return metric.corpus_score(hypotheses, [references]).score
