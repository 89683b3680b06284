"""Printing an answer in the format asked for."""

import shutil
import sys
from collections.abc import Callable
from enum import StrEnum
from typing import Any

from simkit.present.page import Page
from simkit.present.tables import Table, json_text
from simkit.text import printable
lazy from simkit.charts import save
lazy from simkit.present.finding import Finding


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"
    markdown = "markdown"


def _width() -> int | None:
    """Where to fold lines: in a terminal, but not in a file or a pipe."""
    return shutil.get_terminal_size().columns - 1 if sys.stdout.isatty() else None


def show_page(page: Page, form: str = Format.table) -> None:
    print(page.markdown() if form == Format.markdown else page.text(_width()))


def show_table(table: Table, form: str) -> None:
    if form == Format.csv:
        print(table.csv(), end="")
    elif form == Format.table:
        print(table.text(width=_width()))
    else:
        print(table.json() if form == Format.json else table.markdown())


def write_chart(draw: Callable[[Any], Any], path: str | None) -> None:
    if path is not None:
        save(draw, path)
        print(f"Wrote {printable(path)}", file=sys.stderr)


def show(finding: Finding, form: str = Format.table, plot: str | None = None) -> None:
    """Print a finding, and write its chart if asked. CSV holds the table alone, so the words go to stderr."""
    table = Table.of(finding.table)
    if form == Format.json:
        print(json_text({"verdict": finding.verdict, "notes": list(finding.notes), "table": table.records()}))
    elif form == Format.csv:
        show_table(table, form)
        print(Page([finding.verdict, *finding.notes]).text(), file=sys.stderr)
    else:
        show_page(finding.page(most_rows=None), form)
    write_chart(finding.draw, plot)
