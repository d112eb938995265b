import shutil
from pathlib import Path

import pytest
import torch
from fairseq import checkpoint_utils

from ldnmt_fairseq.artifacts.checkpoint import read_checkpoint, write_checkpoint
from ldnmt_fairseq.compat.fairseq_patches import apply_training_patches


def test_write_checkpoint_leaves_sibling_files_unchanged(tmp_path):
    (sibling_path := tmp_path / "model.pt.partial").write_text("draft")
    write_checkpoint({"cfg": {}, "model": {"weight": torch.ones(2)}}, tmp_path / "model.pt")
    assert read_checkpoint(tmp_path / "model.pt")["model"]["weight"].tolist() == [1, 1]
    assert sorted(tmp_path.iterdir()) == [tmp_path / "model.pt", sibling_path]
    assert sibling_path.read_text() == "draft"


def test_failed_checkpoint_copy_keeps_destination(tmp_path, monkeypatch):
    def copy_partially(_, destination_path):
        Path(destination_path).write_text("ne")
        raise OSError("disk full")

    (path := tmp_path / "checkpoint_last.pt").write_text("old")
    apply_training_patches()
    monkeypatch.setattr(shutil, "copyfile", copy_partially)
    with pytest.raises(OSError, match="disk full"):
        checkpoint_utils.PathManager.copy("checkpoint1.pt", str(path), overwrite=True)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old"
