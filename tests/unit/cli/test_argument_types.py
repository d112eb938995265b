"""Every option that takes a language validates it."""

import pytest

from ldnmt_fairseq.cli.main import build_parser


@pytest.mark.parametrize(
    "arguments",
    [
        *(f"{command} --src" for command in ("run", "prepare", "lexicon", "tag", "chunks")),
        *(f"{command} --lang" for command in ("score", "copied", "report")),
        "run --tgt",
        "study order --src",
        "study order --tgt",
    ],
)
def test_language_option_rejects_country_code(arguments, capsys):
    with pytest.raises(SystemExit):
        build_parser().parse_args([*arguments.split(), "vn"])
    assert "use 'vi' for Vietnamese" in capsys.readouterr().err
