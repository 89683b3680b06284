"""A report's parts beyond a `Page`'s paragraphs and tables, and how all of them are written as Markdown and HTML."""

import html
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from simkit.present.page import Page
from simkit.present.tables import Table, hypertext, markdown, printable

_STYLE = """
body{font:16px/1.55 system-ui,sans-serif;color:#1f2328;background:#fff;max-width:52rem;margin:2rem auto;padding:0 1rem}
h1{font-size:1.8rem;line-height:1.25}h2{font-size:1.25rem;margin-top:2.4rem;border-bottom:1px solid #d8dee4}
h1+p{font-size:1.1rem;background:#eef5fb;border-left:4px solid #0072b2;padding:.8rem 1rem}h1+p strong{font-weight:500}
h1,h2,p{overflow-wrap:anywhere}img{display:block;max-width:100%;margin:1rem 0}a{color:#0072b2}
table{display:block;overflow-x:auto;border-collapse:collapse;margin:1rem 0;font-size:.9rem}
th,td{padding:.25rem .7rem;border-bottom:1px solid #e6eaee;vertical-align:top}th{border-color:#8c959f}
.r{text-align:right;white-space:nowrap;font-variant-numeric:tabular-nums}th:not(.r){text-align:left}
pre{overflow-x:auto;background:#f6f8fa;padding:.8rem;font-size:.85rem}summary{cursor:pointer;color:#0072b2}
"""


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Chart:
    file: str
    caption: str


@dataclass(frozen=True)
class Folded:
    """A table behind a click."""

    summary: str
    table: Table


@dataclass(frozen=True)
class Files:
    """Links to the files beside the report, which the self-contained page leaves out."""

    paths: Mapping[str, str]


Part = str | Table | Heading | Chart | Folded | Files


def link(text: str, path: str) -> str:
    return f"[{markdown(text)}]({quote(path)})"


def as_markdown(parts: Sequence[Part]) -> str:
    def written(part: Part) -> str:
        match part:
            case Heading(text, level):
                return f"{'#' * level} {markdown(text)}"
            case Chart(file, caption):
                return f"!{link(caption, file)}"
            case Folded(summary, table):
                return f"<details><summary>{hypertext(summary)}</summary>\n\n{table.markdown()}\n\n</details>"
            case Files(paths):
                return " · ".join(link(text, path) for text, path in paths.items())
        return Page([part]).markdown()

    return "\n\n".join(map(written, parts)) + "\n"


def as_html(title: str, parts: Sequence[Part], charts: Mapping[str, bytes]) -> str:
    """One file that needs no other: no script, no font and no picture is fetched."""

    def written(part: Part) -> str:
        match part:
            case Heading(text, level):
                return f"<h{level}>{hypertext(text)}</h{level}>"
            case Chart(file, caption):
                data = quote(charts[file].replace(b"\n", b""), safe=' "=:/;,()<>')
                return f"<img alt=\"{html.escape(printable(caption))}\" src='data:image/svg+xml,{data}'>"
            case Folded(summary, table):
                return f"<details><summary>{hypertext(summary)}</summary>{written(table)}</details>"
            case Files():
                return ""
            case Table():
                return (
                    part.html().replace(' style="text-align:left"', "").replace('style="text-align:right"', "class=r")
                )
        return Page([part]).html().removeprefix("<div>").removesuffix("</div>")

    body = "\n".join(filter(None, map(written, parts)))
    return (
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width,initial-scale=1">\n'
        f"<title>{html.escape(printable(title))}</title>\n<style>{_STYLE}</style>\n</head>\n<body>\n{body}\n</body>\n</html>\n"
    )
