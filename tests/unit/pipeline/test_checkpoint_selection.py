from argparse import Namespace

from ldnmt_fairseq.pipeline.checkpoint_selection import select_checkpoints
from tests.helpers.checkpoints import write_checkpoint_stub


def test_select_checkpoints_excludes_early_ones_from_average(tmp_path):
    paths = [tmp_path / f"checkpoint.best_bleu_{score}.000.pt" for score in range(1, 6)]
    for score, path in enumerate(paths, 1):
        write_checkpoint_stub(path, 500 * score, score)
    write_checkpoint_stub(best := tmp_path / "checkpoint_best.pt", 2500, 5)
    args = Namespace(
        save_dir=tmp_path, best_checkpoint_metric="bleu", maximize_best_checkpoint_metric=True
    )
    assert select_checkpoints(args) == (best, paths[3:])


def test_select_checkpoints_ignores_highest_loss_kept_by_release_0_6(tmp_path):
    write_checkpoint_stub(tmp_path / "checkpoint_best.pt", 500, 9.0)
    write_checkpoint_stub(last := tmp_path / "checkpoint_last.pt", 1000, 4.0)
    args = Namespace(
        save_dir=tmp_path, best_checkpoint_metric="loss", maximize_best_checkpoint_metric=False
    )
    assert select_checkpoints(args)[0] == last
