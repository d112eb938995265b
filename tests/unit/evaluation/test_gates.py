import pytest

from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.evaluation.gates import TokenGates, read_gates
from tests.helpers.text import write_lines

VALID_RECORD = '{"translation": "a b", "tokens": ["a", "b"], "gates": [0, 0.5]}'


def test_read_gates_ignores_other_keys(tmp_path):
    path = write_lines(tmp_path / "test.gates", [VALID_RECORD])
    assert read_gates(path) == [TokenGates(["a", "b"], [0.0, 0.5])]


@pytest.mark.parametrize(
    "record",
    [
        '{"tokens": ["a"]}',
        '{"tokens": ["a"], "gates": []}',
        '{"tokens": ["a"], "gates": [1.5]}',
        '{"tokens": ["a"], "gates": [NaN]}',
        '{"tokens": ["a"], "gates": ["0.5"]}',
        '{"tokens": [1], "gates": [0.5]}',
        "[]",
    ],
)
def test_read_gates_reports_line_of_invalid_record(tmp_path, record):
    path = write_lines(tmp_path / "test.gates", [VALID_RECORD, record])
    with pytest.raises(InputError, match=r"test\.gates, line 2"):
        read_gates(path)
