import csv
import io
import json
from html.parser import HTMLParser

import numpy as np
import pytest
from markdown_it import MarkdownIt

from simkit.present.tables import Table, fenced, printable, spelt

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
    "render", [Table.html, lambda table: MarkdownIt().enable("table").render(table.markdown())], ids=["html", "md"]
)
def test_names_stay_text(render):
    page = Cells(render(Table(["name"], [[name] for name in AWKWARD])))
    assert page.cells == AWKWARD
    assert page.tags <= {"table", "thead", "tbody", "tr", "th", "td", "span"}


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
    assert "\x1b" not in Table(["a"], [["\x1b[31m"]]).text()


def test_text_aligns_figures_right_and_wide_letters_by_their_width():
    assert Table(["name", "n"], [["名名名", 5], ["a", 100]]).text() == "name      n\n名名名    5\na       100"


def test_the_last_column_folds_to_a_terminal():
    lines = Table(["a", "meaning"], [["x", "word " * 30]]).text(width=40).splitlines()
    assert max(map(len, lines)) <= 40
    assert " ".join(lines).split().count("word") == 30


def test_a_code_block_cannot_be_closed_from_inside():
    (token,) = MarkdownIt().parse(fenced("a\n```\nb"))
    assert token.content == "a\n```\nb\n"


def test_values_are_spelt_as_typed():
    assert [spelt(v) for v in (True, None, (8, 6), 0.1 + 0.2, np.int8(3))] == ["true", "none", "[8,6]", "0.3", "3"]
