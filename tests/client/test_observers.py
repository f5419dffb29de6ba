import numpy as np
import pytest

from mlupool import cnrt, mluop, observers
from tests.support.c_style import download, handle_and_queue, ok, tensor

X = np.float32([-1, 2, -3])


class Listener(observers.Observer):
    def __init__(self, wanted):
        self.wanted, self.asked, self.inputs = wanted, 0, []

    def wants(self, operator):
        self.asked += 1
        return self.wanted

    def launching(self, launch):
        self.inputs.append(launch.values["x_ptr"])
        return observers.UNOBSERVED


def launch_abs(inputs):
    (handle, queue), y = handle_and_queue(), tensor(np.zeros_like(X))
    for x in inputs:
        ok(mluop.mluOpAbs(handle, *x, *y))
    ok(cnrt.cnrtQueueSync(queue))
    assert download(y[1], X.shape, X.dtype).tolist() == [1, 2, 3]


@pytest.mark.usefixtures("runtime")
def test_a_repeated_launch_asks_no_observer(monkeypatch):
    monkeypatch.setattr(observers, "active", (listener := Listener(wanted=False),))
    launch_abs(10 * [tensor(X)])
    assert (listener.asked, listener.inputs) == (
        2,
        [],
    )  # Once as it travels whole, and once as it is prepared.


@pytest.mark.usefixtures("runtime")
def test_each_observer_that_wants_an_operator_sees_every_launch(monkeypatch):
    monkeypatch.setattr(observers, "active", listeners := (Listener(wanted=True), Listener(wanted=True)))
    launch_abs(inputs := 3 * [tensor(X), tensor(X)])
    assert [one.inputs for one in listeners] == 2 * [[pointer for _, pointer in inputs]]


def test_case_capture_comes_and_goes_beside_the_sanitizer(reported, tmp_path, monkeypatch):
    monkeypatch.setenv("MLUOP_GEN_CASE_DIR", str(tmp_path))
    handle, x, y = handle_and_queue()[0], tensor(X), tensor(X)
    unwritten = ok(cnrt.cnrtMalloc(X.nbytes))
    try:
        mluop.mluOpSetGenCaseMode(1)
        ok(mluop.mluOpAbs(handle, x[0], unwritten, *y))
    finally:
        mluop.mluOpSetGenCaseMode(0)
    ok(mluop.mluOpAbs(handle, x[0], ok(cnrt.cnrtMalloc(X.nbytes)), *y))
    assert len(list(tmp_path.glob("gen_case/abs/*.prototxt"))) == 1
    assert [line.split(": ")[1] for line in reported()] == 2 * ["unwritten memory"]
