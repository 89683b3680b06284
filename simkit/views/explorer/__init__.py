"""A model with sliders and a live chart, in a notebook or as a page of its own."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import Unpack

from simkit.batch.options import RunOptions, checked_model
from simkit.errors import InputError
from simkit.model import Model
lazy from simkit.views.explorer.screen import Explorer


def require(package: str) -> None:
    if not find_spec(package):
        raise InputError(f'The explorer needs {package}. In the folder of simkit, run: pip install ".[explore]"')


def explore(model: Model, parameters: Sequence[str] | None = None, **options: Unpack[RunOptions]) -> Explorer:
    """Controls for the model's parameters, or for those named, beside a chart that follows them."""
    require("ipywidgets")
    return Explorer(checked_model(model), [parameters] if isinstance(parameters, str) else parameters, options)
