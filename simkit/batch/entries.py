"""The store's files. docs/large-jobs.md describes the format."""

import hashlib
import io
import os
import re
import uuid
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from simkit.engine.counts import POINT, Counts, Group
from simkit.model import Array

FORMAT = 1
_NAME = re.compile(r"(?P<point>many|[0-9a-f]{32})-(?P<start>\d+)-(?P<stop>\d+)-[0-9a-f]{32}\.npz")


@dataclass(frozen=True)
class Entry:
    """Counts for one span. `POINT` columns hold places in `keys`. Points that would not solve have no counts."""

    keys: list[str]
    span: range
    counts: dict[Group, Counts]
    truncated: Array
    files: dict[str, str]
    """The files that the rules had opened, each with the digest of what it held."""


def write(folder: Path, entry: Entry) -> None:
    """The file appears whole or not at all."""
    arrays = {"format": np.array(FORMAT), "keys": np.array(entry.keys, "S32"), "truncated": entry.truncated}
    arrays["files"] = np.array(list(entry.files.items()), str)
    for number, group in enumerate(sorted(entry.counts)):
        counts = entry.counts[group]
        arrays[f"{number}.measures"], arrays[f"{number}.weight"] = np.array(group, str), counts.weight
        arrays[f"{number}.point"] = counts.columns[POINT].astype(np.min_scalar_type(len(entry.keys)))
        arrays |= {f"{number}.{place}": counts.columns[name] for place, name in enumerate(group)}
    packed = io.BytesIO()
    np.savez(packed, **arrays)  # type: ignore[arg-type]
    label = f"{entry.keys[0] if len(entry.keys) == 1 else 'many'}-{entry.span.start}-{entry.span.stop}"
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f"{uuid.uuid4().hex}.part"
    path = folder / _sealed(folder, label, packed.getvalue())
    try:
        draft.write_bytes(packed.getvalue())
        draft.replace(path)
    except PermissionError:
        # Windows will not replace a file that another job has open. Its name says that it holds these very bytes.
        if not path.exists():
            raise
    finally:
        draft.unlink(missing_ok=True)


def listed(folder: Path) -> list[tuple[str, range, str | None]]:
    """Each entry's file name, its span, and its key if it holds one point. The longest spans come first."""
    names = sorted(os.listdir(folder)) if folder.is_dir() else []
    found = [
        (match[0], range(int(match["start"]), int(match["stop"])), None if match["point"] == "many" else match["point"])
        for match in filter(None, map(_NAME.fullmatch, names))
    ]
    return sorted(found, key=lambda item: item[1].start - item[1].stop)


def read(path: Path, span: range, groups: Sequence[Group]) -> Entry | None:
    """None if the file is damaged, or was moved or renamed."""
    try:
        packed = path.read_bytes()
        if path.name != _sealed(path.parent, path.name.rpartition("-")[0], packed):
            return None
        with np.load(io.BytesIO(packed), allow_pickle=False) as arrays:
            counts = {
                group: Counts(
                    {POINT: arrays[f"{number}.point"]} | {n: arrays[f"{number}.{i}"] for i, n in enumerate(group)},
                    arrays[f"{number}.weight"],
                )
                for number, group in enumerate(sorted(set(groups)) if "0.weight" in arrays else ())
            }
            files = dict(arrays["files"].tolist()) if "files" in arrays else {}
            return Entry(arrays["keys"].astype(str).tolist(), span, counts, arrays["truncated"], files)
    except OSError, ValueError, KeyError, zipfile.BadZipFile:
        return None


def _sealed(folder: Path, label: str, packed: bytes) -> str:
    """The file's name, which ends in a checksum of its folder, the rest of its name and its bytes."""
    checksum = hashlib.sha256(f"{folder.name}/{label}".encode() + packed).hexdigest()
    return f"{label}-{checksum[:32]}.npz"
