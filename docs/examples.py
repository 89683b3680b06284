"""Run a page's examples from top to bottom, in the current folder: python docs/examples.py PAGE.md

The tests do this in a scratch copy of the repository. `python` blocks share one namespace. `sh` blocks run in bash,
but for set-up commands, and a line that is meant to fail ends in `# exits N`. A block that opens with `# file: PATH`
is saved there.
"""

import re
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

SHELLS = ("sh", "bash", "shell")
_BLOCK = re.compile(r"^( *)(`{3,})(\w*)[^\n]*\n(.*?)^\1\2 *$", re.MULTILINE | re.DOTALL)
_SET_UP = re.compile(
    r"\s*(\.venv/bin/)?(make|pipx?|git|source|jupyter|dask|hyperfine|pytest|python3? -m (venv|pip))(\s|$)"
)
_EXITS = re.compile(r"# exits (\d+)\b[^#\n]*$")
_FILE = re.compile(r"# file: (\S+)\n")


def blocks(page: str) -> Iterator[tuple[int, str, str]]:
    """Each fenced block's first line number, language and code."""
    for found in _BLOCK.finditer(page):
        yield page.count("\n", 0, found.start(4)) + 1, found[3], textwrap.dedent(found[4])


def script(code: str) -> str:
    lines = ["set -euo pipefail", "trap 'echo \"failed: $BASH_COMMAND\" >&2' ERR"]
    for line in code.replace("\\\n", " ").splitlines():
        if _SET_UP.match(line):
            continue
        exits = _EXITS.search(line)
        lines.append(f"status=0; {{ {line}\n}} || status=$?; test $status -eq {exits[1]}" if exits else line)
    return "\n".join(lines)


def run(path: Path) -> None:
    notebook = sys.modules["__main__"] = ModuleType("__main__")  # as in a notebook, so that models reach workers
    for line, language, code in blocks(path.read_text(encoding="utf-8")):
        if saved := _FILE.match(code):
            Path(saved[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(saved[1]).write_text(code[saved.end() :], encoding="utf-8")
        elif language in ("python", "py"):
            exec(compile("\n" * (line - 1) + code, path, "exec", dont_inherit=True), vars(notebook))
        elif language in SHELLS and subprocess.run(["bash", "-c", script(code)], stdin=subprocess.DEVNULL).returncode:
            sys.exit(f"{path}, line {line}: this shell example failed.")


if __name__ == "__main__":
    sys.path[0] = ""  # examples import the files that they save, not those of docs/
    run(Path(sys.argv[1]).absolute())
