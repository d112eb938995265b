import pytest

from tests.helpers.cli import call_cli


@pytest.mark.parametrize(
    "command",
    """run prepare train translate score report copied average sample
    lexicon tag chunks chunker study""".split(),
)
def test_help_shows_example_for_command(command):
    assert f"example:\n  ldnmt {command} " in call_cli(command, "--help").stdout
