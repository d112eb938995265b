"""Checkpoints that have fairseq's metadata, but no weights."""

import torch


def write_checkpoint_stub(path, update_count, score=None, **common):
    checkpoint = {
        "cfg": {"common": {"amp": False, "fp16": False} | common},
        "model": {},
        "optimizer_history": [{"num_updates": update_count}],
        "extra_state": {"val_loss": score, "previous_training_time": 1.0},
    }
    path.parent.mkdir(exist_ok=True)
    torch.save(checkpoint, path)
