"""`ldnmt train`: fairseq-train on a prepared dataset, then the export of the model."""

import logging
import shlex
import subprocess
import sys
from collections.abc import Sequence

from ldnmt_fairseq.artifacts.run_directory import RunDirectory
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.pipeline.export import export_model, select_tuning_grids
from ldnmt_fairseq.pipeline.resume import needs_training, require_continuation
from ldnmt_fairseq.pipeline.training_flags import build_training_flags, parse_training_flags
from ldnmt_fairseq.pipeline.user_flags import UserFlags

logger = logging.getLogger(__name__)

# Runs the module of fairseq-train, so that PATH does not matter. Ctrl-C reaches the whole process
# group, and Python's default SIGINT handler would print a traceback.
_FAIRSEQ_TRAIN_PROGRAM = (
    "import runpy, signal\n"
    "if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:\n"
    "    signal.signal(signal.SIGINT, signal.SIG_DFL)\n"
    "runpy.run_module('fairseq_cli.train', run_name='__main__', alter_sys=True)"
)


def train_model(run: RunDirectory, fairseq_arguments: Sequence[str] = ()) -> None:
    """Train on the run's data and export its model. An interrupted training is resumed."""
    user_flags, record = UserFlags(fairseq_arguments), run.read_training_record()
    exported_flags = UserFlags(record.flags) if record else None
    if exported_flags and exported_flags.values == user_flags.values:
        logger.info("%s is up to date", run.model_path)
        return
    user_flags.validate()
    flags = build_training_flags(run, user_flags)
    args = parse_training_flags(flags)
    if exported_flags:
        require_continuation(run, exported_flags, user_flags)
    if needs_training(run, args, user_flags):
        _run_fairseq_train(flags)
    export_model(run, args, user_flags.arguments, select_tuning_grids(args.arch, flags))


def _run_fairseq_train(flags: list[str]) -> None:
    print(shlex.join(["fairseq-train", *flags]), flush=True)
    process = subprocess.Popen([sys.executable, "-c", _FAIRSEQ_TRAIN_PROGRAM, *flags])
    try:
        exit_status = process.wait()
    finally:
        # A signal may have interrupted the wait. Checkpoints are written atomically.
        process.kill()
        process.wait()
    if exit_status:
        raise InputError(f"fairseq-train failed with status {exit_status}; see above")
