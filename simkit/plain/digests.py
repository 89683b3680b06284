"""One number for any value of a trial, the same in every driver and process."""

from dataclasses import fields, is_dataclass
from hashlib import blake2b
from typing import Any

import numpy as np

from simkit.plain.copies import is_piece
from simkit.plain.spellings import SortedSet

BITS = 52
_STEP, _MIXERS = np.uint64(0x9E3779B97F4A7C15), (np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB))


def mixed(so_far: Any, number: Any) -> Any:
    """Of numbers or arrays. It is SplitMix64's hash, on which 1, 1.0 and True agree."""
    with np.errstate(over="ignore"):
        word = (np.asarray(number, float) + 0.0).view(np.uint64) + (np.asarray(so_far).astype(np.uint64) + 1) * _STEP
        for shift, mixer in zip((30, 27), _MIXERS, strict=True):
            word = (word ^ word >> shift) * mixer
    return ((word ^ word >> 31) >> (64 - BITS)).astype(np.int64)


def parts_of(value: Any) -> list[tuple[Any, Any]] | None:
    """What a collection or an object holds, by place, key or name. None for a number or a word."""
    if isinstance(value, dict):
        return list(value.items())
    if isinstance(value, list | tuple | set):
        return list(enumerate(SortedSet(value) if isinstance(value, set) else value))
    if is_dataclass(value) and not isinstance(value, type):
        return sorted((field.name, getattr(value, field.name)) for field in fields(value))
    return sorted(vars(value).items()) if is_piece(type(value)) else None


def digest(value: Any) -> Any:
    if isinstance(value, int | float):
        return value
    if (parts := parts_of(value)) is None:
        text = getattr(value, "__qualname__", None) or repr(value)
        return int.from_bytes(blake2b(text.encode(), digest_size=6).digest())
    found = 0
    for key, part in parts:
        found = int(mixed(found, digest((key, part) if isinstance(value, dict) else part)))
    return found
