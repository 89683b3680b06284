"""Running commands as a user would, away from the checkout."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from tests.support import ROOT

PATIENCE = 120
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


def free_port():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return min(free.getsockname()[1], 65000)


@contextmanager
def running(folder, ready, *words, **variables):
    """A server of this test's own, and what it printed by the time that it was ready."""
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment, log = os.environ | {name: str(folder / f".{name}") for name in homes} | variables, folder / ".log"
    with (
        log.open("w") as out,
        subprocess.Popen([sys.executable, "-m", *words], cwd=folder, env=environment, stdout=out, stderr=out) as server,
    ):
        try:
            deadline = time.monotonic() + PATIENCE
            while ready not in log.read_text():
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.1)
            yield server, log.read_text()
        finally:
            server.terminate()


@contextmanager
def jupyterlab(folder, *arguments):
    """The port and token of a JupyterLab on loopback that asks nothing of the internet."""
    port, token = free_port(), secrets.token_hex()
    local = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}", "--ServerApp.port_retries=0"]
    offline = [
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    with running(folder, "is running at", "jupyterlab", *arguments, *local, *offline, JUPYTER_TOKEN=token):
        yield port, token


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
