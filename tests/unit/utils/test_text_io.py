import gzip

import pytest

from ldnmt_fairseq import InputError
from ldnmt_fairseq.utils import text_io
from ldnmt_fairseq.utils.text_io import MAX_LINE_LENGTH, read_json_lines, read_lines
from tests.helpers.text import write_lines


@pytest.mark.parametrize("separator", ["\r", "\u2028", "\x85", "\x0c"])
def test_read_lines_splits_only_on_line_feed(tmp_path, separator):
    content = [f"un{separator}deux", "trois"]
    assert read_lines(write_lines(tmp_path / "a", content)) == content


@pytest.mark.parametrize(
    ("encoding", "line_number"), [("gb18030", 2), ("utf-16", 1), ("utf-16-le", 1)]
)
def test_read_lines_requires_explicit_encoding(tmp_path, encoding, line_number):
    path = tmp_path / "a.zh"
    path.write_bytes("ok\n你好\n".encode(encoding))
    with pytest.raises(InputError, match=rf"a\.zh, line {line_number}: .*--encoding"):
        read_lines(path)
    assert read_lines(path, encoding) == ["ok", "你好"]


def test_read_lines_rejects_oversized_or_corrupt_file(tmp_path):
    with pytest.raises(InputError, match="line 2: longer than the limit"):
        read_lines(
            write_lines(tmp_path / "long", ["a" * MAX_LINE_LENGTH, "a" * (MAX_LINE_LENGTH + 1)])
        )
    (tmp_path / "many.gz").write_bytes(gzip.compress(b"\n" * 10**6) * 100)
    with pytest.raises(InputError, match="exceeds the limit of 2,000,000 lines"):
        read_lines(tmp_path / "many.gz")
    (tmp_path / "truncated.gz").write_bytes(gzip.compress(b"un\ndeux\n")[:-6])
    with pytest.raises(InputError, match=r"truncated\.gz"):
        read_lines(tmp_path / "truncated.gz")


def test_write_lines_leaves_sibling_files_unchanged(tmp_path):
    sibling_path = write_lines(tmp_path / "out.partial", ["draft"])
    text_io.write_lines(tmp_path / "out", ["un", "deux"])
    assert (tmp_path / "out").read_bytes() == b"un\ndeux\n"
    assert read_lines(sibling_path) == ["draft"]
    assert len(list(tmp_path.iterdir())) == 2


def test_write_lines_keeps_previous_file_after_error(tmp_path):
    path = write_lines(tmp_path / "out", ["previous"])
    with pytest.raises(ZeroDivisionError):
        text_io.write_lines(path, (str(1 / divisor) for divisor in (1, 0)))
    assert read_lines(path) == ["previous"]
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("line", ["{", "[]", "{}"])
def test_read_json_lines_reports_line_of_invalid_record(tmp_path, line):
    path = write_lines(tmp_path / "records", ['{"a": 1}', line])
    with pytest.raises(InputError, match="records, line 2: invalid JSON record"):
        read_json_lines(path, lambda record: record["a"])


@pytest.mark.parametrize("line_count", [3, MAX_LINE_LENGTH // 4])
def test_read_lines_splits_file_without_lf_at_cr(tmp_path, line_count):
    expected = [f"line {index}" if index % 5 else "" for index in range(line_count)]
    (tmp_path / "a").write_text("\r".join(expected), newline="")
    assert read_lines(tmp_path / "a") == expected


def test_read_lines_limits_line_length_in_cr_file(tmp_path):
    (tmp_path / "a").write_text("a\rb\r" + "c" * 3 * MAX_LINE_LENGTH, newline="")
    with pytest.raises(InputError, match="line 3: longer than the limit"):
        read_lines(tmp_path / "a")
