"""Tuning an experiment: the smallest edit to its `[fixed]` values that keeps its expectations."""

import json
import math
import re
from collections.abc import Mapping
from contextlib import chdir
from typing import Any, Unpack

from simkit.analysis.tune import Tuning, tune
from simkit.batch.options import RunOptions
from simkit.batch.spelling import is_shift
from simkit.errors import InputError
from simkit.files import read_toml
from simkit.reports.expectations import Expectation
from simkit.reports.experiment import Experiment
from simkit.reports.schema import validated
from simkit.text import spelt


def tune_experiment(
    experiment: Experiment, ranges: Mapping[str, Any], most_settings: int | None = None, **options: Unpack[RunOptions]
) -> Tuning:
    """`ranges` maps the parameters that may change to their values, or to None for the usual range."""
    path, setup = experiment.path, experiment.setup
    keys = validated(read_toml(path, "experiment"))
    for name in ranges.keys() & keys.sweep.keys():
        raise InputError(
            f"{path} sweeps {name}, so it has no one value to tune. Vary another, or take it out of [sweep]."
        )
    pairs = zip(experiment.expectations, keys.expectations, strict=True)
    promises = [expectation for expectation, written in pairs if not (written.model or written.play)]
    if not promises:
        raise InputError(f"{path} has no expectation about its own model, so there is nothing to keep. Add one.")
    for name in (name for promise in promises for name in ranges if is_shift(promise.at.get(name))):
        raise InputError(f"{name} is varied, so an expectation cannot count from it. Give `at` a plain value.")
    targets = [_target(promise, situation) for promise in promises for situation in promise.situations()]
    chosen: Any = setup.options | options
    with chdir(path.parent):
        found = tune(setup.model, ranges, targets=targets, most_settings=most_settings, **chosen)
    notes = [_lines_to_change(experiment, found)] if found.edit and not found.conflicts else []
    if apart := len(experiment.expectations) - len(promises):
        notes.append(f"Expectations that name their own model or play were left out: {apart}.")
    found.notes = [*notes, *found.notes]
    return found


def _target(promise: Expectation, situation: Mapping[str, Any]) -> dict[str, Any]:
    model, least, most = promise.setup.model, promise.least, promise.most
    declared = model.measures().get(promise.measure)
    # An expectation bounds the mean of a censored measure, where `tune` by itself would aim at the median.
    is_mean_time = declared and declared.censored and promise.quantile is None and not promise.given
    return {
        "measure": f"({promise.measure})" if is_mean_time else promise.measure,
        "target": f"<={most}" if math.isinf(least) else f">={least}" if math.isinf(most) else [least, most],
        "quantile": promise.quantile,
        "given": promise.given or None,
        "at": {name: [situation[name] if name in situation else model.setting(name)] for name in promise.at},
        "minus": {name: [value] for name, value in promise.minus.items()},
    }


def _lines_to_change(experiment: Experiment, found: Tuning) -> str:
    setup, lines = experiment.setup, []
    for name, value in found.edit.items():
        key = name if re.fullmatch(r"[\w.-]+", name, re.ASCII) else _toml(name)
        was = f"{'was' if name in setup.fixed else 'a new line; the default is'} {_toml(setup.model.setting(name))}"
        lines.append(f"  {key} = {_toml(value)}  # {was}")
    place = "under [fixed]" if setup.fixed else "under a line that says [fixed]"
    return "\n".join([f"In {experiment.path}, {place}, write:", *lines])


def _toml(value: Any) -> str:
    return json.dumps("none" if value is None else value, ensure_ascii=False, default=spelt)
