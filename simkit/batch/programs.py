"""Programs that were read lately. One serves again only while the fingerprint of its rules is the same."""

from collections.abc import Hashable, Sequence
from secrets import token_hex
from threading import local

from simkit.batch.fingerprint import Fingerprints
from simkit.engine.program import Program, new_memory
from simkit.errors import InputError
from simkit.model import Model
from simkit.model.files_read import contents, files_read

_MOST_KEPT, _MOST_FINGERPRINTED = 12, 64
_latest = local()  # a Dask worker runs tasks in threads


def program_of(models: Sequence[Model], job: str | None = None, points: Sequence[int] = ()) -> Program:
    """The program of these stackable models, which are these `points` of a `job`."""
    if getattr(_latest, "job", "") != (job := job or token_hex()):
        _latest.job, _latest.memory, _latest.keys = job, new_memory(), {}
    kept = vars(_latest).setdefault("programs", {})
    if (key := _latest.keys.get(tuple(points))) is None:
        is_worth_it = any(type(known.first) is type(models[0]) and known.is_long for known in kept.values())
        _latest.keys[tuple(points)] = key = (is_worth_it and _fingerprint(models)) or (job, *points)
    kept[key] = kept.pop(key, None) or Program(models, _latest.memory)
    if len(kept) > _MOST_KEPT:
        del kept[next(iter(kept))]
    return kept[key]


def _fingerprint(models: Sequence[Model]) -> Hashable:
    """None where it would take longer than reading the rules again, or where they cannot be told apart."""
    if len(models) > _MOST_FINGERPRINTED:
        return None
    prints, files = Fingerprints(), tuple((name, contents(name)) for name in list(files_read))
    try:
        return type(models[0]), prints.rules(models[0]), files, *map(prints.settings, models)
    except InputError:
        return None
