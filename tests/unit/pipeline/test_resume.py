from argparse import Namespace

import pytest

from ldnmt_fairseq.artifacts.run_directory import RunDirectory
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.pipeline.resume import needs_training
from ldnmt_fairseq.pipeline.user_flags import UserFlags
from tests.helpers.checkpoints import write_checkpoint_stub


def call_needs_training(directory, flags=(), **options):
    defaults = {"reset_optimizer": False, "max_update": 9, "stop_time_hours": 0}
    args = Namespace(**defaults | {"amp": False, "fp16": False} | options)
    return needs_training(RunDirectory(directory), args, UserFlags(flags))


@pytest.mark.parametrize("name", ["amp", "fp16"])
@pytest.mark.parametrize("was_enabled", [False, True])
def test_resume_rejects_changed_mixed_precision(tmp_path, name, was_enabled):
    write_checkpoint_stub(tmp_path / "checkpoints/checkpoint_last.pt", 1, **{name: was_enabled})
    with pytest.raises(InputError, match=f"trained with{'out' * (not was_enabled)} --{name}"):
        call_needs_training(tmp_path, **{name: not was_enabled})
    assert call_needs_training(tmp_path, **{name: was_enabled})


def test_resume_accepts_aliases_recorded_by_release_0_6(tmp_path):
    write_checkpoint_stub(tmp_path / "checkpoints/checkpoint_last.pt", 1)
    (tmp_path / "checkpoints/flags.json").write_text('{"--max-sentences": "8"}\n')
    for flag in ("--max-sentences", "--max-sentences", "--batch-size"):
        assert call_needs_training(tmp_path, [flag, "8"])


@pytest.mark.parametrize("content", [b"", b"[]", b'{"--lr": 1}', b'{"\xff": ""}'])
def test_resume_names_damaged_flags_file(tmp_path, content):
    write_checkpoint_stub(tmp_path / "checkpoints/checkpoint_last.pt", 1)
    (tmp_path / "checkpoints/flags.json").write_bytes(content)
    with pytest.raises(InputError, match=r"flags\.json is damaged"):
        call_needs_training(tmp_path)
