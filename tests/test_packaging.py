"""simkit, installed away from the checkout. The new environment borrows this one's dependencies, to be quick."""

import site
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.scratch import copy_of_repository, succeeds

OFFLINE = ("--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir", "--disable-pip-version-check", "-q")


def wheel(source):
    succeeds(sys.executable, "-m", "build", "--wheel", "--no-isolation", folder=source)
    (built,) = (source / "dist").glob("*.whl")
    return built


def git_url(source):
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")
    for words in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "Everything"]):
        succeeds("git", *words, folder=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_installed_simkit_runs_and_starts_a_project(package, tmp_path):
    home, work = tmp_path / "environment", tmp_path / "work"
    work.mkdir()
    venv.create(home, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(home)}))
    # Folders named in a .pth file are not searched for .pth files, so the editable checkout stays out of reach.
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))

    def installed(program, *words, folder=work):
        return succeeds(home / "bin" / program, *words, folder=folder, PYTHONPATH="")

    source = copy_of_repository(tmp_path / "source")
    installed("python", "-m", "pip", "install", "--ignore-installed", *OFFLINE, package(source))
    source.rename(tmp_path / "gone")

    assert Path(installed("python", "-c", "import simkit; print(simkit.__file__)").strip()).is_relative_to(packages)
    assert "50.0%" in installed("simkit", "run", "takeover")
    assert "Bandits" in installed("simkit", "run", "war", "--trials", "1000")
    installed("simkit", "init", "project")
    assert {path.suffix for path in (work / "project").rglob("*.*")} == {".toml", ".csv", ".py", ".ipynb"}
    assert "escaped" in installed("simkit", "run", "heist.py:Heist", "--format", "csv", folder=work / "project")
