"""A scenario: the kinds of request in some traffic, as a TOML file gives them."""

import tomllib
from collections.abc import Iterable, Mapping
from importlib import resources
from math import log
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from mlupool.tools import operator_names
from mlupool.tools.load.workload import LoadError
from mlupool_proto.declare.arrays import array_form
from mlupool_proto.libraries import catalog
from mlupool_proto.types.errors import Refused

_MAX_FILE_BYTES = 1 << 20
_BUILT_IN = resources.files("mlupool.tools.load") / "scenarios"

Name = Annotated[str, Field(min_length=1, max_length=100, pattern=r"^\P{Cc}+$")]
Weight = Annotated[float, Field(gt=0, le=1e9)]
Bounds = Annotated[list[int | float], Field(min_length=2, max_length=2)]
Mebibytes = Annotated[float, Field(gt=0, le=1024)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    def _has_one_of(self, *names: str) -> Self:
        if sum(getattr(self, name) is not None for name in names) != 1:
            raise ValueError(f"it must have exactly one of {', '.join(names)}")
        return self


class Distribution(_Table):
    """A random value of a dimension or setting. Integer bounds give integers."""

    choice: Annotated[list[Any], Field(min_length=1)] | None = None
    weights: list[Weight] | None = None
    uniform: Bounds | None = None
    log_uniform: Bounds | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.weights is not None and len(self.weights) != len(self.choice or []):
            raise ValueError("weights must have an entry for each choice")
        if self.log_uniform and min(self.log_uniform) <= 0:
            raise ValueError("the bounds of log_uniform must be positive")
        return self._has_one_of("choice", "uniform", "log_uniform")

    def at(self, quantile: float) -> Any:
        if self.choice:
            bounds = np.cumsum(self.weights or [1] * len(self.choice))
            return self.choice[np.searchsorted(bounds, quantile * bounds[-1])]
        low, high = self.uniform or self.log_uniform or []
        value = low + quantile * (high - low) if self.uniform else low * np.exp(quantile * log(high / low))
        return round(value) if isinstance(low + high, int) else float(value)


class Step(_Table):
    name: str | None = Field(None, pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,63}$")
    operator: str | None = None
    set: dict[str, Any] = {}
    """Changes to the operator's example: values, or each a `Distribution`."""
    inputs: dict[str, str | list[str]] = {}
    """The inputs that are tensors of earlier steps, each "STEP.TENSOR", or "STEP" for a first output."""
    stored: list[str] = []
    """The inputs that are uploaded once."""
    upload_mib: Mebibytes | None = None
    download_mib: Mebibytes | None = None
    repeat: int = Field(1, ge=1, le=256)

    @field_validator("operator")
    @classmethod
    def _find(cls, name: str) -> str:
        try:
            return operator_names.find(name).full_name
        except Refused as error:
            raise ValueError(error.reason) from None

    @field_validator("set")
    @classmethod
    def _read_distributions(cls, changes: dict[str, Any]) -> dict[str, Any]:
        return {
            key: Distribution.model_validate(one) if isinstance(one, dict) else one
            for key, one in changes.items()
        }

    @model_validator(mode="after")
    def _check(self) -> Self:
        for key in "set", "name", "inputs", "stored":
            if getattr(self, key) and not self.operator:
                raise ValueError(f"only an operator's step has `{key}`")
        if self.operator:
            self._check_inputs(self.operator)
        return self._has_one_of("operator", "upload_mib", "download_mib")

    def _check_inputs(self, operator: str) -> None:
        is_list = {one.name: one.many for one in array_form(catalog.find(operator)).inputs}
        for name in *self.inputs, *self.stored:
            if name not in is_list:
                raise ValueError(f"{name!r} is none of the inputs of {operator}: {', '.join(is_list)}")
        for name, given in self.inputs.items():
            if name in self.stored:
                raise ValueError(f"{name} comes from an earlier step, and so cannot be stored")
            if isinstance(given, list) != is_list[name]:
                raise ValueError(f"{name} takes {'a list of tensors' if is_list[name] else 'one tensor'}")

    def references(self) -> dict[str, str]:
        """`inputs`, with the tensors of a list one by one, as in "indices[0]"."""
        references: dict[str, str] = {}
        for name, given in self.inputs.items():
            if isinstance(given, list):
                references |= {f"{name}[{index}]": one for index, one in enumerate(given)}
            else:
                references[name] = given
        return references


class Request(_Table):
    name: Name
    steps: list[Step] = Field(min_length=1, max_length=16)
    weight: Weight = 1
    tenant: Name | None = None
    variants: int = Field(8, ge=1, le=256)

    @model_validator(mode="after")
    def _check(self) -> Self:
        earlier: list[str] = []
        for number, step in enumerate(self.steps, 1):
            for name, reference in step.references().items():
                if (source := reference.partition(".")[0]) not in earlier:
                    hint = f"they are {', '.join(earlier)}" if earlier else "none has a `name`"
                    raise ValueError(
                        f"{name} of step {number} names {source!r}, which is no earlier step; {hint}"
                    )
            if step.name in earlier:
                raise ValueError(f"two steps are called {step.name!r}")
            earlier += filter(None, [step.name])
        return self


class TokenSource(_Table):
    token_env: str = Field(pattern=r"^\w+$")
    """The environment variable that holds the tenant's token."""


class Scenario(_Table):
    request: list[Request] = Field(min_length=1, max_length=64)
    tenants: dict[Name, TokenSource] = {}

    @model_validator(mode="after")
    def _check(self) -> Self:
        names = [request.name for request in self.request]
        for request in self.request:
            if names.count(request.name) > 1:
                raise ValueError(f"two requests are called {request.name!r}")
            if request.tenant and request.tenant not in self.tenants:
                raise ValueError(
                    f"the tenant {request.tenant!r} of {request.name!r} is not among the tenants"
                )
        return self

    @property
    def needs_programs(self) -> bool:
        return any(step.inputs or step.stored for request in self.request for step in request.steps)


def built_in() -> list[str]:
    return sorted(file.name.removesuffix(".toml") for file in _BUILT_IN.iterdir())


def find(what: str, changes: Mapping[str, Any] = {}) -> Scenario:
    """A built-in scenario, a file, or an operator with `changes` to its example."""
    name, is_file = what.replace("_", "-"), Path(what).name != what or what.lower().endswith(".toml")
    if not is_file and name not in built_in():
        try:
            operator = operator_names.find(what).full_name
        except Refused as error:
            raise LoadError(
                f"{error.reason}\nA scenario is a .toml file, or one of {', '.join(built_in())}."
            ) from None
        return _validate(
            what, {"request": [{"name": operator, "steps": [{"operator": operator, "set": changes}]}]}
        )
    if changes:
        raise LoadError(f"--set is for a single operator, and {what} is a scenario")
    with (Path(what) if is_file else _BUILT_IN / f"{name}.toml").open("rb") as file:
        data = file.read(_MAX_FILE_BYTES + 1)
    if len(data) > _MAX_FILE_BYTES:
        raise LoadError(f"{what} has more than {_MAX_FILE_BYTES} bytes")
    try:
        return _validate(what, tomllib.loads(data.decode("utf-8-sig")))
    except UnicodeDecodeError:
        raise LoadError(f"{what} is not UTF-8 text; save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise LoadError(f"{what} is not valid TOML: {error}") from None


def read_changes(texts: Iterable[str]) -> dict[str, Any]:
    changes = {}
    for name, value in map(_read_change, texts):
        if name in changes:
            raise LoadError(
                f"--set gives {name} twice; give it once, or as {name}={{choice=[A,B]}} for a mix"
            )
        changes[name] = value
    return changes


def _read_change(text: str) -> tuple[str, Any]:
    """NAME=VALUE, where the value is TOML or else a word."""
    name, equals, value = text.partition("=")
    if not equals:
        raise LoadError(f"--set is {text!r}, but must be NAME=VALUE")
    try:
        return name.strip(), tomllib.loads(f"value = {value}")["value"]
    except (ValueError, RecursionError):
        return name.strip(), value.strip()


def _validate(source: str, data: dict[str, Any]) -> Scenario:
    try:
        return Scenario.model_validate(data)
    except ValidationError as error:
        # An unknown key comes first, as a misspelling also makes the right key go missing.
        first = min(error.errors(), key=lambda one: one["type"] != "extra_forbidden")
        parts = (str(part + 1) if isinstance(part, int) else f"{part!r}"[1:-1] for part in first["loc"])
        is_unknown = first["type"] == "extra_forbidden"
        cause = "no such key" if is_unknown else first["msg"].removeprefix("Value error, ")
        raise LoadError(": ".join(filter(None, [source, " ".join(parts), cause]))) from None
