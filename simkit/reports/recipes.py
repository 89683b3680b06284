"""Everything that a report's figures follow from."""

from typing import Any

from simkit.batch.options import Options
from simkit.present.tables import json_ready
from simkit.reports.computing import Computed
from simkit.reports.folders import GENERATOR, Place
from simkit.reports.schema import FORMAT
from simkit.reports.sections import Section
from simkit.reports.setups import Setup


def recipe_of(computed: Computed, place: Place, version: str) -> dict[str, Any]:
    """It holds no date and no path of this machine, so that it is the same wherever it is made."""
    experiment = computed.experiment
    recipe = {
        "generator": GENERATOR,
        "version": version,
        "format": FORMAT,
        "experiment": place.way_back,
        "fingerprint": experiment.fingerprint,
        "question": experiment.question,
        "answer": computed.verdict,
        **settings(experiment.setup),
        "sections": {section.name: _section(section, experiment.setup) for section in experiment.sections},
    }
    return json_ready(recipe)


def settings(setup: Setup) -> dict[str, Any]:
    """The options, and every parameter and ruling in force. Where `trials` is None, each view chooses."""
    model, defaults = setup.model, Options()
    values = model.settings()
    values |= {name: value for name, value in setup.fixed.items() if name in values and model._declared[name].is_file}
    rulings = [name for name in values if model._declared[name].is_ruling]
    return {
        "model": setup.name,
        **({"play": setup.play} if setup.play else {}),
        **{"method": defaults.method, "trials": None, "seed": defaults.seed} | setup.options,
        "parameters": {name: value for name, value in values.items() if name not in rulings},
        "rulings": {name: values[name] for name in rulings},
    }


def _section(section: Section, outer: Setup) -> dict[str, Any]:
    """Its arguments, and the settings that are not the experiment's."""
    own, shared = settings(section.setup), settings(outer)
    if own["model"] == shared["model"]:
        for part in ("parameters", "rulings"):
            own[part] = {name: value for name, value in own[part].items() if value != shared[part][name]}
    differing = {key: value for key, value in own.items() if value not in (shared.get(key), {})}
    return {"view": section.view, "arguments": section.written, **differing}
