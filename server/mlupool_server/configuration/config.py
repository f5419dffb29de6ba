"""The schema of the server's TOML file: its keys, with their defaults and rules."""

import difflib
import os
import re
import tomllib
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ByteSize,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from mlupool_devices.settings import Settings
from mlupool_devices.sharing.accounts import Quota
from mlupool_proto.protocol import injections
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.limits import KIB, MAX_CONTEXTS, MAX_DEVICES, MAX_TENANTS, MIB
from mlupool_proto.types.models import MLU590, MODELS, TIMINGS, Model
from mlupool_server.configuration.errors import BadConfig


def _matching(pattern: str, rule: str) -> BeforeValidator:
    def check(value: object) -> object:
        if isinstance(value, str) and not re.fullmatch(pattern, value):
            raise ValueError(rule)
        return value

    return BeforeValidator(check)


def _relative_to_config(path: Path, info: ValidationInfo) -> Path:
    return Path(info.context or ".", os.path.expanduser(path))  # noqa: PTH111 (it keeps an unknown ~user)


Count = Annotated[int, Field(ge=1, le=1 << 31)]
Seconds = Annotated[float, Field(ge=0, le=1e9)]
Size = Annotated[
    ByteSize,
    Field(ge=4 * KIB, le=1 << 60),
    _matching(r"(?i)\d+(\.\d+)? ?([kmgt]i?)?b", 'a size is a number of bytes, or text such as "8 GiB"'),
]
File = Annotated[Path, Field(strict=False), AfterValidator(_relative_to_config)]
Digest = Annotated[str, _matching(r"sha256:[0-9a-f]{64}", "not a hash that `mlupool token` printed")]
Endpoint = Annotated[str, _matching(r"(?a)(?!unix:).+:\d{1,5}", "an address for HTTP is host:port")]
Name = Annotated[str, _matching(r"(?a)[\w.-]{1,64}", "a name has 1 to 64 letters, digits and `_.-`")]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False, defer_build=True)


class DeviceGroup(Table):
    model: Annotated[str, AfterValidator(str.upper)] = MLU590.name
    count: Annotated[int, Field(ge=1, le=MAX_DEVICES)] = 1


Rate = Annotated[float, Field(ge=1, le=1e24)]
Share = Annotated[float, Field(ge=1e-6, le=1)]


class CustomModel(Table):
    """A device model that the file defines. Figures left out come from the built-in model that it is `like`."""

    like: Annotated[Literal["MLU590", "MLU370-X4"], BeforeValidator(lambda name: str(name).upper())] = (
        "MLU590"
    )
    memory: Annotated[Size, Field(ge=MIB, le=512 * 1024 * MIB)] | None = None
    clusters: Annotated[int, Field(ge=1, le=1024)] | None = None
    vector_flops: Rate | None = None
    matrix_flops: Rate | None = None
    memory_bandwidth: Rate | None = None
    link_bandwidth: Rate | None = None
    launch_overhead: Annotated[float, Field(ge=0, le=3600)] | None = None
    compute_efficiency: Share | None = None
    memory_efficiency: Share | None = None

    def named(self, name: str) -> Model:
        return replace(MODELS[self.like], name=name, **self.model_dump(exclude={"like"}, exclude_none=True))


class Tls(Table):
    certificate: File
    key: File
    client_ca: File | None = None


class TenantConfig(Table):
    tokens: list[Digest] = []
    subjects: list[str] = []
    admin: bool = False
    monitor: bool = False
    weight: Annotated[float, Field(ge=0.001, le=1000)] = 1
    memory: Size | None = None
    contexts: Annotated[int, Field(ge=1, le=MAX_CONTEXTS)] = MAX_CONTEXTS // 4
    queues: Count | None = None
    handles: Count | None = None
    queued_work: Size = ByteSize(1024 * MIB)
    exclusive_devices: Annotated[int, Field(ge=0, le=1 << 31)] = 0
    calls_per_second: Annotated[float, Field(ge=0.001)] = 20_000

    @property
    def quota(self) -> Quota:
        return Quota(self.weight, self.memory, self.queues, self.handles, self.queued_work)


class Config(Table):
    listen: str = "127.0.0.1:50051"
    direct: bool = True
    direct_port: Annotated[int, Field(ge=0, le=65535)] = 0
    metrics: Endpoint | None = None
    behind_tls_proxy: bool = False
    tls: Tls | None = None
    devices: Annotated[list[DeviceGroup], Field(min_length=1)] = Field(
        default_factory=lambda: [DeviceGroup()]
    )
    threads: Annotated[int, Field(ge=1, le=1024)] | None = None
    time_limit: Annotated[float, Field(ge=0.001, le=1e6)] = 60
    host_memory: Size | None = None
    warm_up: bool = True
    timing: Literal["host", "modelled", "only"] = "host"
    models: dict[Annotated[Name, AfterValidator(str.upper)], CustomModel] = {}
    inject: list[str] = []
    contexts: Annotated[int, Field(ge=1, le=MAX_CONTEXTS)] = MAX_CONTEXTS
    lease_seconds: Seconds = 10
    idle_seconds: Seconds | None = None
    drain_seconds: Seconds = 30
    tenants: Annotated[dict[Name, TenantConfig], Field(max_length=MAX_TENANTS // 2)] = {}

    @model_validator(mode="after")
    def _check_devices(self) -> Self:
        if taken := sorted(self.models.keys() & MODELS.keys()):
            raise ValueError(f"models.{taken[0]}: that model is built in; define another that is `like` it")
        known = [*MODELS, *self.models]
        for index, group in enumerate(self.devices):
            if group.model not in known:
                raise ValueError(f"devices[{index}].model: {group.model!r} is none of {', '.join(known)}")
        if self.device_count > MAX_DEVICES:
            raise ValueError(
                f"devices: there are {self.device_count} in all, above the limit of {MAX_DEVICES}"
            )
        return self

    @model_validator(mode="after")
    def _check_identities(self) -> Self:
        owners = Counter(
            one for tenant in self.tenants.values() for one in {*tenant.tokens, *tenant.subjects}
        )
        for name, tenant in self.tenants.items():
            if not tenant.tokens and not tenant.subjects:
                raise ValueError(f"tenants.{name}: it needs `tokens`, from `mlupool token`, or `subjects`")
            if tenant.subjects and not (self.tls and self.tls.client_ca):
                raise ValueError(f"tenants.{name}.subjects: client certificates need tls.client_ca")
            for key in ("tokens", "subjects"):
                if any(owners[one] > 1 for one in getattr(tenant, key)):
                    raise ValueError(f"tenants.{name}.{key}: another tenant has one of the same")
        return self

    @model_validator(mode="after")
    def _check_injections(self) -> Self:
        for index, text in enumerate(self.inject):
            try:
                if index >= injections.MAX_INJECTIONS:
                    raise Refused(f"there can be {injections.MAX_INJECTIONS}")
                injections.check_place(injections.parse(text), self.device_count, self.tenants)
            except Refused as error:
                raise ValueError(f"inject[{index}]: {error.reason}") from None
        return self

    @property
    def device_count(self) -> int:
        return sum(group.count for group in self.devices)

    def device_settings(self) -> list[Settings]:
        known = MODELS | {name: own.named(name) for name, own in self.models.items()}
        models = [known[group.model] for group in self.devices for _ in range(group.count)]
        threads = self.threads or max(1, len(os.sched_getaffinity(0)) // len(models))
        return [
            Settings(model, threads, self.time_limit, self.host_memory, TIMINGS[self.timing])
            for model in models
        ]


RELOADED = {"tls", "tenants", "contexts", "lease_seconds", "idle_seconds", "drain_seconds"}
"""The keys that a reload applies. The others need a restart."""


def load(file: Path | None, overrides: Mapping[str, Any]) -> Config:
    """The file's configuration, with the command line's keys in place of its own."""
    place = f"{file}: " if file else ""
    try:
        keys = tomllib.loads(file.read_text("utf-8-sig")) if file else {}
        return Config.model_validate({**keys, **overrides}, context=file and file.parent)
    except OSError as error:
        raise BadConfig(f"{place}{error.strerror}") from None
    except UnicodeError:
        raise BadConfig(f"{place}it is not UTF-8") from None
    except ValidationError as error:
        raise BadConfig("\n".join(place + _describe(one) for one in error.errors())) from None
    except (ValueError, RecursionError) as error:
        raise BadConfig(f"{place}it is not valid TOML: {error}") from None


def _describe(error: Mapping[str, Any]) -> str:
    """One of pydantic's errors as a line of text. Leaves out the value, which may be a token."""
    parts = [f"[{part}]" if isinstance(part, int) else f".{part}" for part in error["loc"] if part != "[key]"]
    key = "".join(parts).removeprefix(".")
    rule: str = error["msg"].removeprefix("Value error, ")
    if error["type"] == "extra_forbidden":
        rule = f"there is no such key{_hint(*error['loc'])}"
    elif (key, error["type"]) == ("devices", "list_type"):
        rule = "write `[[devices]]`, and under it a line such as `count = 2`"
    return f"{key}: {rule}" if key else rule


def _hint(*place: str) -> str:
    """A suggestion for an unknown key. `place` is the key's path in the file."""
    tables: dict[str, type[Table]] = {
        "devices": DeviceGroup,
        "models": CustomModel,
        "tenants": TenantConfig,
        "tls": Tls,
    }
    if place[-1] in Config.model_fields.keys() - tables:
        return "; it belongs above the first table"
    table = tables[place[0]] if place[1:] else Config
    close = difflib.get_close_matches(place[-1], table.model_fields, 1, cutoff=0.5)
    return f"; did you mean `{close[0]}`?" if close else ""
