"""Running commands as a user would, away from the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support import ROOT

_LEFT_OUT = shutil.ignore_patterns(".git", ".venv*", ".*_cache", ".hypothesis", ".simkit-*", "out", "build", "dist")


def copy_of_repository(target):
    shutil.copytree(ROOT, target, ignore=_LEFT_OUT)
    return target


def command(*words, folder, **variables):
    """Run with this Python's scripts on the path, and no screen."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "MPLBACKEND": "Agg"} | variables
    return subprocess.run(
        list(map(str, words)), cwd=folder, env=environment, capture_output=True, text=True, timeout=600
    )


def succeeds(*words, folder, **variables):
    done = command(*words, folder=folder, **variables)
    assert done.returncode == 0, f"{done.stdout[-1500:]}\n{done.stderr[-4000:]}"
    return done.stdout


def executed(notebook_path):
    """The notebook after a run in its own folder, on this Python."""
    import nbformat
    from nbclient import NotebookClient

    notebook = nbformat.read(notebook_path, as_version=4)
    folder = {"metadata": {"path": str(notebook_path.parent)}}
    return NotebookClient(notebook, timeout=300, kernel_name="python3", resources=folder).execute()


def complaints(notebook):
    """The errors and the standard error that a notebook's cells show."""
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", ()))
    return [output for output in outputs if output.output_type == "error" or output.get("name") == "stderr"]
