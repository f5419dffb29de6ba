"""Fits the roofline's three free figures to published hardware times, and reports its error on the rest."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from benchmarks.harness import Blocks, Row, table
from benchmarks.pool.hardware_times import ON_MLU, ON_V100, Measured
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


def _errors(title: str, cases: Sequence[tuple[str, Sequence[Measured], Model]]) -> Row:
    """Each case is an operator, the measurements that include its own, and the model that they were taken on."""
    factors = [
        (max(ratio, 1 / ratio), operator)
        for operator, rows, model in cases
        for ratio in _ratios(_runs(operator, rows, model), model)
    ]
    worst, culprit = max(factors)
    return [
        title,
        str(len({operator for _, operator in factors})),
        f"{sum(factor <= 2 for factor, _ in factors)} of {len(factors)}",
        f"{np.median([factor for factor, _ in factors]):.1f}",
        f"{worst:,.0f}, {catalog.find(culprit).__name__}",
    ]


def run(options: Namespace) -> Blocks:
    model = fit()
    on_mlu = [(rows[0].operator, rows, MODELS[name]) for name, rows in ON_MLU.items()]
    errors = table(
        ["runs", "operators", "runs within a factor of 2", "median factor", "worst factor"],
        [
            _errors("V100, fitted", [(name, ON_V100, model) for name in FITTED]),
            _errors("V100, held out", [(name, ON_V100, model) for name in HELD_OUT]),
            _errors("MLU590 and MLU370-X4, held out", on_mlu),
        ],
    )
    fitted = (
        f"The fit gives {1e6 * model.launch_overhead:g} µs of overhead, {model.memory_efficiency:.0%} of the memory "
        f"bandwidth, and {model.vector_flops * model.compute_efficiency / 1e9:.0f} GFLOPS.\n"
        f"That is {model.compute_efficiency:.2%} of a V100's peak, and {sustained_share(model):.0%} of an MLU370-X4's."
    )
    yield "timing model", f"{errors}\n\n{fitted}"
