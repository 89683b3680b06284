from pathlib import Path

from tests.scratch import complaints, executed


def test_everything_in_a_new_project_runs(project):
    project.simkit("init", "my game")
    project.simkit("report", "my game/experiments")
    assert "OK: 3 checked" in project.simkit("check", "my game")
    assert not complaints(executed(project.root / "my game/notebook.ipynb"))


def test_nothing_is_overwritten(project):
    project.write("mine", "game/heist.py")
    assert "heist.py" in project.simkit("init", "game", exits=2)
    assert project.files() == {"game/heist.py": b"mine"}
    Path("game/heist.py").rename("game/README.md")
    project.simkit("init", "game")
    assert project.read("game/README.md") == "mine" and Path("game/heist.py").exists()
    assert "Cannot write" in project.simkit("init", "game/README.md", exits=2)
