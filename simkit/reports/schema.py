"""What an experiment file may say. Whether its names and values suit the model is for the model to tell."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any, ClassVar, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic_core import ErrorDetails

from simkit.batch.options import Options
from simkit.errors import InputError, unknown
from simkit.reports.values import dotted

FORMAT = 1
OPTION_KEYS = ("method", "trials", "precision", "seed")
_NUMBER = "{key} needs a number without quotes, not {value!r}. Write 40% as 0.4."
_PAIR = "between needs two numbers, such as [0.4, 0.6], not {value!r}."
_SHARE = "quantile lies between 0 and 1, not {value}. Write the 90th percentile as 0.9."
_MISSING = '{key} is missing. Add a line such as {key} = "{example}".'
_EXAMPLES = {
    "question": "How often is the territory taken?",
    "model": "takeover",
    "view": "rulings",
    "measure": "taken",
}
_MESSAGES = {
    "missing": _MISSING,
    "string_pattern_mismatch": _MISSING,
    "string_type": "{key} needs text in quotes, not {value!r}.",
    "dict_type": "{key} needs a table of parameters, such as {key} = {{ lv = 20 }}, not {value!r}.",
    "model_type": "Start each of the {key} with a line that says [[{key}]].",
    "too_long": "There are {actual_length:,} {key}, and the limit is {max_length}. Split the experiment.",
    **dict.fromkeys(("float_type", "less_than", "greater_than"), _NUMBER),
    **dict.fromkeys(("less_than_equal", "greater_than_equal"), _SHARE),
    **dict.fromkeys(("between list_type", "between too_short", "between too_long"), _PAIR),
}
"""By pydantic's kind of error, or by a key and that kind."""

_one_line = AfterValidator(lambda text: " ".join(text.split()))
_one_or_many = BeforeValidator(lambda value: value if isinstance(value, list) else [value])
type Text = Annotated[str, _one_line]
type Name = Annotated[str, Field(pattern=r"\S"), _one_line]
type Values = Annotated[dict[str, Any], AfterValidator(dotted)]
type Bound = Annotated[float, Field(gt=-1e300, lt=1e300)]


class SetupKeys(BaseModel):
    """The keys that the top of the file, a section and an expectation share."""

    model_config = ConfigDict(strict=True, extra="forbid", frozen=True)
    parameters_go: ClassVar[str] = ""

    model: Name | None = None
    play: Name | None = None
    method: Any = None
    trials: Any = None
    precision: Any = None
    seed: Any = None

    @field_validator(*OPTION_KEYS)
    @classmethod
    def _as_for_any_run(cls, value: Any, info: ValidationInfo) -> Any:
        name = str(info.field_name)
        return getattr(Options.of(**{name: value}), name)

    @property
    def options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in OPTION_KEYS if name in self.model_fields_set}


class SectionKeys(SetupKeys):
    """Further keys are the view's arguments."""

    model_config = ConfigDict(extra="allow")

    view: Name
    title: Text = ""
    about: Text = ""
    fixed: Values = {}


class ExpectationKeys(SetupKeys):
    parameters_go = "(parameters go in at = { ... })"

    measure: Name
    at: Values = {}
    minus: Values = {}
    between: Annotated[list[Bound], Field(min_length=2, max_length=2)] | None = None
    at_least: Bound | None = None
    at_most: Bound | None = None
    quantile: Annotated[float, Field(ge=0, le=1)] | None = None
    given: Text = ""

    @property
    def bounds(self) -> list[float | None]:
        return [*self.between] if self.between else [self.at_least, self.at_most]

    @model_validator(mode="after")
    def _bounded(self) -> Self:
        if bool(self.between) == (self.at_least is not None or self.at_most is not None):
            raise InputError("give the bounds either as between = [0.4, 0.6], or as at_least, at_most or both.")
        least, most = self.bounds
        if least is not None and most is not None and least > most:
            raise InputError(f"nothing is at least {least:g} and at most {most:g}. Give the lower bound first.")
        return self


class ExperimentKeys(SetupKeys):
    parameters_go = "(parameters go under [fixed])"

    format: int = FORMAT
    question: Name
    about: Text = ""
    model: Name
    fixed: Values = {}
    sweep: Values = {}
    measures: Annotated[list[Text], _one_or_many] = []
    given: Text = ""
    sections: Annotated[list[SectionKeys], Field(max_length=50), _one_or_many] = []
    expectations: Annotated[list[ExpectationKeys], Field(max_length=200), _one_or_many] = []

    @model_validator(mode="before")
    @classmethod
    def _is_an_experiment(cls, table: Mapping[str, Any]) -> Any:
        """Ahead of the keys, which mean nothing in another kind of file."""
        version = table.get("format", FORMAT)
        if type(version) is not int or version < 1:
            raise InputError(
                f"format is a whole number from 1, not {version!r}. Write format = {FORMAT}, or leave it out."
            )
        if version > FORMAT:
            raise InputError(
                f"it is written in format {version}, and this simkit reads up to {FORMAT}. Upgrade simkit."
            )
        if not table.keys() & {"question", "model"} and table.keys() & {"factions", "nodes"}:
            raise InputError("this is a map, not an experiment. Keep maps in a folder of their own.")
        return table

    @field_validator("fixed", "sweep")
    @classmethod
    def _holds_parameters(cls, values: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        """In TOML a line below `[fixed]` belongs to that table, which surprises people."""
        name = info.field_name
        for key in values.keys() & {"model", "play", "method", "trials", "measures"}:
            raise InputError(f"{key} stands under [{name}], which is for parameters. Move it to the top of the file.")
        for key in values.keys() & info.data.get("fixed", {}).keys():
            raise InputError(f"{key} stands under both [fixed] and [sweep]. Keep one.")
        return values


def validated(table: Mapping[str, Any]) -> ExperimentKeys:
    try:
        return ExperimentKeys.model_validate(table)
    except ValidationError as refusal:
        # A key that seems to be missing is most often misspelt or misplaced, which another error tells.
        first = min(refusal.errors(), key=lambda error: (error["type"] == "missing", error["loc"] == ("model",)))
        raise InputError(_in_words(first)) from None


def _in_words(error: ErrorDetails) -> str:
    kind, details = error["type"], error.get("ctx", {})
    key = next((part for part in reversed(error["loc"]) if isinstance(part, str)), "")
    keys: type[SetupKeys] = ExperimentKeys
    match error["loc"]:
        case ["sections" | "expectations" as part, int(index), *_]:
            place, keys = f"{part[:-1]} {index + 1}: ", ExpectationKeys
        case _:
            place = ""
    if kind == "extra_forbidden":
        return f"{place}{unknown('key', key, keys.model_fields, keys.parameters_go)}"
    if message := _MESSAGES.get(f"{key} {kind}", _MESSAGES.get(kind)):
        return place + message.format(key=key, value=error["input"], example=_EXAMPLES.get(key), **details)
    return f"{place}{details.get('error') or f'{key}: {error["msg"]}.'}"


@contextmanager
def within(place: object) -> Iterator[None]:
    """Say where in the file an `InputError` arose."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
