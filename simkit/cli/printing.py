"""Printing an answer in the format asked for."""

import shutil
import sys
from collections.abc import Callable
from enum import StrEnum
from typing import Any

from simkit.present.page import SCREEN_WIDTH, Page
from simkit.present.tables import Table, json_text
from simkit.text import printable
lazy from simkit.charts import save
lazy from simkit.present.finding import Finding

WHOLE = "whole"
"""The format `table` with --all."""
_MORE = "There is more: add --all, or --format csv for a spreadsheet."
_NARROWEST = 40


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"
    markdown = "markdown"


def _width() -> int:
    return max(_NARROWEST, shutil.get_terminal_size().columns - 1) if sys.stdout.isatty() else SCREEN_WIDTH


def show_page(page: Page, form: str = Format.table) -> None:
    """One screen of it, unless the format asks for everything."""
    page = page.brief(_MORE, _width()) if form == Format.table else page
    print(page.markdown() if form == Format.markdown else page.text(_width()))


def log_page(page: Page) -> None:
    """All of it, and unfolded in a file or a pipe, so that a log can be searched."""
    print(page.text(_width() if sys.stdout.isatty() else None))


def show_table(table: Table, form: str) -> None:
    if form == Format.csv:
        print(table.csv(), end="")
    elif form == Format.json:
        print(table.json())
    else:
        show_page(Page([table]), WHOLE if form == Format.table else form)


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
        show_page(finding.page(), form)
    write_chart(finding.draw, plot)
