"""The command line. It parses, calls and prints; bad input exits 2 with one message."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence

_STOPPED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and give its exit code."""
    if arguments is None:
        # Most of a short command is importing, which makes no garbage, and looking for it costs a tenth of the time.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name that the terminal cannot spell is no reason to stop
    try:
        from simkit.cli.app import run_command

        code = run_command(list(sys.argv[1:] if arguments is None else arguments))
        sys.stdout.flush()
    except KeyboardInterrupt:
        code = _STOPPED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains as it exits
        return 141
    if code == _STOPPED:  # Typer gives this code too
        print("simkit: Stopped.", file=sys.stderr)
    return code
