"""Every way to call an operator gives the same bits."""

from itertools import chain, islice, repeat

import grpc
import numpy as np
import pytest

import mlupool
from mlupool_proto.declare import Ints, WideFloat
from mlupool_proto.declare.values import short_names
from tests.operators import table
from tests.operators.megdnn.test_large_integers import CASES
from tests.operators.table import assert_identical, both_sizes, every_operator, run, samples, with_inputs
from tests.operators.test_empty import emptied
from tests.support import raw_programs
from tests.support.commands import invoke
from tests.support.raw_programs import Programs, tensor
from tests.support.servers import Server


@pytest.fixture(scope="module")
def channel(server):
    with grpc.insecure_channel(server.address, [("grpc.max_receive_message_length", -1)]) as opened:
        yield opened


@pytest.fixture(scope="module", params=[1, 3])
def other_threads(request):
    with Server("--threads", str(request.param)) as server, mlupool.connect(server.address) as connected:
        yield connected


def scattered(array):
    """The same values, with the axes reversed in memory, one running backwards, and gaps."""
    view = np.zeros((*array.shape[::-1], 2), array.dtype)[::-1, ..., 1].T
    view[...] = array
    return view


def request_fields(name, call, send=tensor, wide=False):
    """Of a one-shot request or a step. `send` makes the message of each input."""
    form = table.form_of(name)
    fields = form.gather({key: send(array) for key, array in table.inputs_of(name, call).items()})
    for setting in form.settings:
        if (value := call.get(setting.name)) is not None:
            if setting.type.enum:
                value = short_names(setting.type.enum).get(str(value), value)
            field = setting.message_field() if wide and isinstance(setting, WideFloat) else setting
            fields[field.name] = np.ravel(value).tolist() if isinstance(setting, Ints) else value
    return fields


def one_shot(channel, name, call, wide=False):
    form, fields = table.form_of(name), request_fields(name, call, wide=wide)
    rpc, library = form.operator.__name__, form.operator.library
    messages = library.one_shot_messages()
    request = getattr(messages, f"{rpc}Request")(**fields)
    reply = channel.unary_unary(f"/{library.service}/{rpc}")(request.SerializeToString())
    response = getattr(messages, f"{rpc}Response").FromString(reply)
    assert not response.status, response.reason
    tensors = form.response_tensors(response)
    return {key: raw_programs.array(one) for key, one in tensors.items()}


def storable(arrays):
    """NumPy's files lack bfloat16, and float32 holds it exactly."""
    return {key: a.astype(np.float32) if a.dtype.name == "bfloat16" else a for key, a in arrays.items()}


def command_line(server, folder, name, call):
    inputs = table.inputs_of(name, call)
    np.savez(folder / "in.npz", **storable(inputs))
    options = ["-o", str(folder / "out.npz")]
    for key, value in call.items():
        flag = key.replace("_", "-").lower()
        if f"{key}[0]" in inputs:
            options += [f"--{flag}={folder / 'in.npz'}"] * len(value)
        elif isinstance(value, bool):
            options.append(f"--{flag}" if value else f"--no-{flag}")
        else:
            text = folder / "in.npz" if key in inputs else ",".join(map(str, np.ravel(value)))
            options.append(f"--{flag}={text}")
    result = invoke("run", name, *options, **server.environment())
    assert result.exit_code == 0, result.output
    with np.load(folder / "out.npz") as saved:
        return dict(saved)


@every_operator
@both_sizes
def test_arrays_anywhere(pool, name, large):
    for call in samples(name, large):
        expected = run(pool, name, call)
        if not table.form_of(name).operator.uses_float_status:  # Those give zeros.
            assert all(array.any() for array in expected.values()), "the sample is too plain to show a fault"
        places = chain([pool.to_device], repeat(np.asarray))
        first = with_inputs(name, call, lambda array, places=places: next(places)(array))
        assert_identical(run(pool, name, with_inputs(name, call, pool.to_device)), expected)
        assert_identical(run(pool, name, first), expected)
        assert_identical(run(pool, name, with_inputs(name, call, scattered)), expected)


@every_operator
@both_sizes
def test_one_shot(pool, channel, name, large):
    for call in samples(name, large):
        assert_identical(one_shot(channel, name, call), run(pool, name, call))


def check_as_step(programs, name, call, expected):
    """Its inputs are stored, and its outputs kept as well as sent. A second run shows that no input was changed."""
    stored = []

    def store(array):
        stored.append(programs.store(array))
        return stored[-1]

    step = {"name": "s", name.replace(".", "_"): request_fields(name, call, store)}
    outputs = [f"s.{key}" for key in expected]
    for keep in outputs, []:
        response = programs.run(step, outputs=outputs, keep=keep, packed=True)
        assert not response.status, response.reason
        arrays = map(raw_programs.array, response.outputs)
        assert_identical(dict(zip(expected, arrays, strict=True)), expected)
        assert [one.dims for one in response.kept] == [one.dims for one in response.outputs[: len(keep)]]
        stored += response.kept
    assert programs.release(*stored) == len(stored)


@every_operator
def test_a_step_of_a_program(pool, channel, name):
    for call in samples(name):
        check_as_step(Programs(channel), name, call, run(pool, name, call))


@every_operator
def test_empty_inputs_on_the_device(pool, channel, name):
    """Any call in a chain may follow one that found nothing."""
    for call in islice(emptied(name, samples(name)[0]), 4):
        try:
            expected = run(pool, name, call)
        except mlupool.Error:
            continue
        assert_identical(run(pool, name, with_inputs(name, call, pool.to_device)), expected)
        check_as_step(Programs(channel), name, call, expected)


@pytest.mark.parametrize("name", ["fill", "padding", "add_update", "cond_take"])
@pytest.mark.parametrize("vendor", [False, True])
def test_a_one_shot_call_keeps_an_integers_digits(pool, channel, name, vendor):
    name, call = f"megdnn.{name}", CASES[name][0] | {"vendor": vendor}
    assert_identical(one_shot(channel, name, call, wide=True), run(pool, name, call))


@every_operator
def test_command_line(pool, server, tmp_path, name):
    for call in samples(name):
        assert_identical(command_line(server, tmp_path, name, call), storable(run(pool, name, call)))


@every_operator
def test_any_number_of_threads(pool, other_threads, name):
    for call in samples(name, large=True):
        assert_identical(run(other_threads, name, call), run(pool, name, call))
