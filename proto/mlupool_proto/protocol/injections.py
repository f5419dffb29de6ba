"""Injected faults as people write them, such as "failed-launch nth=3 operator=nms", and their rules."""

from collections.abc import Callable, Container

from mlupool_proto.libraries import catalog
from mlupool_proto.types.errors import Refused
from mlupool_proto.v1.injection_pb2 import MISHAP_LATENCY, Injection, Mishap

MISHAPS = {
    name.removeprefix("MISHAP_").lower().replace("_", "-"): number
    for name, number in Mishap.items()
    if number
}
MAX_SECONDS = 3600
MAX_INJECTIONS = 64

_KEYS: dict[str, Callable[[str], object]] = {
    "seconds": float,
    "rate": float,
    "nth": int,
    "seed": int,
    "tenant": str,
    "device": int,
    "operator": str,
}


def parse(text: str) -> Injection:
    mishap, *settings = text.split() or [""]
    if mishap not in MISHAPS:
        raise Refused(f"{mishap!r:.80} is none of the faults {', '.join(MISHAPS)}")
    injection = Injection(mishap=Mishap.Name(MISHAPS[mishap]))
    for setting in settings:
        key, _, value = setting.partition("=")
        if key not in _KEYS or not value:
            raise Refused(f"{setting!r:.80} is not KEY=VALUE for one of the keys {', '.join(_KEYS)}")
        try:
            setattr(injection, key, _KEYS[key](value))
        except ValueError:
            kind = "a number" if _KEYS[key] is float else "a whole number, not negative or huge"
            raise Refused(f"{key} is {value!r:.80}, but must be {kind}") from None
        if key in ("rate", "nth") and not getattr(injection, key):  # The message would take it for unset.
            raise Refused(f"{key} is 0, but must be above it")
    check(injection)
    return injection


def check(injection: Injection) -> None:
    if injection.mishap not in MISHAPS.values():
        raise Refused(f"mishap is {injection.mishap}, which names no fault")
    if not 0 <= injection.rate <= 1:
        raise Refused(f"rate is {injection.rate:g}, but must be from 0 to 1")
    if injection.mishap != MISHAP_LATENCY and injection.seconds:
        raise Refused("seconds is for latency alone")
    if injection.mishap == MISHAP_LATENCY and not 0 < injection.seconds <= MAX_SECONDS:
        raise Refused(f"latency needs seconds, above 0 and at most {MAX_SECONDS}")
    if injection.operator and injection.operator not in catalog.every_operator():
        raise Refused(f"operator is {injection.operator!r:.80}, but must be a name such as roi_align_forward")


def check_place(injection: Injection, devices: int, tenants: Container[str]) -> None:
    if injection.device >= devices:
        raise Refused(f"device is {injection.device}, but the pool has devices 0 to {devices - 1}")
    if injection.tenant and injection.tenant not in tenants:
        raise Refused(f"tenant is {injection.tenant!r:.80}, but the pool has none of that name")


def describe(injection: Injection) -> str:
    """The text that `parse` reads."""
    mishap = next(name for name, number in MISHAPS.items() if number == injection.mishap)
    settings = [f"{field.name}={value}" for field, value in injection.ListFields() if field.name in _KEYS]
    return " ".join([mishap, *settings])
