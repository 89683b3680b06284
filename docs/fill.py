"""Fill each `<!-- parameters: Model -->` ... `<!-- end -->` block of the docs from that model's declaration."""

import argparse
import re
import sys
from pathlib import Path

from simkit import registry
from simkit.batch.declaration import measures_table, parameters_table, rulings_table
from simkit.errors import InputError
from simkit.present.page import Page
from simkit.present.tables import Table

_OPENING = re.compile(r"^<!-- parameters:", re.MULTILINE)
_BLOCK = re.compile(r"^(<!-- parameters: (\w+) -->)\n(?:(?!<!-- parameters:).*\n)*?(<!-- end -->)$", re.MULTILINE)


def tables(name: str) -> str:
    model = registry.model(name)()
    parameters = parameters_table(model, model.settings())
    parameters = Table(["default" if column == "value" else column for column in parameters.columns], parameters.rows)
    page = Page([table for table in (parameters, rulings_table(model), measures_table(model)) if table.rows])
    return page.markdown().replace("(in force)", "(default)")


def filled(text: str) -> str:
    text, blocks = _BLOCK.subn(lambda block: f"{block[1]}\n\n{tables(block[2])}\n\n{block[3]}", text)
    if blocks != len(_OPENING.findall(text)):
        raise InputError("a block needs <!-- parameters: Model --> on one line, and <!-- end --> on a later one.")
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", type=Path, default=sorted(Path(__file__).parent.glob("*.md")))
    parser.add_argument("--check", action="store_true", help="change nothing, and exit 1 if a page is out of date")
    arguments, stale = parser.parse_args(), []
    for page in arguments.pages:
        old = page.read_text(encoding="utf-8")
        try:
            new = filled(old)
        except InputError as error:
            sys.exit(f"{page}: {error}")
        if new != old and arguments.check:
            stale.append(str(page))
        elif new != old:
            page.write_text(new, encoding="utf-8")
    if stale:
        sys.exit(f"Out of date. Run: python docs/fill.py {' '.join(stale)}")


if __name__ == "__main__":
    main()
