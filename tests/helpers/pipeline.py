"""Preparing data, training small models and translating through the commands."""

from tests.helpers.cli import call_cli
from tests.helpers.commands import run_command
from tests.helpers.text import join_lines

PLUGIN_FLAGS = ["--user-dir", "ldnmt_fairseq"]
TASK_FLAGS = [*PLUGIN_FLAGS, "--task", "tagged_translation"]


def build_size_flags(model_dim, layer_count=2):
    sizes = {
        "layers": layer_count,
        "embed-dim": model_dim,
        "ffn-embed-dim": 2 * model_dim,
        "attention-heads": 2,
    }
    return [
        f"--{side}-{name}={value}"
        for side in ("encoder", "decoder")
        for name, value in sizes.items()
    ]


def build_convergence_flags(update_count):
    """Return flags with which a one-layer model learns a synthetic task in `update_count` steps."""
    flags = "--dropout=0 --word-dropout=0 --subword-dropout=0 --lr=0.005 --max-tokens=400 "
    flags += "--lr-scheduler=polynomial_decay --warmup-updates=50 "
    flags += f"--max-update={update_count} --total-num-update={update_count}"
    return [*build_size_flags(48, 1), *flags.split()]


def build_prepare_arguments(corpus_directory, run_directory, *flags, src="zh", tgt="vi"):
    """Return the arguments of `ldnmt prepare` for the baseline. `flags` override them."""
    splits = [f"--{split}={corpus_directory / split}" for split in ("train", "dev", "test")]
    defaults = [f"--src={src}", f"--tgt={tgt}", "--system=transformer", f"--out={run_directory}"]
    given = {str(flag).partition("=")[0] for flag in flags}
    defaults = [flag for flag in (*defaults, *splits) if flag.partition("=")[0] not in given]
    return ["prepare", *defaults, *flags]


def prepare_data(corpus_directory, run_directory, *flags, src="zh", tgt="vi"):
    """Call `ldnmt prepare` in the test process, and return its `CommandResult`."""
    return call_cli(
        *build_prepare_arguments(corpus_directory, run_directory, *flags, src=src, tgt=tgt)
    )


def run_fairseq_train(
    data_directory, save_directory, *flags, task_flags=TASK_FLAGS, arch="tagged_transformer"
):
    """Train a one-layer model of dimension 16. `flags` override the defaults."""
    defaults = "--criterion label_smoothed_cross_entropy --label-smoothing 0.1 --lr 0.003 "
    defaults += "--optimizer fused_adam --max-tokens 512 --log-format json --num-workers 0 "
    defaults += "--no-epoch-checkpoints"
    model_flags = ["--arch", arch, *build_size_flags(16, 1), "--save-dir", save_directory]
    return run_command(
        "fairseq-train", data_directory, *task_flags, *model_flags, *defaults.split(), *flags
    )


def translate_with_all_commands(run_directory, sources, *flags):
    """Assert that the three translation commands agree, and return their translations.

    `sources` must be the test split of `run_directory`, which `fairseq-generate` reads.
    """
    flags, stdin = ["--precision=fp32", *flags], join_lines(sources)
    expected = call_cli("translate", run_directory / "model", *flags, stdin=stdin).stdout
    flags += [*TASK_FLAGS, "--path", run_directory / "model/model.pt"]
    interactive_flags = ["--buffer-size=7", "--batch-size=7", *flags]
    for result in (
        run_command("fairseq-generate", run_directory / "data", *flags),
        run_command(
            "fairseq-interactive", run_directory / "model", *interactive_flags, stdin=stdin
        ),
    ):
        assert join_lines(result.parse_field("D")) == expected
    return expected.split("\n")[:-1]


def train_run(run_directory, *fairseq_flags):
    """Run `ldnmt train` on a prepared run, and return its `CommandResult`."""
    return run_command("ldnmt", "train", run_directory, "--", *fairseq_flags)


def generate_translations(data_directory, checkpoint_path, *flags):
    """Return the translations of `fairseq-generate`, in the order of the split."""
    arguments = [data_directory, *TASK_FLAGS, "--path", checkpoint_path, *flags]
    return run_command("fairseq-generate", *arguments).parse_field("D")
