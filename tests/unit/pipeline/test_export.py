import pytest

from ldnmt_fairseq.pipeline.export import select_tuning_grids
from ldnmt_fairseq.pipeline.system_config import build_fairseq_flags, load_system
from ldnmt_fairseq.pipeline.user_flags import UserFlags


@pytest.mark.parametrize(
    ("system", "flags", "expected"),
    [
        ("transformer", "", ["lenpen_scale"]),
        ("transformer", "--lenpen-scale 1", []),
        ("transformer", "--arch transformer", []),
        ("best", "", ["end_penalty"]),
        ("best", "--end-penalty=0", []),
        ("similarity", "", ["copy_scale", "lenpen_scale"]),
        ("similarity", "--copy-scale 1.0", ["lenpen_scale"]),
    ],
)
def test_select_tuning_grids_excludes_set_options(system, flags, expected):
    flags = build_fairseq_flags(load_system(system).compose_settings("tuned"), flags.split())
    assert list(select_tuning_grids(UserFlags(flags).values["--arch"], flags)) == expected
