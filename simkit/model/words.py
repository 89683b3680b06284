"""How a state field reads in a campaign file."""

from collections.abc import Sequence
from typing import NamedTuple


class Words(NamedTuple):
    """`places` names each place of a list. `values` are the words for 0, 1, 2... `allowed` limits an edit."""

    places: Sequence[str] = ()
    values: Sequence[str] = ()
    allowed: Sequence[int | str] = ()
