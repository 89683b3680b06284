"""Best play for a Lodge: its builds, ranked."""

from dataclasses import fields
from typing import Any

from simkit.analysis.best_play.advice import BestPlay, Goal, refuse_plans
from simkit.analysis.best_play.ranking import no_choices
from simkit.batch.options import RunOptions
from simkit.games.lodges import Lodge
from simkit.model import Model
from simkit.present.finding import Finding
from simkit.studies.lodges.builds import lodge_builds


def best_build(model: Model, measure: str | None, goal: Goal | None, plans: Any, options: RunOptions) -> BestPlay:
    refuse_plans(plans)
    if not isinstance(model, Lodge):
        raise no_choices(model)
    asked: dict[str, Any] = {"measure": measure} if measure else {}
    found = lodge_builds(model, **asked, lower_is_better=None if goal is None else goal == "min", **options)
    shown = {field.name: getattr(found, field.name) for field in fields(Finding)}
    return BestPlay(**shown, model=model.replace(found.settings), settings=found.settings)
