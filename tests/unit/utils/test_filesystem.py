import pytest

from ldnmt_fairseq.utils.filesystem import write_directory_atomically


def test_atomic_directory_write_keeps_old_content_on_error(tmp_path):
    with write_directory_atomically(tmp_path / "model") as directory:
        (directory / "a").write_text("old")

    def write_to_full_device():
        with write_directory_atomically(tmp_path / "model") as directory:
            (directory / "a").symlink_to("/dev/full")
            (directory / "a").write_text("new")

    with pytest.raises(OSError, match="No space"):
        write_to_full_device()
    assert [file.read_text() for file in tmp_path.glob("*/*")] == ["old"]
