"""The one cell of the page that `simkit explore` serves. It runs anew for each tab."""

import os

import ipywidgets as widgets

from simkit.batch.options import RunOptions
from simkit.batch.spelling import model_and_grid
from simkit.campaigns.loading import load_model
from simkit.views.explorer.following import Watch
from simkit.views.explorer.screen import Explorer, alert, cause


def page(folder: str, name: str, settings: list[str], options: RunOptions) -> widgets.Widget:
    """The explorer. If the model's file has been broken since the command began, the error until it is mended."""
    os.chdir(folder)
    file = os.path.expanduser(name if name.casefold().endswith((".py", ".toml")) else name.rpartition(":")[0])
    box = widgets.VBox()

    def begin() -> None:
        try:
            model, _ = model_and_grid(load_model(name), settings)
            box.children = [Explorer(model, None, options, name if file else "").widget]
            watch.is_on = False
        except Exception as error:
            box.children = [widgets.HTML(alert(cause(error)))]

    watch = Watch(lambda: [file, *(setting.partition("=")[2] for setting in settings)], begin)
    begin()
    return box
