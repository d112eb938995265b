import pytest

from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.utils.filesystem import lock_directory, replace_atomically
from ldnmt_fairseq.utils.overwriting import OutputDirectory, OutputFile, replace_with_backup


def read_tree(directory):
    files = (path for path in directory.rglob("*") if path.is_file())
    return {str(path.relative_to(directory)): path.read_text() for path in files}


def write_tree(directory, contents):
    for name, text in contents.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)


def write_output(output, text):
    with output.write() as staging_path:
        staging_path.write_text(text)


def test_replace_atomically_keeps_old_file_on_interrupt(tmp_path):
    def write_until_interrupt():
        with replace_atomically(tmp_path / "file") as staging_path:
            staging_path.write_text("new")
            raise KeyboardInterrupt

    write_tree(tmp_path, {"file": "old"})
    with pytest.raises(KeyboardInterrupt):
        write_until_interrupt()
    assert read_tree(tmp_path) == {"file": "old"}


def test_replace_atomically_keeps_symbolic_link(tmp_path):
    write_tree(tmp_path, {"target": "old"})
    (tmp_path / "link").symlink_to("target")
    with replace_atomically(tmp_path / "link") as staging_path:
        staging_path.write_text("new")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "target").read_text() == "new"


def test_lock_deletes_abandoned_staging_directory_unless_it_holds_displaced_files(tmp_path):
    displaced = {".ldnmt-staging-b/model.displaced/notes": "only copy"}
    write_tree(tmp_path, {".ldnmt-staging-a/model/model.pt": "incomplete"} | displaced)
    with lock_directory(tmp_path):
        assert read_tree(tmp_path) == displaced | {".lock": ""}


def test_output_directory_replaces_only_its_entries(tmp_path):
    names = "out/my.mrg", "out/notes/a", "out/.hidden", "out.partial/a", "out.outdated/a"
    user_files = dict.fromkeys(names, "user")
    write_tree(tmp_path, user_files | {"out/marker": "old", "out/shard1": "old"})
    with OutputDirectory(tmp_path / "out", "marker", r"shard\d").write() as directory:
        write_tree(directory, {"marker": "new"})
    assert read_tree(tmp_path) == user_files | {"out/marker": "new"}


def test_output_directory_rejects_directory_without_marker(tmp_path):
    write_tree(tmp_path, {"model.pt": "user"})
    with pytest.raises(InputError, match="files that ldnmt did not write"):
        OutputDirectory(tmp_path, "marker").require_replaceable()


def test_output_file_replaces_only_recognized_contents(tmp_path):
    output = OutputFile(tmp_path / "new/out", "report", lambda path: "by tool" in path.read_text())
    write_output(output, "first, by tool")
    write_output(output, "user")
    with pytest.raises(InputError, match="not a known output of `ldnmt report`"):
        write_output(output, "third")
    assert read_tree(tmp_path) == {"new/out": "user"}


def test_replace_with_backup_keeps_each_different_version(tmp_path):
    for text in ("", "first", "first", "second", "third"):
        with replace_with_backup(tmp_path / "new/out") as staging_path:
            staging_path.write_text(text)
    expected = {"new/out": "third", "new/out.1.bak": "first", "new/out.2.bak": "second"}
    assert read_tree(tmp_path) == expected


def test_output_file_rejects_input_under_another_name(tmp_path):
    write_output(output := OutputFile(tmp_path / "out", "average"), "first")
    (tmp_path / "link").symlink_to("out")
    with pytest.raises(InputError, match="would overwrite the input"):
        output.require_replaceable([None, tmp_path / "missing", tmp_path / "link"])
