"""Charts as small SVG files, since every version of a report stays in its repository."""

import re
from collections.abc import Callable, Iterator
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from simkit.charts.output import image

_SVG = "http://www.w3.org/2000/svg"
_FONTS = "DejaVu Sans,Verdana,Arial,sans-serif"  # the chart is laid out for the first, and the second is as wide
_DEFAULT_FONTS = re.compile(r"; font-family: 'DejaVu Sans',[^;]*")
_LENGTHS = ("d", "x", "y", "width", "height")
_DECIMAL = re.compile(r"-?\d+\.\d+")


def small_svg(draw: Callable[[Any], Any], narrow: bool = False) -> bytes:
    root = ElementTree.fromstring(image(draw, "svg", narrow=narrow))
    root[:] = list(_shortened(root))
    root.attrib |= {"xmlns": _SVG, "font-family": _FONTS}
    root.tag, root.text = "svg", "\n"
    return ElementTree.tostring(root, "unicode").encode() + b"\n"


def _shortened(parent: Element) -> Iterator[Element]:
    """Its children, with lengths to a hundredth of a point, and without the groups that only bear a name."""
    for element in parent:
        element.tag, children = element.tag.rpartition("}")[2], list(_shortened(element))
        if element.tag == "g" and element.attrib.keys() <= {"id"}:
            yield from children
            continue
        element[:], element.tail = children, None if parent.tag == "text" else "\n"
        element.text = element.text if element.tag in ("text", "tspan", "style") else None
        attributes = {name.rpartition("}")[2]: _short(name, value) for name, value in element.items()}
        element.attrib = {name: value for name, value in attributes.items() if value}
        yield element


def _short(name: str, value: str) -> str:
    if name == "style":
        return _DEFAULT_FONTS.sub("", value).replace(": ", ":").replace("; ", ";")
    if name in _LENGTHS:
        return " ".join(_DECIMAL.sub(lambda number: f"{round(float(number[0]), 2) + 0.0:g}", value).split())
    return "" if name == "transform" and value.startswith("rotate(-0 ") else value
