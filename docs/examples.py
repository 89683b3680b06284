"""Run a page's examples from top to bottom, in the current folder: python docs/examples.py PAGE.md

`python` blocks share one namespace. In `sh` blocks, `simkit` and `cd` run in this process, which saves starting Python
for each; set-up commands are skipped, and a line that is meant to fail ends in `# exits N`. A block that opens with
`# file: PATH` is saved there. `text` blocks are not run.
"""

import os
import re
import shlex
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from simkit.cli.app import run_command

_BLOCK = re.compile(r"^( *)(`{3,})(\w*)[^\n]*\n(.*?)^\1\2 *$", re.MULTILINE | re.DOTALL)
_SET_UP = ("make", "pip", "git", "source")
_EXITS = re.compile(r"# exits (\d+)\b[^#\n]*$")
_FILE = re.compile(r"# file: (\S+)\n")


class BadExample(Exception):  # noqa: N818
    pass


def blocks(page: str) -> Iterator[tuple[int, str, str]]:
    """Each fenced block's first line number, language and code."""
    for found in _BLOCK.finditer(page):
        yield page.count("\n", 0, found.start(4)) + 1, found[3], textwrap.dedent(found[4])


def run_line(line: str) -> None:
    words = shlex.shlex(line, posix=True, punctuation_chars=True)  # as in a shell, an unquoted > splits a word
    words.whitespace_split = True
    match list(words):
        case ["simkit", *arguments]:
            expected = _EXITS.search(line)
            if (status := run_command(arguments)) != (int(expected[1]) if expected else 0):
                raise BadExample(f"This exits {status}: {line}")
        case ["cd", folder]:
            os.chdir(folder)
        case [program, *_] if program not in _SET_UP:
            raise BadExample(f"This cannot be tested, so put it in a text block: {line}")


def run(path: Path) -> None:
    notebook = sys.modules["__main__"] = ModuleType("__main__")  # as in a notebook, so that models reach workers
    for number, language, code in blocks(path.read_text(encoding="utf-8")):
        if saved := _FILE.match(code):
            Path(saved[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(saved[1]).write_text(code[saved.end() :], encoding="utf-8")
        elif language == "python":
            exec(compile("\n" * (number - 1) + code, path, "exec", dont_inherit=True), vars(notebook))
        elif language == "sh":
            for line in code.replace("\\\n", " ").splitlines():
                run_line(line)


if __name__ == "__main__":
    sys.path[0] = ""  # examples import the files that they save, not those of docs/
    run(Path(sys.argv[1]).absolute())
