"""What a model reports."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from simkit.model.state import State

NEVER = -1
"""The value of a censored measure in a trial where the event did not come. Results show it as infinity."""


@dataclass(frozen=True)
class Measure:
    """A number, or a yes or no, read from a trial's state. `read` defaults to the field or tally of the same name.

    Besides the model's own fields, `s.turns` holds the turns played. For a yes/no measure `help` says what yes means
    and `otherwise` what no means. A `duration` is reported for each outcome of the model's first yes/no measure.
    A `censored` measure is the time of an event, or `NEVER`. `names` gives words for the values 0, 1, 2...
    If those are not `ordered`, as players are not, the measure has no mean, and each name's chance is reported.
    A `warning` is a yes/no measure whose yes is bad news, which verdicts and audits tell of whenever it is likely.
    """

    help: str
    read: Callable[[State], Any] | None = None
    unit: str = ""
    otherwise: str = ""
    duration: bool = False
    censored: bool = False
    names: tuple[str, ...] = ()
    warning: bool = False
    ordered: bool = True
