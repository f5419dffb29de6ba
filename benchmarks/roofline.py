"""Fits the roofline's three free figures to published hardware times, and reports its error on the rest."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from benchmarks.roofline_measurements import ON_MLU, ON_V100, Measured
from benchmarks.tables import table
from mlupool_proto.declare import roofline
from mlupool_proto.declare.arrays import array_form
from mlupool_proto.libraries import catalog
from mlupool_proto.types.models import MLU370_X4, MLU590, MODELS, Model

V100 = replace(MLU590, name="V100", vector_flops=15.7e12, memory_bandwidth=900e9)

OPERATORS = sorted({row.operator for row in ON_V100})
FITTED, HELD_OUT = OPERATORS[::2], OPERATORS[1::2]

_OVERHEADS = [microseconds / 1e6 for microseconds in range(2, 31, 2)]
_SHARES = [digit / 10**power for power in (3, 2, 1) for digit in (1, 1.5, 2, 3, 5, 7, 8.5)] + [1.0]

_Runs = list[tuple[roofline.Cost, float]]


def _runs(operator: str, rows: Sequence[Measured], model: Model) -> _Runs:
    form = array_form(catalog.operators()[operator])
    return [
        (roofline.cost_of(form.deduce(row.inputs, row.settings, model)), row.microseconds / 1e6)
        for row in rows
        if row.operator == operator
    ]


def _ratios(runs: _Runs, model: Model) -> list[float]:
    return [roofline.seconds(cost, model) / measured for cost, measured in runs]


def fit() -> Model:
    """The least mean absolute logarithm of modelled over measured time, with every operator counting alike."""
    fitted = [_runs(operator, ON_V100, V100) for operator in FITTED]
    candidates = (
        replace(V100, launch_overhead=overhead, compute_efficiency=compute, memory_efficiency=memory)
        for overhead, compute, memory in product(_OVERHEADS, _SHARES, _SHARES)
    )
    return min(candidates, key=lambda model: sum(abs(np.log(_ratios(runs, model))).mean() for runs in fitted))


def sustained_share(fitted: Model) -> float:
    """The MLU models' compute_efficiency. The rate carries over from the V100, and not its share of the peak."""
    return round(fitted.vector_flops * fitted.compute_efficiency / MLU370_X4.vector_flops, 2)


def _report(title: str, ratios: dict[str, list[float]]) -> None:
    factors = np.exp(abs(np.log(np.concatenate(list(ratios.values())))))
    print(
        f"\n{title}: {len(factors)} runs, off by a factor of {np.median(factors):.1f} at the median and "
        f"{factors.max():.0f} at most; {(factors <= 2).sum()} within 2\n"
    )
    rows = ([name, str(len(own)), f"{min(own):.2g} to {max(own):.2g}"] for name, own in ratios.items())
    print(table(["operator", "runs", "modelled / measured"], rows))


def main() -> None:
    model = fit()
    print(
        f"launch_overhead {model.launch_overhead:g}, compute_efficiency {model.compute_efficiency:g}, "
        f"memory_efficiency {model.memory_efficiency:g}\n"
        f"That rate of arithmetic is {sustained_share(model):g} of an MLU370-X4's peak."
    )
    for title, operators in {"Fitted, on a V100": FITTED, "Held out, on a V100": HELD_OUT}.items():
        _report(title, {name: _ratios(_runs(name, ON_V100, model), model) for name in operators})
    _report(
        "Held out, on an MLU",
        {
            f"{rows[0].operator}, {name}": _ratios(_runs(rows[0].operator, rows, MODELS[name]), MODELS[name])
            for name, rows in ON_MLU.items()
        },
    )


if __name__ == "__main__":
    main()
