"""The explorer's widgets, and what happens when one is moved."""

import inspect
import os
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from importlib.resources import files
from typing import Any

import ipywidgets as widgets

from simkit import charts
from simkit.batch.loading import blaming_rules
from simkit.batch.options import Options, RunOptions
from simkit.campaigns.loading import load_model
from simkit.errors import InputError, unknown
from simkit.model import Model
from simkit.present.wording import capital, meaning
from simkit.text import printable, spelt
from simkit.views.explorer import answers
from simkit.views.explorer.controls import Controls, styled, text
from simkit.views.explorer.copies import Copies
from simkit.views.explorer.following import Watch, newest
from simkit.views.explorer.setting import Setting
from simkit.views.explorer.values import read, stops

TRIALS = 4_000
"""Few enough for the slowest bundled model to redraw within a second."""
_SHORT_RANGE = 41
_MOST_TYPED_ACROSS = 200
_COPY = "navigator.clipboard.writeText(this.nextSibling.textContent).then(() => this.textContent = 'Copied')"


def cause(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return "Stopped. Move a control to play again."
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


def alert(words: str) -> str:
    return f'<p class="simkit-error" role="alert">{text(words)}</p>'


class Explorer:
    """`model` is the variant on screen, `pinned` the one it is seen against, and `controls` the controls by parameter.

    `source` names the file of the model as a command does. The explorer then follows edits to it.
    """

    def __init__(self, model: Model, names: Sequence[str] | None, options: RunOptions, source: str = "") -> None:
        self._options: RunOptions = {"progress": False, **options}
        if not (options.get("trials") or options.get("precision")):
            self._options["trials"] = TRIALS
        self._seed = Options.of(**self._options).seed
        for name in names or ():
            if name not in model.parameters():
                raise unknown("parameter", name, model.parameters(), f"for {type(model).__name__}")
        self._setting, self._source = Setting(model), source
        self._typed_across: dict[str, Sequence[Any]] = {}
        self._unreadable: set[str] = set()
        self._is_stale = self._is_busy = False
        self._lock = threading.RLock()  # JupyterLab moves widgets on one thread and runs cells on another
        self._copies: Copies | None = None
        self.pinned: Model | None = None
        self.controls = Controls(self._change, names, list(model.given()))
        self._lay_out()
        self.watch = Watch(self._files, self._reload, self._follow_notebook)
        if not self._follow_notebook():
            self._play()

    @property
    def model(self) -> Model:
        return self._setting.model

    def _lay_out(self) -> None:
        self.measure, self.across = widgets.Dropdown(description="Show"), widgets.Dropdown(description="Across")
        self.pin = widgets.ToggleButton(description="Pin", tooltip="Keep this setting, and see the next against it")
        self.restart = widgets.Button(description="Start over", tooltip="Back to the setting that this began with")
        forms = {"…": "", "Python": "python", "a command": "command", "an experiment": "experiment"}
        self.copy_as = widgets.Dropdown(description="Copy as", options=forms)
        self._title, self.words, self.notes, self.copy = (widgets.HTML() for _ in range(4))
        self.picture = styled(widgets.Image(format="png"), "picture")
        for menu in (self.measure, self.across):
            menu.observe(lambda _: self._play(), "value")
        self.pin.observe(lambda _: self._play(self._pin), "value")
        self.restart.on_click(lambda _: self._play(self._restart))
        self.copy_as.observe(lambda _: self._write_copy(), "value")
        style = widgets.HTML(f"<style>{(files(__package__) / 'style.css').read_text(encoding='utf-8')}</style>")
        menus = styled(widgets.HBox([self.measure, self.across]), "bar")
        buttons = styled(widgets.HBox([self.pin, self.restart, self.copy_as]), "bar")
        answer = [menus, buttons, self.copy, styled(self.words, "words"), self.picture, styled(self.notes, "notes")]
        self._answer = styled(widgets.VBox(answer), "answer")
        body = styled(widgets.HBox([self.controls.widget, self._answer]), "body")
        self.widget = styled(widgets.VBox([style, self._title, body]), "explorer")

    # Each of these steps returns a sentence on what it did besides, or nothing.

    def _change(self, name: str, value: Any) -> None:
        self._play(lambda: self._typed(name, value) if isinstance(value, str) else self._setting.change(name, value))

    def _typed(self, box: str, words: str) -> str:
        if not words.strip():
            self._typed_across.pop(box, None)
            return self._setting.unset(box)
        self._unreadable = {box}
        name, values = read(self.model, box, words)
        if len(values) == 1:
            said = self._setting.change(name, values[0])
        elif len(values) > _MOST_TYPED_ACROSS or name not in dict(self.across.options).values():
            raise InputError(f"Give {name} one value here. `simkit run` sweeps {words.strip()}.")
        else:
            said, self._typed_across, self.across.value = "", {name: values}, name
        self._unreadable = set()
        return said

    def _pin(self) -> str:
        self.pinned = self.model if self.pin.value else None
        self.pin.description = "Unpin" if self.pin.value else "Pin"
        return ""

    def _restart(self) -> str:
        self._typed_across = {}
        return self._setting.carry(type(self.model), self._setting.start, newest)

    def _files(self) -> list[str]:
        own = [inspect.getfile(type(self.model)), self._source] if self._source else []
        return [*own, *self._data_files().values()]

    def _data_files(self) -> dict[str, str]:
        known = self.model.parameters()
        named = {name: spelt(value) for name, value in self.model.settings().items() if known[name].is_file}
        return {name: path for name, path in named.items() if os.path.isfile(path)}

    def _reload(self) -> None:
        self._is_stale = True
        self._play()

    def _renew(self) -> str:
        """Take the latest rules. Faulty ones stay an error until they are mended, so the old are never played."""
        kind = load_model(self._source) if self._source else newest(type(self.model))
        paths = {name: path for name, path in self._data_files().items() if name in self._setting.given}
        kind(**{name: path for name, path in paths.items() if hasattr(kind, name)})
        is_new = kind is not type(self.model)
        said = self._setting.carry(kind, self._setting.given | paths, newest)
        self._is_stale = False
        return f"{f'These are the latest rules of {kind.__name__}.' * is_new} {said}".strip()

    def _follow_notebook(self) -> bool:
        is_old = any(newest(each) is not each for each in (type(self.model), *self._setting.given.values()))
        if is_old:
            self._reload()
        return is_old

    def _play(self, step: Callable[[], str] = str) -> None:
        with self._lock:
            if self._is_busy:  # the explorer itself moved a menu
                return
            self._is_busy, self._unreadable, self._copies = True, set(), None
            self._answer.add_class("simkit-busy")
            try:
                with blaming_rules():
                    try:
                        said = [self._renew() if self._is_stale else "", step()]
                    finally:
                        self._show_setting()
                    self._show_answer(said)
            except (Exception, KeyboardInterrupt, SystemExit) as error:  # a widget's traceback goes to a hidden log
                self.picture.layout.display, self.picture.value, self.notes.value = "none", b"", ""
                self.words.value = alert(cause(error))
            finally:
                self._is_busy = False
                self._answer.remove_class("simkit-busy")
                self._write_copy()

    def _show_setting(self) -> None:
        model, setting = self.model, self._setting
        about = (type(model).__doc__ or "").strip().partition("\n\n")[0]
        self._title.value = f"<h3>{text(type(model).__name__)}</h3> {text(about)}"
        self.controls.show(model, setting.given, {*setting.refused, *self._unreadable})
        known, measures = model.parameters(), model.measures()
        swept = [
            name for name in self.controls if name in known and len(stops(known[name], known[name].default, 3)) > 1
        ]
        _offer(self.across, {"": "This setting only"} | {name: known[name].label for name in swept})
        families = {family: f"{family.removesuffix('.*')}: all together" for family in answers.families(model)}
        _offer(self.measure, {"": "The headline"} | families | {name: meaning(name, measures) for name in measures})

    def _show_answer(self, said: list[str]) -> None:
        model, shown, name, grid = self.model, self.measure.value, self.across.value, {}
        if name:
            offered = self._typed_across.get(name) or stops(model.parameters()[name], model.setting(name), _SHORT_RANGE)
            grid[name], left_out = answers.allowed(model, name, offered)
            answer = answers.across(model, self.pinned, name, grid[name], shown, self._options)
            said.append(left_out)
        elif self.pinned is not None and self.pinned != model:
            answer = answers.against(model, self.pinned, shown, self._options)
        else:
            answer = answers.alone(model, shown, self._options)
            said.append("Pinned. Move a control to see the change." * (self.pinned is not None))
        self.picture.value, self.picture.layout.display = charts.image(answer.draw, dpi=130), None
        news = "".join(f'<p class="simkit-news">{text(words)}</p>' for words in said if words)
        self.words.value = f"{news}<p><b>{text(answer.verdict)}</b></p>"
        notes = [*answer.notes, answers.footing(model, self.pinned, answer.trials, self._seed)]
        self.notes.value = "".join(f"<p>{text(note)}</p>" for note in notes if note)
        options = {key: value for key, value in self._options.items() if answer.trials or key == "method"}
        self._copies = Copies(model, grid, answer.measures, options)

    def copied(self, form: str) -> str:
        """What is on screen as "python", as a "command" or as an "experiment"."""
        if form not in (forms := ("python", "command", "experiment")):
            raise unknown("form", form, forms)
        if self._copies is None:
            raise InputError("There is nothing to copy until the error is mended.")
        return getattr(self._copies, form)()

    def _write_copy(self) -> None:
        try:
            code = self.copy_as.value and self.copied(self.copy_as.value)
        except InputError as error:
            self.copy.value = f'<p class="simkit-news">{text(error)}</p>'
        else:
            button = f'<button onclick="{_COPY}">Copy</button>'
            self.copy.value = code and f'<div class="simkit-copy">{button}<pre>{text(code)}</pre></div>'

    def _repr_mimebundle_(self, **request: Any) -> dict[str, Any]:
        return {**self.widget._repr_mimebundle_(**request), "text/plain": repr(self)}

    def __repr__(self) -> str:
        return f"Sliders for {self.model!r}. Run this in JupyterLab to move them."


def _offer(menu: widgets.Dropdown, labels: dict[str, str]) -> None:
    """Give a menu these choices, and keep the present one if it is among them."""
    alike = Counter(labels.values())
    options = tuple(
        (printable(capital(label) + f" ({name})" * (alike[label] > 1)), name) for name, label in labels.items()
    )
    if options != menu.options:
        chosen, menu.options = menu.value, options
        menu.value = chosen if chosen in labels else ""
