import csv
import io
import json
from html.parser import HTMLParser

import numpy as np
import pytest
from markdown_it import MarkdownIt

from simkit.present.page import Heading, Page, Strong
from simkit.present.tables import Figure, Table
from simkit.present.terminal import table_text
from simkit.stats.estimate import Estimate
from simkit.text import printable, spelt

AWKWARD = ["<script>x</script>", "=1+1", "$x$", "[bold](y)", "a|b", "_a_", "**b**", "a\\|b", "&amp;", "`c`", "Ünï 名"]


class Cells(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.cells, self.tags, self._inside = [], set(), False
        self.feed(page)

    def handle_starttag(self, tag, _):
        self.tags.add(tag)
        if tag == "td":
            self._inside = True
            self.cells.append("")

    def handle_endtag(self, tag):
        self._inside &= tag != "td"

    def handle_data(self, data):
        if self._inside:
            self.cells[-1] += data


@pytest.mark.parametrize(
    "render", [Page.html, lambda page: MarkdownIt().enable("table").render(page.markdown())], ids=["html", "md"]
)
def test_names_stay_text(render):
    page = Cells(render(Page([Table(["name"], [[name] for name in AWKWARD])])))
    assert page.cells == AWKWARD
    assert page.tags <= {"div", "table", "thead", "tbody", "tr", "th", "td", "span"}


def test_csv_defuses_formulas_but_not_numbers():
    cells = ["=1+1", "@a", " -x", "+a", -3, "-3", -0.5, np.nan, np.inf, 'a,"b"', (8, 6), None]
    _, row = csv.reader(io.StringIO(Table(["x"] * len(cells), [cells]).csv()))
    assert row == ["'=1+1", "'@a", "' -x", "'+a", "-3", "-3", "-0.5", "", "inf", 'a,"b"', "[8,6]", "none"]


def test_json_is_strict():
    table = Table.of({"mean": np.array([np.nan, np.inf, 0.5])})
    assert json.loads(table.json(), parse_constant=pytest.fail) == [{"mean": None}, {"mean": "inf"}, {"mean": 0.5}]


def test_control_characters_cannot_steer_a_terminal():
    assert printable("a\x1b[2J\nb") == "a\\x1b[2J\\nb"
    assert printable("a\r\nb", lines=True) == "a\\r\nb"
    assert "\x1b" not in table_text(Table(["a"], [["\x1b[31m"]]))


def test_text_aligns_figures_right_and_wide_letters_by_their_width():
    assert (
        table_text(Table(["name", "n"], [["名名名", 5], ["a", 100]])) == "  name      n\n  名名名    5\n  a       100"
    )


def test_the_last_column_folds_to_a_terminal():
    lines = table_text(Table(["a", "meaning"], [["x", "word " * 30]]), 40).splitlines()
    assert max(map(len, lines)) <= 40
    assert " ".join(lines).split().count("word") == 30


def test_a_code_block_cannot_be_closed_from_inside():
    (token,) = MarkdownIt().parse(Page(["a\n```\nb"]).markdown())
    assert token.content == "a\n```\nb\n"


def test_values_are_spelt_as_typed():
    assert [spelt(v) for v in (True, None, (8, 6), 0.1 + 0.2, np.int8(3))] == ["true", "none", "[8,6]", "0.3", "3"]


@pytest.mark.parametrize("kind", [str, Strong, Heading])
@pytest.mark.parametrize(
    "text", ["1. first", "12) b", "3.", "- a", "+ a", "---", "# a", "a #", ">5", "    a", "-1.5 b"]
)
def test_text_opens_no_markdown_list_heading_or_quotation(kind, text):
    _, inline, _ = MarkdownIt().parse(Page([kind(text)]).markdown())
    assert "".join(token.content for token in inline.children) == text.strip()


def test_a_cell_aligns_by_what_it_is_and_not_by_how_it_reads():
    table = Table(list("abcd"), [[Estimate(0.5, 0.4, 0.6, True), Figure("+1 points"), "12", True]])
    assert table.figure_columns() == [True, True, False, False]
    assert table.words()[1] == ["50.0% (40.0% to 60.0%)", "+1 points", "12", "true"]
