from ldnmt_fairseq.modules.batch_layout import PackedBatchLayout
from tests.helpers import models


def test_encoder_packs_only_large_batches():
    layouts = [
        models.build_model().encoder(models.build_batch(n)["net_input"]["src_tokens"]).layout
        for n in (3, 50)
    ]
    assert [isinstance(layout, PackedBatchLayout) for layout in layouts] == [False, True]
