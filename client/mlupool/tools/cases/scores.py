"""The measures of error of the vendor's test tool, and the thresholds that a case sets for them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlupool.errors import FileError
from mlupool.tools.cases.prototxt import Block, number, one_of

Numbers = NDArray[np.float64]

USUAL = {"DIFF1": 0.003, "DIFF2": 0.003}

_EPSILON = 1e-9
_ONE_SIDED = 100  # DIFF4 fails if there are this many distinct errors, and all have the same sign.
_SYNONYMS = {"MAPE": "DIFF1", "MAXAPE": "DIFF3", "1": "DIFF1", "3": "DIFF3"}
_FIRST_NUMBER = 6  # DIFF1's number in the tool's enum.


def _diff3(got: Numbers, wanted: Numbers, tiny: float) -> Any:
    sizes = np.abs(wanted)
    return np.max(np.abs(got - wanted) / np.where(sizes < tiny, 1, sizes + _EPSILON), initial=0)


def _diff4(got: Numbers, wanted: Numbers, _: float) -> Any:
    pairs = np.unique(np.stack([got, wanted])[:, got != wanted], axis=1)
    return pairs.shape[1] >= _ONE_SIDED and len(np.unique(pairs[0] > pairs[1])) == 1


_MEASURES: dict[str, Callable[[Numbers, Numbers, float], Any]] = {
    "DIFF1": lambda got, wanted, _: np.abs(got - wanted).sum() / (np.abs(wanted).sum() + _EPSILON),
    "DIFF2": lambda got, wanted, _: np.sqrt(
        np.square(got - wanted).sum() / (np.square(wanted).sum() + _EPSILON)
    ),
    "DIFF3": _diff3,
    "DIFF3_2": lambda got, wanted, _: np.abs(got - wanted).max(initial=0),
    "DIFF4": _diff4,
}
_MEASURE = one_of(
    {name: name for name in _MEASURES}
    | {str(number): name for number, name in enumerate(_MEASURES, _FIRST_NUMBER)}
    | _SYNONYMS
)


class Limit(NamedTuple):
    measure: str
    real: float
    imaginary: float


def limits(node: Block, output: Block) -> list[Limit]:
    test = node.block("test_param")
    if names := test.values("error_func", _MEASURE):
        source, field = test, "error_threshold"
    elif names := node.values("evaluation_criterion", _MEASURE):
        field = "evaluation_threshold"
        source = node if field in node.fields else output.block("thresholds")
    else:
        return [Limit(name, threshold, threshold) for name, threshold in USUAL.items()]
    real = source.values(field, number)
    imaginary = source.values(f"{field}_imag", number) or real
    if not len(names) == len(real) == len(imaginary):
        raise FileError(f"{output.name} has {len(names)} measures of error, but not as many of {field}")
    return list(map(Limit, names, real, imaginary))


def mismatch(got: NDArray[Any], wanted: NDArray[Any], limits: list[Limit]) -> str | None:
    """How the values break the limits, if they do. The last axis has a number's parts: one, or two if complex."""
    tiny = 1e-4 if got.dtype == np.float16 else 1e-6
    for part in range(got.shape[-1]):
        with np.errstate(invalid="ignore"):
            ours, theirs = (array[..., part].astype(np.float64).ravel() for array in (got, wanted))
        finite = np.isfinite(ours) & np.isfinite(theirs)
        if not np.array_equal(ours[~finite], theirs[~finite], equal_nan=True):
            return "has NaN or infinity in other places"
        for measure, *thresholds in limits:
            error = float(_MEASURES[measure](ours[finite], theirs[finite], tiny))
            if measure == "DIFF4" and error:
                return "errs on one side only, which DIFF4 forbids"
            if measure != "DIFF4" and not error <= thresholds[part]:
                where = " in its imaginary part" if part else ""
                return f"has {measure} {error:.3g}{where}, above the threshold of {thresholds[part]:.3g}"
    return None
