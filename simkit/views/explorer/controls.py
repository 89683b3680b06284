"""The column of controls: the main ones, a search, and the groups."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from html import escape
from typing import Any

import ipywidgets as widgets

from simkit.model import Model, Parameter
from simkit.present.wording import capital
from simkit.text import printable
from simkit.views.explorer.groups import arranged
from simkit.views.explorer.values import adjustable, in_force, stops, takes_several, written

_MOST_STOPS = 201
_MOST_LISTED = 60

type Change = Callable[[str, Any], None]
"""Takes a parameter's name and its value. Text is read as if typed, and empty text unsets it."""


def text(words: object) -> str:
    """Words as HTML. The span keeps a notebook from reading what lies between dollar signs as mathematics."""
    return escape(printable(words, lines=True)).replace("$", "<span>$</span>")


def styled[W: widgets.DOMWidget](widget: W, part: str) -> W:
    return widget.add_class(f"simkit-{part}")


class Control:
    """One parameter: its label and help, a slider or a drop-down (`picker`), and a `box` to type in."""

    def __init__(self, parameter: Parameter, change: Change) -> None:
        self.parameter, self._change = parameter, change
        self._offered: list[Any] = []
        self._value: Any = None
        self._showing = False
        is_list = bool(parameter.choices or parameter.readings)
        self.picker = (
            widgets.Dropdown() if is_list else widgets.IntSlider(readout=False, continuous_update=False, max=0)
        )
        self.box = widgets.Text(continuous_update=False)
        self.reset = styled(widgets.Button(description="↺", tooltip="Back to the default"), "reset")
        self._help = styled(widgets.HTML(), "help")
        self.picker.observe(self._picked, "index" if is_list else "value")
        self.box.observe(self._typed, "value")
        self.reset.on_click(lambda _: change(parameter.name, ""))

        has_picker = is_list or parameter.kind in ("int", "float")
        has_box = not parameter.choices or takes_several(parameter)
        label = capital(parameter.label) + f" ({parameter.unit})" * (parameter.unit not in parameter.label)
        parts = [
            widgets.HTML(f"<b>{text(label)}</b> <code>{text(parameter.name)}</code>"),
            styled(widgets.HBox([*[self.picker] * has_picker, *[self.box] * has_box, self.reset]), "inputs"),
            self._help,
        ]
        self.widget = styled(widgets.VBox(parts), "control")

    @property
    def value(self) -> Any:
        """The value being played. Setting it is as typing it."""
        return self._value

    @value.setter
    def value(self, value: Any) -> None:
        self._change(self.parameter.name, value)

    def _typed(self, _: object) -> None:
        if not self._showing:
            self.value = self.box.value

    def _picked(self, _: object) -> None:
        if self._showing:
            return
        value = self._offered[self.picker.index if isinstance(self.picker, widgets.Dropdown) else self.picker.value]
        self._showing = True
        self.box.value = written(value)  # in case it is refused
        self._showing = False
        self.value = f'"{value}"' if isinstance(value, str) and '"' not in value else value

    def show(self, parameter: Parameter, value: Any, is_set: bool, is_refused: bool) -> None:
        """A refused value stays as it was typed, to be mended."""
        self.parameter, self._value, self._showing = parameter, value, True
        (self.widget.add_class if is_refused else self.widget.remove_class)("simkit-refused")
        self.reset.disabled = not (is_set or is_refused)
        if not is_refused:
            self.box.value = written(value)
            self._place(value)
            readings = parameter.readings.items()
            reading = next((f": {words}" for each, words in readings if each == value), "")
            about = parameter.help.removesuffix(f" ({parameter.label})").rstrip(".")
            self._help.value = text(about + reading)
        self._showing = False

    def _place(self, value: Any) -> None:
        offered = stops(self.parameter, value, _MOST_STOPS)
        if isinstance(self.picker, widgets.Dropdown):
            if offered != self._offered:
                self.picker.options = list(map(written, offered))
            self._offered, self.picker.index = offered, offered.index(value)
        elif offered:
            if value not in self._offered or offered[-1] > self._offered[-1]:  # it never shrinks under the pointer
                self._offered = offered if value in offered else [value, *offered]
            with self.picker.hold_sync():
                self.picker.max, self.picker.value = len(self._offered) - 1, self._offered.index(value)


class Controls(Mapping[str, Control]):
    """The controls by parameter. Each is made when first seen, as a large map has thousands."""

    def __init__(self, change: Change, only: Sequence[str] | None, leading: Collection[str]) -> None:
        self._change, self._only, self._leading = change, only, leading
        self._made: dict[str, Control] = {}
        self._known: dict[str, Parameter] = {}
        self._kind: type[Model] | None = None
        self.first: list[str] = []
        self.groups: dict[str, list[str]] = {}
        self.search = styled(widgets.Text(), "search")
        self.folds = widgets.Accordion()
        self._list = styled(widgets.VBox(), "list")
        self.widget = styled(widgets.VBox([self.search, self._list]), "controls")
        self.search.observe(lambda _: self._fill(), "value")
        self.folds.observe(lambda _: self._unfold(), "selected_index")

    def __getitem__(self, name: str) -> Control:
        if name not in self._made:
            self._made[name] = Control(self._known[name], self._change)
            self._show(name)
        return self._made[name]

    def __iter__(self) -> Iterator[str]:
        return iter([*self.first, *(name for names in self.groups.values() for name in names)])

    def __len__(self) -> int:
        return len(self._known)

    def __contains__(self, name: object) -> bool:
        return name in self._known

    def show(self, model: Model, given: Collection[str], refused: Collection[str]) -> None:
        """Make every control read what this model plays, and rebuild them if it has other parameters."""
        self._model, self._given, self._refused = model, given, refused
        known = adjustable(model)
        if self._only is not None:
            listed = model.parameters()
            inside = [name for name in known if name.partition(".")[0] in self._only]
            named = [name for name in self._only if name in listed and listed[name].kind != "table"]
            known = {name: known.get(name) or listed[name] for name in (*named, *inside)}
        is_new = type(model) is not self._kind
        is_rebuilt, self._known, self._kind = is_new or list(known) != list(self._known), known, type(model)
        self._made = {name: made for name, made in self._made.items() if name in known and not is_new}
        for name in self._made:
            self._show(name)
        if is_rebuilt:
            self._arrange()

    def _show(self, name: str) -> None:
        self._made[name].show(
            self._known[name], in_force(self._model, name), name in self._given, name in self._refused
        )

    def _arrange(self) -> None:
        is_whole = self._only is None or len(self._known) > _MOST_LISTED
        self.first, self.groups = (
            arranged(self._model, self._known, self._leading) if is_whole else (list(self._known), {})
        )
        self.search.placeholder = f"Search all {len(self)} settings"
        self.search.layout.display = None if self.groups or self.search.value else "none"
        self.folds.selected_index = None
        self.folds.children = [widgets.VBox() for _ in self.groups]
        self.folds.titles = [f"{printable(title)} ({len(names)})" for title, names in self.groups.items()]
        self._fill()

    def _listed(self, names: Sequence[str]) -> list[widgets.Widget]:
        more = len(names) - _MOST_LISTED
        rest = [widgets.HTML(f"And {more:,} more: search for them by name.")] if more > 0 else []
        return [*(self[name].widget for name in names[:_MOST_LISTED]), *rest]

    def _unfold(self) -> None:
        if (place := self.folds.selected_index) is not None:
            self.folds.children[place].children = self._listed(list(self.groups.values())[place])

    def found(self) -> list[str]:
        """The parameters that have each word of the search in their name or label; then in their help or group."""
        words = self.search.value.casefold().split()
        titles = {name: title for title, names in self.groups.items() for name in names}

        def has(*texts: str) -> bool:
            return all(word in " ".join(texts).casefold() for word in words)

        named = [name for name in self if has(name, self._known[name].label)]
        described = [name for name in self if has(name, self._known[name].help, titles.get(name, ""))]
        return list(dict.fromkeys(named + described))

    def _fill(self) -> None:
        if self.search.value.strip():
            self._list.children = self._listed(self.found()) or [widgets.HTML("No setting has those words.")]
        else:
            self._list.children = [*self._listed(self.first), self.folds]
