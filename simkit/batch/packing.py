"""Sending tasks to processes that cannot import a user's model."""

import io
import pickle
import sys
import threading
from annotationlib import Format, ForwardRef, get_annotations
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from types import FunctionType, LazyImportType
from typing import Any, TypeAliasType

import cloudpickle

from simkit.batch.tasks import Task, TaskResult
from simkit.batch.whose_code import is_users
from simkit.errors import InputError
from simkit.model import Model

_PATIENCE_SECONDS = 0.25
_packing = threading.Lock()
_latest: dict[bytes, list[Any]] = {}
"""The rules that this process last packed or unpacked. Tasks that share them share the dice that they have built."""


class CannotTravel(InputError):
    """A model holds something that cannot be sent to another process."""


@dataclass(frozen=True)
class PackedTask:
    """A packed task. `rules` are the classes and policies of the whole job, which `task` refers to by number."""

    rules: bytes
    task: bytes

    def __call__(self) -> TaskResult:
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


_sentinels: dict[tuple[str, int], sentinel] = {}
"""Every sentinel that has travelled, by its name and its id at home, so that it arrives as one object."""


def _arrived_sentinel(name: str, home: int) -> sentinel:
    return _sentinels.setdefault((name, home), sentinel(name))


def _itself(value: Any) -> Any:
    return value


class _Pickler(cloudpickle.Pickler):
    """Also sends what cloudpickle leaves to an import, which a worker cannot make, or to a name that is undefined."""

    @classmethod
    def dumps(cls, value: Any) -> bytes:
        cls(packed := io.BytesIO()).dump(value)
        return packed.getvalue()

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self._aliases: set[int] = set()

    def reducer_override(self, value: Any) -> Any:
        match value:
            case LazyImportType():
                return _itself, (value.resolve(),)
            case ForwardRef():
                return ForwardRef, (value.__forward_arg__,)
            case sentinel() if not _is_importable(value):
                _sentinels[value.__name__, id(value)] = value
                return _arrived_sentinel, (value.__name__, id(value))
            case TypeAliasType() if not _is_importable(value):
                meant = Any
                if id(value) not in self._aliases:  # met again only if it mentions itself
                    self._aliases.add(id(value))
                    with suppress(NameError):
                        meant = value.__value__
                return TypeAliasType, (value.__name__, meant)
            case FunctionType() if value.__annotate__:
                try:
                    get_annotations(value)
                except NameError, AttributeError, TypeError:
                    value.__annotations__ = get_annotations(value, format=Format.STRING)
        return super().reducer_override(value)


def _is_importable(value: Any) -> bool:
    module = sys.modules.get(value.__module__)
    return value.__module__ != "__main__" and not is_users(module) and getattr(module, value.__name__, None) is value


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
            self._rules = _Pickler.dumps(rules)
            _Pickler.dumps([value for value in values.values() if not callable(value)])  # fail now, not midway
            _remember(self._rules, rules)  # workers that are threads must not overwrite a class with its copy

    def pack(self, task: Task) -> PackedTask:
        numbers, packed = self._numbers, io.BytesIO()

        class Pickler(_Pickler):
            def persistent_id(self, value: Any) -> int | None:
                return numbers.get(id(value))

        with self._by_value():
            Pickler(packed).dump(task)
        return PackedTask(self._rules, packed.getvalue())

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


class SentTasks:
    """The tasks that are with an executor."""

    def __init__(self, executor: Executor) -> None:
        self._executor = executor
        self._futures: set[Future[TaskResult]] = set()

    def __len__(self) -> int:
        return len(self._futures)

    def send(self, work: Callable[..., TaskResult], *arguments: Any) -> None:
        self._futures.add(self._executor.submit(work, *arguments))

    def finished(self, patient: bool) -> list[TaskResult]:
        """The reports that are in; if `patient`, after waiting a moment for one. Raises what a task raised."""
        done, self._futures = wait(self._futures, _PATIENCE_SECONDS * patient, FIRST_COMPLETED)
        return [future.result() for future in done]
