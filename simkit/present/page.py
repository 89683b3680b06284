"""A document as a list of blocks: worded once, then shown in a terminal, a notebook, Markdown or a web page."""

import base64
import html
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any
from urllib.parse import quote

lazy import jinja2

from simkit.present.tables import Table, markdown
from simkit.present.terminal import fold, in_parts, shortened, table_text
from simkit.text import printable
lazy from simkit.charts import image
lazy from simkit.charts.svg import small_svg

SCREEN_LINES, SCREEN_WIDTH = 45, 120
MORE_IN_PYTHON = "There is more: .page() shows everything."
_FEWEST_ROWS = 5
_MOST_ROWS_OPEN = 12
_OPENS_A_BLOCK = re.compile(r"^(\d*)((?<=\d)[.)](?= |$)|^>|^[+=-](?![\d.]))")


class Strong(str):
    """A paragraph that stands out."""


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Picture:
    """A chart. Markdown shows its `file`, if it has one; where there can be no picture, `sketch` is shown."""

    draw: Callable[[Any], Any]
    caption: str
    sketch: Table | None = None
    file: str = ""

    @cached_property
    def svg(self) -> bytes:
        return small_svg(self.draw)


@dataclass(frozen=True)
class Folded:
    """A table behind a click."""

    summary: str
    table: Table


@dataclass(frozen=True)
class Link:
    """To a file. A web page links to `page` instead, if that names one, and leaves the link out if that is None."""

    text: str
    path: str
    page: str | None = ""


@dataclass(frozen=True)
class Links:
    links: Sequence[Link]


@dataclass(frozen=True)
class Entry:
    """An item in a list of contents."""

    link: Link
    text: str


type Block = str | Table | Heading | Picture | Folded | Links | Entry


@dataclass(frozen=True, repr=False)
class Page:
    """Text with line breaks in it is kept as it is; other text is a paragraph. Empty blocks are left out.

    `extras` follow the blocks, but a `brief` page has them only as far as there is room. A page that `is_partial`
    leaves out something that could be asked for.
    """

    blocks: Sequence[Block]
    extras: Sequence[Block] = ()
    is_partial: bool = False

    def __iter__(self) -> Iterator[Block]:
        return filter(None, [*self.blocks, *self.extras])

    def brief(self, more: str, width: int = SCREEN_WIDTH) -> Page:
        """As much as fits one screen. If that is not everything, it ends with `more`: how to ask for the rest."""

        def fits(*blocks: Block) -> bool:
            return Page(blocks).text(width).count("\n") < SCREEN_LINES

        def cut(blocks: Sequence[Block], rows: int) -> list[Block]:
            return [shortened(block, rows) if isinstance(block, Table) else block for block in blocks]

        def fitted(before: Sequence[Block], blocks: Sequence[Block]) -> list[Block]:
            """The blocks with as many rows as there is room for, or none of them."""
            sizes = range(SCREEN_LINES, _FEWEST_ROWS - 1, -1)
            at = bisect_left(sizes, True, key=lambda rows: fits(*before, *cut(blocks, rows), more))
            return cut(blocks, sizes[at]) if at < len(sizes) else []

        everything = [*self, *[more] * self.is_partial]
        if cut(everything, SCREEN_LINES) == everything and fits(*everything):
            return Page(everything)
        main, extras = list[Block](), list[Block]()
        for block in filter(None, self.blocks):
            first, *overflow = in_parts(block, width) if isinstance(block, Table) else [block]
            main.append(first)
            extras += overflow
        while len(main) > 1 and not fits(*cut(main, _FEWEST_ROWS), more):
            # Long passages go before single sentences, which hold the caveats.
            passages = [at for at, block in enumerate(main) if isinstance(block, str) and "\n" in block]
            del main[max(passages, default=-1)]
        shown = fitted([], main) or main
        for extra in filter(None, [*extras, *self.extras]):
            added = fitted(shown, [extra])
            if added != [extra]:
                return Page([*shown, *(added if getattr(extra, "along", None) is None else ()), more])
            shown += added
        return Page([*shown, more])

    def text(self, width: int | None = None) -> str:
        """For a terminal, folded at `width` if that is given."""
        return "\n\n".join(filter(None, (_text(block, width) for block in self)))

    def markdown(self) -> str:
        return "\n\n".join(filter(None, map(_markdown, self)))

    def html(self) -> str:
        """For a notebook's cell, where long tables are folded."""

        def source(picture: Picture) -> str:
            return f"data:image/png;base64,{base64.b64encode(image(picture.draw, dpi=96)).decode()}"

        blocks = [folded(block, _MOST_ROWS_OPEN) if isinstance(block, Table) else block for block in self]
        return _templates().get_template("cell.html").render(blocks=blocks, source=source)

    def web_page(self) -> str:
        """One file that fetches nothing, titled by its first heading. Each picture is in it twice: wide and narrow."""

        def source(picture: Picture, narrow: bool = False) -> str:
            svg = (small_svg(picture.draw, narrow) if narrow else picture.svg).replace(b"\n", b"")
            return "data:image/svg+xml," + quote(svg, safe="=:/;,()" if narrow else "=:/;,() ")  # a space ends a srcset

        title = next((block.text for block in self.blocks if isinstance(block, Heading)), "")
        return _templates().get_template("page.html").render(title=title, blocks=self, source=source)

    def __repr__(self) -> str:
        return self.text(SCREEN_WIDTH)

    _repr_html_ = html


class Shown:
    """An answer that shows itself on one screen. Its `page()` holds everything."""

    def page(self) -> Page:
        raise NotImplementedError

    def brief(self) -> Page:
        return self.page().brief(MORE_IN_PYTHON)

    def __repr__(self) -> str:
        return repr(self.brief())

    def _repr_html_(self) -> str:
        return self.brief().html()


def folded(table: Table, most_rows_open: int) -> Table | Folded:
    if len(table.rows) <= most_rows_open:
        return table
    return Folded(table.caption or f"The figures ({len(table.rows):,} rows)", replace(table, caption=""))


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader("simkit.present")
    templates = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    templates.filters["printable"] = printable
    for kind in (Strong, Heading, Picture, Folded, Links, Entry, Table):
        templates.tests[kind.__name__] = lambda block, kind=kind: isinstance(block, kind)
    return templates


def _text(block: Block, width: int | None) -> str:
    match block:
        case Table():
            return table_text(block, width)
        case Folded(table=inner) | Picture(sketch=inner) | Heading(text=inner):
            return _text(inner or "", width)
        case Links(links):
            return _text(", ".join(link.path for link in links), width)
        case Entry(link, text):
            return _text(f"{link.text} {text}", width)
    text = printable(block, lines=True)
    if width is None:
        return text
    lines = (fold(line, width, " " * (len(line) - len(line.lstrip()))) for line in text.split("\n"))
    return "\n".join(piece for line in lines for piece in line)


def _markdown(block: Block | Link) -> str:
    match block:
        case Table():
            return block.markdown()
        case Heading(text, level):
            return f"{'#' * level} {markdown(text)}"
        case Picture(caption=caption, sketch=sketch, file=file):
            return f"!{_markdown(Link(caption, file))}" if file else _markdown(sketch or "")
        case Folded(summary, table):
            return f"<details><summary>{html.escape(summary)}</summary>\n\n{table.markdown()}\n\n</details>"
        case Link(text, path):
            return f"[{markdown(text)}]({quote(path)})"
        case Links(links):
            return " · ".join(map(_markdown, links))
        case Entry(link, text):
            return f"- **{_markdown(link)}**\n\n  {_paragraph(text)}"
    if "\n" in block:
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block))])  # nothing inside can close it
        return f"{fence}text\n{printable(block, lines=True)}\n{fence}"
    return f"**{markdown(block.strip())}**" if isinstance(block, Strong) else _paragraph(block)


def _paragraph(text: str) -> str:
    return _OPENS_A_BLOCK.sub(r"\1\\\2", markdown(text.strip()))
