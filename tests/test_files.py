import ntpath
import shlex
from pathlib import Path
from types import SimpleNamespace

import pytest

from simkit import files
from simkit.errors import InputError
from simkit.text import command_line


def test_a_file_with_no_seal_is_kept_unless_nothing_changes(tmp_path):
    path = tmp_path / "figures.csv"
    for content in (b"a\n", b"a\n", b"b\n"):
        files.write_file(path, content)
    assert {p.name: p.read_bytes() for p in tmp_path.iterdir()} == {"figures.csv": b"b\n", "figures.kept-1.csv": b"a\n"}


def test_a_failed_write_leaves_the_file_whole(tmp_path, monkeypatch):
    def in_use(path, target):
        raise PermissionError(13, "Access is denied")

    path = files.write_file(tmp_path / "a.xml", b"<a/>\n")
    monkeypatch.setattr(Path, "replace", in_use)
    with pytest.raises(InputError, match="spreadsheet"):
        files.write_file(path, b"<b/>\n")
    assert list(tmp_path.iterdir()) == [path] and files.unsealed(path.read_bytes()) == b"<a/>\n"


def test_windows_paths_get_forward_slashes_on_any_drive(monkeypatch):
    monkeypatch.setattr(files, "os", SimpleNamespace(path=ntpath, fspath=str))
    assert files.portable(r"C:\game\data\a.csv", r"C:\game\experiments") == "../data/a.csv"
    assert files.portable(r"D:\data\a.csv", r"C:\game") == "D:/data/a.csv"


def test_a_command_has_double_quotes_where_they_are_safe():
    assert command_line(["run", "days <= 14", "lv=1..5"]) == 'run "days <= 14" lv=1..5'
    words = ["$HOME", 'a"b', "it's", "", "a\\"]
    assert shlex.split(command_line(words)) == words and command_line(["$HOME"]) == "'$HOME'"
