"""Reading the inputs of `ldnmt report` from run directories and hypothesis files."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ldnmt_fairseq.artifacts.directories import ORACLE_SUFFIX, VALIDATION_LOG_FILENAME, DatasetPaths
from ldnmt_fairseq.artifacts.integrity import read_stored_json
from ldnmt_fairseq.artifacts.records import TrainingRecord
from ldnmt_fairseq.artifacts.run_directory import RunDirectory, is_oracle_output
from ldnmt_fairseq.artifacts.validation_log import ValidationRecord, read_validation_log
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.evaluation.gates import read_gates
from ldnmt_fairseq.evaluation.hint_accuracy import read_hints
from ldnmt_fairseq.evaluation.html_report import EvaluationSet, SystemOutput
from ldnmt_fairseq.pipeline.output_tracking import is_output_current
from ldnmt_fairseq.text.languages import get_language, get_primary_subtag
from ldnmt_fairseq.utils.flags import split_flag_values
from ldnmt_fairseq.utils.text_io import read_json_lines, read_lines, require_same_length


def collect_report_inputs(
    paths: Sequence[Path], user_test_set: EvaluationSet | None, encoding: str
) -> tuple[EvaluationSet, list[SystemOutput]]:
    """Return the test set, and the output of each system.

    Args:
        paths: Run directories and hypothesis files.
        user_test_set: From `--lang`, `--ref` and `--source`. The runs must agree with it.
        encoding: The encoding of the hypothesis files.
    """
    test_set, systems = user_test_set, []
    for path in paths:
        if not path.is_dir():
            is_oracle = is_oracle_output(path)
            systems.append(SystemOutput(str(path), read_lines(path, encoding), is_oracle))
            continue
        run = RunDirectory(path)
        split = _find_translated_split(run)
        run_test_set = _read_test_set(run, split)
        if test_set is not None and run_test_set.references != test_set.references:
            raise InputError(f"{path} translated another test set than the other systems")
        if user_test_set is not None:
            _require_matching_options(run, run_test_set, user_test_set)
        if test_set is None or not test_set.word_counts:
            test_set = run_test_set
        systems += _read_system_outputs(run, split)
    if test_set is None:
        raise InputError("with no run among the systems, give --lang and --ref")
    if not test_set.references:
        raise InputError("the reference has no lines to score against")
    for system in systems:
        require_same_length(system.name, system.lines, "the reference", test_set.references)
    return test_set, systems


def _find_translated_split(run: RunDirectory) -> str:
    splits = [split for split in ("test", "valid") if run.get_hypothesis_path(split).exists()]
    if not (splits and run.has_prepared_data()):
        raise InputError(f"{run.path} is not the directory of a finished `ldnmt run`")
    return splits[0]


def _read_test_set(run: RunDirectory, split: str) -> EvaluationSet:
    manifest = run.read_data_manifest()
    paths = DatasetPaths(run.data_path, manifest.src, manifest.tgt)
    counts_path = paths.word_counts_path
    return EvaluationSet(
        get_language(paths.tgt),
        read_lines(paths.get_reference_path(split)),
        get_language(paths.src),
        read_lines(paths.get_raw_source_path(split)),
        dict(read_json_lines(counts_path, tuple)) if counts_path.exists() else {},
    )


def _require_matching_options(
    run: RunDirectory, run_test_set: EvaluationSet, user_test_set: EvaluationSet
) -> None:
    """Reject `--lang` and `--source` if the run's values, which take precedence, differ."""
    run_code, user_code = run_test_set.tgt.code, user_test_set.tgt.code
    if get_primary_subtag(run_code) != get_primary_subtag(user_code):
        raise InputError(f"--lang is {user_code}, but {run.path} translates into {run_code}")
    if user_test_set.sources and user_test_set.sources != run_test_set.sources:
        raise InputError(f"--source differs from the text that {run.path} translated; remove it")


def _read_system_outputs(run: RunDirectory, split: str) -> Iterator[SystemOutput]:
    """Yield the run's output for `split`, and for its oracle variant if that exists."""
    for suffix in ("", ORACLE_SUFFIX):
        if not (hypothesis_path := run.get_hypothesis_path(split + suffix)).exists():
            continue
        if is_output_current(run, split + suffix) is False:
            raise InputError(
                f"{hypothesis_path} is not the output of the current model and data of "
                f"{run.path}; repeat `ldnmt run` to translate again"
            )
        system = SystemOutput(str(run.path), read_lines(hypothesis_path), oracle=bool(suffix))
        if (path := hypothesis_path.with_suffix(".hints")).exists():
            system = replace(system, hints=read_hints(path))
            require_same_length(path, system.hints, hypothesis_path, system.lines)
        if (path := hypothesis_path.with_suffix(".gates")).exists():
            system = replace(system, gates=read_gates(path))
            require_same_length(path, system.gates, hypothesis_path, system.lines)
        yield replace(system, learning_curve=_read_learning_curve(run, "valid" + suffix))


def _read_learning_curve(run: RunDirectory, subset: str) -> list[ValidationRecord]:
    if not (log_path := run.model_path / VALIDATION_LOG_FILENAME).exists():
        return []
    flags = read_stored_json(run.training_record_path, TrainingRecord).flags
    last_subset = split_flag_values(flags).get("--valid-subset", "valid").split(",")[-1]
    records = read_validation_log(log_path, default_subset=last_subset)
    return [record for record in records if record["subset"] == subset]
