from dataclasses import dataclass
from pathlib import Path

import pytest

from simkit.cli import main


@dataclass
class Project:
    """A designer's repository, which is also the current folder."""

    root: Path
    capsys: pytest.CaptureFixture

    def write(self, text, name="experiments/duel.toml"):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def read(self, name):
        return (self.root / name).read_text(encoding="utf-8")

    def edit(self, name, old, new):
        assert old in self.read(name)
        self.write(self.read(name).replace(old, new), name)

    def simkit(self, *words, exits=0):
        """Everything that the command printed."""
        code, printed = main(words), "".join(self.capsys.readouterr())
        assert code == exits, printed
        return printed

    def files(self, folder="."):
        paths = (path for path in (self.root / folder).rglob("*") if path.is_file())
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in paths}


@pytest.fixture
def project(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path, capsys)
