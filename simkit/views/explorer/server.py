"""The explorer as a page, served by Voilà to this user on this machine alone."""

import logging
import secrets
import signal
import tempfile
import threading
import webbrowser
from collections.abc import Callable
from html import escape
from pathlib import Path

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from traitlets.config import Config
from voila.app import Voila

from simkit.batch.options import RunOptions

# Voilà's page would fetch icons from the web, and hang on them where there is none.
_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'"


class _ThisPython(KernelSpecManager):
    """With no installed kernels to choose from, Jupyter runs the Python that simkit is in."""

    def _kernel_dirs_default(self) -> list[str]:
        return []


class _Server(Voila):
    listening: Callable[[str], None]

    def launch_browser(self) -> None:
        self.listening(f"{self.connection_url}?token={self.token}")


def serve(name: str, settings: list[str], options: RunOptions, port: int, browse: bool) -> None:
    """Serve until Ctrl-C, on the first free port from `port` on."""
    with tempfile.TemporaryDirectory(prefix="simkit-") as private:
        arguments = str(Path.cwd()), name, settings, options
        cell = nbformat.v4.new_code_cell(f"from simkit.views.explorer.page import page\npage{arguments!r}")
        about = {"title": f"simkit explore {name}", "kernelspec": {"name": "python3", "display_name": "Python"}}
        nbformat.write(nbformat.v4.new_notebook(cells=[cell], metadata=about), Path(private, "explorer.ipynb"))

        def listening(address: str) -> None:
            print(f"The explorer is at this address, which is for you alone. Ctrl-C stops it.\n{address}", flush=True)
            if browse:  # by way of a private file, since other users can read the arguments of a browser
                door = Path(private, "open.html")
                door.write_text(f'<meta http-equiv="refresh" content="0;url={escape(address)}">', encoding="utf-8")
                threading.Thread(target=webbrowser.open, args=[door.as_uri()], daemon=True).start()

        voila = {
            "kernel_spec_manager_class": _ThisPython,
            "file_allowlist": [],
            "allow_template_override": "NO",
            "allow_theme_override": "NO",
        }
        server = _Server(
            config=Config(VoilaConfiguration=voila, MappingKernelManager={"transport_encryption": "auto"}),
            config_file_paths=[],  # a voila.py in the working folder would be run, and could open the server to all
            notebook_path=str(Path(private, "explorer.ipynb")),
            connection_dir_root=private,
            ip="127.0.0.1",
            port=port,
            token=secrets.token_hex(24),
            # A browser sends its cookie to every port of a host, but only under this path.
            base_url=f"/{secrets.token_hex(8)}/",
            tornado_settings={"allow_remote_access": False, "headers": {"Content-Security-Policy": _POLICY}},
            log_level=logging.ERROR,
        )
        server.listening = listening
        logging.getLogger("tornado").setLevel(logging.ERROR)
        server.initialize([])
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        server.start()
