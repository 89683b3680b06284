"""Sending tasks to processes that cannot import a user's model."""

import io
import pickle
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import cloudpickle

from simkit.batch.origins import is_users
from simkit.batch.tasks import Report, Task
from simkit.errors import InputError
from simkit.model import Model

_PATIENCE_SECONDS = 0.25
_packing = threading.Lock()
_latest: dict[bytes, list[Any]] = {}
"""The rules that this process last packed or unpacked. Tasks that share them share the dice that they have built."""


class CannotTravel(InputError):
    """A model holds something that cannot be sent to another process."""


@dataclass(frozen=True)
class Parcel:
    """A packed task. `rules` are the classes and policies of the whole job, which `task` refers to by number."""

    rules: bytes
    task: bytes

    def __call__(self) -> Report:
        with _packing:
            if self.rules not in _latest:
                _remember(self.rules, pickle.loads(self.rules))
            rules = _latest[self.rules]

        class Unpacker(pickle.Unpickler):
            def persistent_load(self, number: int) -> Any:
                return rules[number]

        return Unpacker(io.BytesIO(self.task)).load()()


def _remember(packed: bytes, rules: list[Any]) -> None:
    _latest.clear()
    _latest[packed] = rules


class Packer:
    """Packs the tasks of one job. Users' code travels by value, as it is in memory now."""

    def __init__(self, models: Sequence[Model]) -> None:
        self._modules = [
            module
            for name, module in list(sys.modules.items())
            if is_users(module) and getattr(module, "__name__", None) == name
        ]
        values = {id(value): value for model in models for value in (type(model), *model.settings().values())}
        rules = [value for value in values.values() if callable(value)]
        self._numbers = {id(rule): number for number, rule in enumerate(rules)}
        with self._by_value():
            self._rules = cloudpickle.dumps(rules)
            cloudpickle.dumps([value for value in values.values() if not callable(value)])  # fail now, not midway
            _remember(self._rules, rules)  # workers that are threads must not overwrite a class with its copy

    def pack(self, task: Task) -> Parcel:
        numbers, packed = self._numbers, io.BytesIO()

        class Pickler(cloudpickle.Pickler):
            def persistent_id(self, value: Any) -> int | None:
                return numbers.get(id(value))

        with self._by_value():
            Pickler(packed).dump(task)
        return Parcel(self._rules, packed.getvalue())

    @contextmanager
    def _by_value(self) -> Iterator[None]:
        with _packing:
            already = cloudpickle.list_registry_pickle_by_value()
            modules = [module for module in self._modules if module.__name__ not in already]
            for module in modules:
                cloudpickle.register_pickle_by_value(module)
            try:
                yield
            except (TypeError, pickle.PicklingError) as error:
                raise CannotTravel(
                    f"The model cannot be sent to other processes: {error}. "
                    "Keep open files and connections out of its rules, or run it with workers=1 and no scheduler."
                ) from None
            finally:
                for module in modules:
                    cloudpickle.unregister_pickle_by_value(module)


class Outbox:
    """The tasks that are with an executor."""

    def __init__(self, executor: Executor) -> None:
        self._executor = executor
        self._futures: set[Future[Report]] = set()

    def __len__(self) -> int:
        return len(self._futures)

    def send(self, work: Callable[..., Report], *arguments: Any) -> None:
        self._futures.add(self._executor.submit(work, *arguments))

    def finished(self, patient: bool) -> list[Report]:
        """The reports that are in; if `patient`, after waiting a moment for one. Raises what a task raised."""
        done, self._futures = wait(self._futures, _PATIENCE_SECONDS * patient, FIRST_COMPLETED)
        return [future.result() for future in done]
