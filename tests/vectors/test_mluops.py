"""The vendor's recorded calls, on a real server.

Each is made twice: from Python over gRPC, and through the C libraries, and so through Python too, on the same host.
"""

from contextlib import nullcontext

import numpy as np
import pytest

import mlupool
from mlupool import mluop
from tests.support.c_style import ok
from tests.vectors import cases
from tests.vectors.calls import PYTHON, Caller, constant
from tests.vectors.comparing import assert_close, layout_of, logical


def each(kind):
    found = cases.load(kind)
    return pytest.mark.parametrize(
        "case", found, ids=[f"{case['function']}-{case['name']}" for case in found]
    )


@pytest.fixture
def api(request, runtime, carrier, case):
    needs_c = cases.null_outs(case["function"], case["args"])
    return request.getfixturevalue("libraries") if needs_c or carrier == "local" else PYTHON


def check_outs(args, outcome):
    for name, actual in outcome.outs.items():
        if isinstance(args[name], dict) and (expected := constant(args[name].get("out"))) is not None:
            actual = actual[: len(expected)] if isinstance(expected, list) else actual
            assert actual == (pytest.approx(expected) if isinstance(expected, float) else expected), name


def check_memory(args, outcome, caller):
    for name, value in args.items():
        if isinstance(value, dict) and "expect" in (fields := value.get("device", {})):
            expected = caller.arrays[fields["expect"]]
            data = caller.download(outcome.arguments[name], fields["bytes"])
            layout = layout_of(args, name) or {"dtype": "MLUOP_DTYPE_INT32", "dims": expected.shape}
            valid = slice(fields.get("valid"))
            assert_close(name, logical(data, layout)[valid], expected[valid], fields["tolerance"])


def run(api, case):
    args = case["args"]
    with np.load(case["arrays"]) if case["arrays"].exists() else nullcontext({}) as arrays:
        caller = Caller(api, arrays)
        outcome = caller.call(case["function"], args)
        assert outcome.status.name == case["status"], mlupool.last_error()
        if outcome.status != mluop.MLUOP_STATUS_SUCCESS:
            blamed = mlupool.last_error().partition(": ")[0]
            assert cases.current_name(blamed) == cases.current_name(case["function"])
            return
        ok(api.cnrtQueueSync(caller.queue))
        check_outs(args, outcome)
        check_memory(args, outcome, caller)
        for name, value in args.items():
            for call in value.get("after", []) if isinstance(value, dict) else []:
                after = caller.call(call["function"], call["args"], outcome.arguments[name])
                ok(after.status)
                check_outs(call["args"], after)


@each("mluops")
def test_value(api, case):
    run(api, case)


@each("mluops-status")
def test_status(api, case):
    run(api, case)
