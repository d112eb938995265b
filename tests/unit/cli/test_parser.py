import argparse
from pathlib import Path

import pytest

from ldnmt_fairseq.cli.main import build_parser
from ldnmt_fairseq.cli.options import read_training_pairs
from tests.helpers.cli import call_failing_cli


def list_actions(parser):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for subparser in action.choices.values():
                yield from list_actions(subparser)
        else:
            yield parser, action


def test_every_option_keeps_or_rejects_a_second_value():
    options = [(p, a) for p, a in list_actions(build_parser()) if a.option_strings and a.nargs != 0]
    assert len(options) > 50
    for parser, action in options:
        namespace = argparse.Namespace()
        action(parser, namespace, ["first"])
        try:
            action(parser, namespace, ["second"])
        except argparse.ArgumentError:
            continue
        assert "first" in str(getattr(namespace, action.dest)), (parser.prog, action.dest)


def test_repeated_option_with_equal_value_is_accepted():
    assert build_parser().parse_args(["translate", "m", "--beam", "3", "--bea=3"]).beam == 3


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("translate m --beam 5 --bea=3", "--beam: takes one value, got both 5 and 3"),
        ("translate m --glossary a --lexicon b", "got both a and b"),
        ("translate m --tags pos=a --tags pos=b", "--tags pos takes one file, got both a and b"),
        ("translate m --lenpen nan", "'nan' is not a finite number"),
        ("translate m --lenpen inf", "'inf' is not a finite number"),
        ("chunks --src fr --tgt vi a b --gold g --threshold 2", "takes no --threshold"),
        ("lexicon --src fr --tgt vi --lexicon a --min-links 2", "needs --train or --alt"),
        ("translate tests/fixtures/format1/model --precision fp16", "unknown precision 'fp16'"),
        ("score h --lang vi --ref r --words 9-1", "MIN must not exceed MAX"),
        (
            "prepare --src zh --tgt vi --alt a --out o --encoding gbk",
            "--encoding gbk has no effect",
        ),
        ("lexicon --src zh --tgt vi --alt a --encoding gbk", "--encoding gbk has no effect"),
        ("tag --src zh --tgt vi --alt a --encoding gbk", "--encoding gbk has no effect"),
        ("report . --out r.html --encoding gbk", "--encoding gbk has no effect"),
        ("tag --src zh --tgt vi --alt a --tagged", "--alt is raw text"),
        ("tag --src zh --tgt vi a b --no-verify --train t", "--train has no effect"),
        ("tag --src zh --tgt vi --train t --no-verify --lexicon l", "--lexicon has no effect"),
        ("study order --src th --tgt lo --alt a --plot p.svg --encoding gbk", "has no effect"),
        ("study time a --plot plot", "--plot must end in"),
        ("run --src zh --tgt vi --out o --minutes 1 -- --stop-time-hours=2", "give only one"),
    ],
)
def test_ineffective_option_is_rejected(command, expected):
    assert expected in call_failing_cli(*command.split())


def test_repeated_train_option_concatenates_corpora(tmp_path):
    arguments = ["lexicon", "--src=fr", "--tgt=vi"]
    for name, source, target in (("a", "chat", "mèo"), ("b", "chien", "chó")):
        Path(tmp_path, f"{name}.fr").write_text(source, encoding="utf-8")
        Path(tmp_path, f"{name}.vi").write_text(target, encoding="utf-8")
        arguments.append(f"--train={tmp_path / name}")
    pairs = read_training_pairs(build_parser().parse_args(arguments), "vi")
    assert pairs == [("chat", "mèo"), ("chien", "chó")]
