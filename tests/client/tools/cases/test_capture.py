import asyncio
import re
import threading

import numpy as np
import pytest

import mlupool.aio
from mlupool import cnrt, mluop
from mlupool.tools.cases import prototxt
from mlupool.tools.cases.forms import BY_OPERATOR
from mlupool_proto.libraries import catalog
from tests.operators import table
from tests.support import programs
from tests.support.c_style import describe, download, handle_and_queue, in_threads, ok, tensor, upload
from tests.support.counted_chains import kept_boxes

X = np.float32([[-1.5, 1e-7, 3], [np.pi, -0.0, np.inf]])
BOXES = np.float32([[0, 0, 4, 4], [1, 1, 5, 5]])

every_operator = pytest.mark.parametrize("name", sorted(catalog.operators()))


@pytest.fixture
def launch_abs(runtime):
    handle, _ = handle_and_queue()
    (desc, x), y = tensor(X), upload(np.zeros_like(X))

    def launch():
        ok(mluop.mluOpAbs(handle, desc, x, desc, y))
        return y

    return launch


def parsed(path):
    return prototxt.parse(path.read_text())


def data_fields(path):
    """For each input, where its data is."""
    ways = {"random_data", "path", "value_f", "value_h", "value_i"}
    return [(ways & block.fields.keys()).pop() for block in parsed(path).blocks("input")]


@every_operator
def test_a_case_with_all_its_data_gives_the_same_outputs_again(pool, capture, run_case, name):
    new_cases = capture(2, DUMP_DATA=1, DUMP_DATA_OUTPUT=1)
    for call in table.samples(name):
        table.run(pool, name, call)
        (case,) = new_cases()
        case.write_text(re.sub(r"error_threshold: \S+", "error_threshold: 0", case.read_text()))
        assert run_case(case) == (True, [])


def test_a_case_keeps_a_switch(pool, capture, run_case):
    new_cases = capture(2, DUMP_DATA=1, DUMP_DATA_OUTPUT=1)
    pool.ops.focal_loss_sigmoid_forward(np.float32([[0, 20]]), np.int32([0]), saturate=True)
    (case,) = new_cases()
    assert run_case(case) == (True, [])


@every_operator
def test_a_case_of_shapes_alone_runs(pool, capture, run_case, name):
    new_cases = capture(1)
    table.run(pool, name, table.samples(name)[0])
    (case,) = new_cases()
    assert set(data_fields(case)) == {"random_data"}
    assert run_case(case) == (False, [])


@every_operator
def test_a_form_names_every_setting(name):
    form = BY_OPERATOR[name]
    declared = [form.operator, *(uses.declared for uses in form.operator.uses)]
    needed = {field.key for one in declared for field in one.fields if not field.type.is_message}
    needed -= {"reservespace", "workspace_size", *(f"{pointer}_ptr" for pointer in form.operator.pointers)}
    assert needed == {field.setting.name for field in form.block_fields if field.setting} | set(form.derived)


def test_indice_pairs_may_come_in_any_order(pool, capture, run_case):
    new_cases = capture(2, DUMP_DATA_OUTPUT=1)
    pairs = table.run(pool, "get_indice_pairs", table.samples("get_indice_pairs")[0])["indice_pairs"]
    (case,) = new_cases()
    saved = case.with_name(f"{case.stem}_data2_output")
    saved.write_bytes(pairs[..., ::-1].tobytes())
    assert run_case(case) == (True, [])
    saved.write_bytes(np.stack([pairs[:, 0], pairs[:, 1, ::-1]], axis=1).tobytes())
    assert run_case(case).mismatches


def test_the_file_and_its_name(launch_abs, capture, tmp_path):
    new_cases = capture(1)
    launch_abs()
    (case,) = new_cases()
    stem = rf"abs_\d{{8}}(_\d\d){{3}}_\d{{6}}_tid{threading.get_native_id()}_device0"
    assert re.fullmatch(rf"gen_case/abs/{stem}\.prototxt", str(case.relative_to(tmp_path)))
    shape = "shape { dims: 2 dims: 3 } layout: LAYOUT_ARRAY dtype: DTYPE_FLOAT"
    assert " ".join(case.read_text().split()) == (
        f'op_name: "abs" op_type: ABS input {{ id: "x" {shape} '
        "random_data { seed: 233 distribution: UNIFORM upper_bound: 10 lower_bound: -10 } } "
        f'output {{ id: "y" {shape} }} handle_param {{ round_mode: ROUND_TO_EVEN }} '
        "test_param { error_func: DIFF1 error_func: DIFF2 error_threshold: 0.003 error_threshold: 0.003 "
        "baseline_device: CPU }"
    )


def test_repeats_are_captured_while_a_mode_is_set_and_only_then(launch_abs, capture):
    for _ in range(3):
        launch_abs()
    new_cases = capture(1)
    for _ in range(4):
        y = launch_abs()
    assert len(new_cases()) == 4
    capture(0)
    launch_abs()
    assert not new_cases()
    np.testing.assert_array_equal(download(y, X.shape), abs(X))


def test_threads_get_files_of_their_own(launch_abs, capture):
    new_cases = capture(2, DUMP_DATA=1)
    in_threads(lambda _: [launch_abs() for _ in range(5)], range(4))
    assert len(new_cases()) == 20


@pytest.mark.parametrize(
    ("mode", "variables", "fields"),
    [
        (1, {"DUMP_DATA": 1}, ["random_data", "random_data"]),
        (4, {"DUMP_DATA": 1}, ["random_data", "random_data"]),
        (2, {}, ["random_data", "value_f"]),
        (2, {"DUMP_DATA_FILE": 1}, ["random_data", "path"]),
        (2, {"DUMP_DATA": 1}, ["value_f", "value_f"]),
        (2, {"DUMP_DATA": 2}, ["value_h", "value_h"]),
        (2, {"DUMP_DATA": 2, "DUMP_DATA_FILE": 1, "DUMP_INTERNAL": 1}, ["path", "path"]),
        (1, {"OP_NAME": "+roialign_forward"}, ["random_data", "value_f"]),
        (3, {"OP_NAME": "+roialign_forward"}, ["random_data", "value_f"]),
    ],
)
def test_which_inputs_have_their_values(pool, capture, run_case, mode, variables, fields):
    new_cases = capture(mode, DUMP_DATA_OUTPUT=1, **variables)
    table.run(pool, "roi_align_forward", table.samples("roi_align_forward")[0])
    (case,) = new_cases()
    assert data_fields(case) == fields
    assert run_case(case) == ("random_data" not in fields, [])


@pytest.mark.parametrize(
    ("names", "captured"),
    [
        ("all", "abs log sqrt"),
        ("abs;log", "abs log"),
        ("-abs", "log sqrt"),
        ("+abs;-log;", "abs sqrt"),
        ("x", ""),
    ],
)
def test_which_operators_are_captured(pool, capture, names, captured):
    new_cases = capture(1, OP_NAME=names)
    for function in pool.ops.abs, pool.ops.log, pool.ops.sqrt:
        function(BOXES)
    assert [case.parent.name for case in new_cases()] == captured.split()


def test_side_files_hold_what_earlier_work_in_the_queue_left(runtime, capture):
    handle, queue = handle_and_queue()
    desc, x = tensor(np.zeros_like(X))
    new_cases = capture(2, DUMP_DATA=1, DUMP_DATA_FILE=1, DUMP_DATA_OUTPUT=1)
    ok(cnrt.cnrtMemcpyAsync(x, X, X.nbytes, queue, cnrt.cnrtMemcpyHostToDev))
    ok(mluop.mluOpAbs(handle, desc, x, desc, x))
    (case,) = new_cases()
    assert case.with_name(f"{case.stem}_data0_input").read_bytes() == X.tobytes()
    assert case.with_name(f"{case.stem}_data1_output").read_bytes() == abs(X).tobytes()


@pytest.mark.parametrize("dump", [1, 2])
def test_a_strided_tensor_is_written_with_its_gaps(runtime, capture, run_case, dump):
    handle, _ = handle_and_queue()
    new_cases = capture(2, DUMP_DATA=dump, DUMP_DATA_OUTPUT=1)
    ok(mluop.mluOpAbs(handle, describe([2, 2], strides=[3, 1]), upload(X), describe([2, 2]), upload(X)))
    (case,) = new_cases()
    assert case.read_text().count("value_") == 5
    assert parsed(case).block("input").block("shape").values("dim_stride", int) == [3, 1]
    assert run_case(case) == (True, [])


def test_refused_and_empty_calls_leave_no_case(runtime, capture):
    handle, _ = handle_and_queue()
    new_cases = capture(1)
    assert mluop.mluOpAbs(handle, *tensor(X), describe([2, 3]), None) == mluop.MLUOP_STATUS_BAD_PARAM
    ok(mluop.mluOpAbs(handle, describe([0]), None, describe([0]), None))
    assert not new_cases()


def test_a_launch_that_faults_leaves_its_case(runtime, capture, run_case, caplog):
    handle, queue = handle_and_queue()
    desc, x = tensor(X)
    new_cases = capture(2, DUMP_DATA=1, DUMP_DATA_OUTPUT=1)
    ok(mluop.mluOpAbs(handle, desc, x + 4, desc, x))
    assert cnrt.cnrtQueueSync(queue) == cnrt.cnrtErrorQueue
    assert "x of abs gets random data" in caplog.text and "cannot save the outputs of abs" in caplog.text
    assert run_case(*new_cases()) == (False, [])


def test_a_folder_that_cannot_be_written_changes_no_result(launch_abs, capture, caplog):
    capture(1, DIR=__file__)
    np.testing.assert_array_equal(download(launch_abs(), X.shape), abs(X))
    assert "cannot write the case of abs" in caplog.text


@pytest.mark.parametrize("quiet", [False, True])
def test_mode_3_shows_a_line_and_writes_nothing(server, tmp_path, quiet):
    variables = {
        "MLUOP_GEN_CASE": "3",
        "MLUOP_GEN_CASE_DIR": str(tmp_path),
        "MLUOP_LOG_PRINT": str(not quiet),
    }
    source = "mluop.mluOpAbs(handle_and_queue()[0], *2 * tensor(np.float32([1, 2])))"
    _, errors = programs.run(source, **variables, **server.environment())
    shown = re.findall(r"\[gen_case\] \[tid \d+\] Show \[abs\] input { id: \"x\" shape { dims: 2 }.*", errors)
    assert len(shown) == (not quiet)
    assert not list(tmp_path.iterdir())


def test_a_call_in_a_chain_is_captured_with_its_real_shapes(pool, capture, run_case):
    pool.ops.abs(kept_boxes(pool))  # So that a deduced call is in the cache.
    new_cases = capture(2, OP_NAME="abs", DUMP_DATA=1, DUMP_DATA_OUTPUT=1)
    result = pool.ops.abs(kept_boxes(pool))
    (case,) = new_cases()
    assert re.findall(r"dims: (\d+)", case.read_text()) == ["5", "4"] * 2 and result.shape == (5, 4)
    assert run_case(case) == (True, [])


def test_a_call_on_device_arrays_that_counts_its_results_is_captured(pool, capture, run_case):
    new_cases = capture(2, DUMP_DATA=1, DUMP_DATA_OUTPUT=1)
    kept_boxes(pool)
    (case,) = new_cases()
    assert case.parent.name == "nms" and run_case(case) == (True, [])


def test_capture_makes_no_call_fail_whose_shapes_it_cannot_have(pool, server, capture):
    async def without_waiting():
        async with mlupool.aio.connect(server.address) as other:
            return await other.ops.abs(kept_boxes(other))

    new_cases = capture(2, OP_NAME="abs")
    assert asyncio.run(without_waiting()).shape == (5, 4)
    spoiled = pool.ops.abs(kept_boxes(pool)[pool.to_device(np.int32([5]))])
    with pytest.raises(mlupool.Fault, match="Index"):
        spoiled.numpy()
    assert new_cases() == []
