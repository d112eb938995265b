"""The last step of `ldnmt run`: translating a held-out split."""

import shutil
from pathlib import Path

from tqdm import tqdm

from ldnmt_fairseq.artifacts.directories import ORACLE_SUFFIX
from ldnmt_fairseq.artifacts.run_directory import RunDirectory
from ldnmt_fairseq.data.directory import DatasetDirectory
from ldnmt_fairseq.data.split_loader import SplitLoader
from ldnmt_fairseq.pipeline.output_tracking import (
    discard_outputs,
    is_output_current,
    record_outputs,
)
from ldnmt_fairseq.translator import Translator
from ldnmt_fairseq.utils.text_io import write_json_lines, write_lines


def translate_held_out_split(
    run: RunDirectory, split: str, device: str | None, precision: str = "auto"
) -> tuple[Path, list[Path]]:
    """Write `test.hyp` or `dev.hyp`, and any oracle variant, unless they are up to date.

    Returns:
        The path of the references, and the paths of the hypotheses.
    """
    dataset = DatasetDirectory(run.data_path)
    variants = [
        variant
        for variant in (split, split + ORACLE_SUFFIX)
        if dataset.paths.get_reference_path(variant).exists()
    ]
    for variant in variants:
        if not is_output_current(run, variant):
            translator = Translator(run.model_path, device=device, precision=precision)
            _write_outputs(run, dataset, variant, translator)
    return dataset.paths.get_reference_path(split), list(map(run.get_hypothesis_path, variants))


def _write_outputs(
    run: RunDirectory, dataset: DatasetDirectory, split: str, translator: Translator
) -> None:
    sources = SplitLoader(dataset).encode_raw_sources(split, translator.source_encoder)
    with tqdm(total=len(sources), desc="translating", unit=" lines", disable=None) as progress:
        explanations = translator.explain_encoded(sources, progress=progress.update)
    discard_outputs(run, [split])
    hypothesis_path = run.get_hypothesis_path(split)
    if (hints_path := dataset.paths.get_hints_path(split)).exists():
        shutil.copyfile(hints_path, hypothesis_path.with_suffix(".hints"))
    if explanations[0].gates is not None:
        records = (explanation.to_dict() for explanation in explanations)
        write_json_lines(hypothesis_path.with_suffix(".gates"), records)
    write_lines(hypothesis_path, (explanation.translation for explanation in explanations))
    record_outputs(run, split)
