import pytest

from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.pipeline.user_flags import UserFlags


@pytest.mark.parametrize("flags", ["-a lstm", "-alstm", "-a=lstm", "--arch fconv --arch=lstm"])
def test_user_flags_expand_aliases(flags):
    values = UserFlags(["--patience", "-1", *flags.split(), "--max-sentences=8"]).values
    assert values == {"--patience": "-1", "--arch": "lstm", "--batch-size": "8"}


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--save-dir elsewhere", "does not take --save-dir"),
        ("--no-save", "does not take --no-save"),
        ("--best-checkpoint-metric blue", "Did you mean 'bleu'"),
        ("--best-checkpoint-metric ppl --maximize-best-checkpoint-metric", "the highest loss"),
    ],
)
def test_validate_rejects_unusable_flag(flags, expected):
    with pytest.raises(InputError, match=expected):
        UserFlags(flags.split()).validate()
