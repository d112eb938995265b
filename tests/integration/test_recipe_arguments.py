"""The recipes reject invalid arguments before their first training."""

import pytest

from tests.helpers.commands import execute_recipe


@pytest.mark.parametrize(
    ("command", "expected_message"),
    [
        ("template.sh --direction fr-vi", "'template-noun' needs --direction zh-vi or vi-zh"),
        ("template.sh --systems ,", "--systems is empty"),
        ("template.sh --updates many", "--updates must be a positive integer, got 'many'"),
        ("template.sh --preset paper --preset tuned", "--preset may be given only once"),
        ("template.sh --oracle", "usage:"),
        ("modifier_symmetry.sh --direction th-lo", "'modifier-ut' needs --direction zh-vi"),
        ("modifier_symmetry.sh --lexicon missing.tsv", "missing.tsv"),
        ("similarity.sh --studies order,speed", "unknown study 'speed'"),
        ("similarity.sh --betas 0.5,2", "--betas must be from 0 to 1, got '2'"),
        ("similarity.sh --mono missing.lo", "missing.lo is missing or empty"),
        ("similarity.sh --direction zh-vi --contrast fr", "train.fr"),
        ("chunk_alignment.sh --direction vi-zh", "--function-words"),
    ],
)
def test_recipe_rejects_arguments_before_training(
    sample_corpus, tmp_path, command, expected_message
):
    name, *options = command.split()
    result = execute_recipe(
        name, *options, sample_corpus, tmp_path, "--", "--max-update=1", cwd=tmp_path
    )
    assert result.exit_code != 0
    assert expected_message in result.stderr
    assert not list(tmp_path.glob("*/baseline"))
