"""`mlupool.cvimath` beside its header, on the host, and on device pointers."""

import dataclasses
import inspect
import re

import numpy as np
import pytest
from ml_dtypes import bfloat16
from numpy.testing import assert_array_equal

import mlupool
from mlupool import cnrt, mluop
from mlupool import cvimath as cvm
from mlupool.cvimath import CVK_FMT_BF16, CVK_FMT_F32, CVK_FMT_I8, CVK_FMT_U8, cvk_tg_t, cvk_tl_t
from mlupool_proto.libraries import catalog
from mlupool_proto.libraries.cvimath.operators import Scratch, Table
from tests.operators import table
from tests.operators.checks import refused
from tests.support.c_style import describe, download, handle_and_queue, held, ok, upload
from tests.support.outside import read_header

CONTEXT = cvm.cvk_context_t()
FORMATS = {"bfloat16": CVK_FMT_BF16, "int8": CVK_FMT_I8, "uint8": CVK_FMT_U8, "float32": CVK_FMT_F32}
REGULAR = [name for name, operator in catalog.operators("cvimath").items() if operator.is_regular]
# The structs and numbers that C returns through pointers. A table's shape is one only where it is asked for.
RETURNED = {
    "cvm_table_shape": ["shape"],
    "cvm_lut_tbl_bytesize": ["table_shape"],
    "cvm_get_chl_quan": ["quantized_multiplier", "right_shift"],
    "cvm_reshape_channel_same": list(cvm.Reshaped._fields[1:]),
}


@pytest.fixture(scope="module")
def header():
    return read_header("cvimath_internal.h")


def place(array, kind=cvk_tl_t):
    return kind(upload(array), array.shape, FORMATS[array.dtype.name])


def read(tensor):
    dtype = next(name for name, fmt in FORMATS.items() if fmt == tensor.fmt)
    return download(tensor.start_address, tensor.shape, dtype)


def generated(operator, parameter, call):
    """The table whose generator the parameter's documentation names."""
    shape = next(
        (one.shape for one in table.inputs_of(operator.full_name, call).values() if one.shape[2] == 32), None
    )
    shape = shape or cvm.cvm_table_shape(CONTEXT)
    values, slopes = np.zeros((2, *shape), bfloat16)
    if "scale" in call:
        cvm.cvm_sigmoid_tbl(values, slopes, shape, -int(128 / call["scale"]), int(128 / call["scale"]))
        return slopes if "slope" in parameter.name else values
    getattr(cvm, re.findall(r"cvm_\w+", parameter.source)[0])(values, shape)
    return values


def test_every_function_has_its_parameters_in_order(header):
    functions = re.findall(r"^(\w[\w ]*?) (\*?)(\w+)\(([^)]*)\)", header, re.M)
    assert len(functions) == len(re.findall(r"\(", header)) - 1 == 52  # `align_up` has a pair in its body.
    for result, star, name, parameters in functions:
        declared = [re.findall(r"\w+", one)[-1] for one in parameters.split(",")]
        returned, signature = RETURNED.get(name, []), inspect.signature(getattr(cvm, name))
        assert list(signature.parameters) == [one for one in declared if one not in returned], name
        assert returned == [one for one in declared if one in returned], name
        assert (signature.return_annotation is None) == (result + star == "void" and not returned), name


def test_every_constant_type_and_struct_is_there(header):
    members = re.findall(r"\bCVM_\w+", re.search(r"enum CVM_MASK_TYPE \{(.*?)\}", header, re.S)[1])
    defines = re.findall(r"#define (\w+) (\d+)", header)
    integers = re.findall(r"typedef (\w+)_t (\w+);", header)
    structs = re.findall(r"typedef struct \w+ \{(.*?)\} (\w+);", header, re.S)
    assert (len(members), len(defines), len(integers), len(structs)) == (6, 2, 8, 4)
    for value, name in [*enumerate(members), *((int(text), name) for name, text in defines)]:
        assert getattr(cvm, name) == value
    assert all(getattr(cvm, name) == np.dtype(kind) for kind, name in integers)
    for body, name in structs:
        assert [field.name for field in dataclasses.fields(getattr(cvm, name))] == re.findall(r"(\w+);", body)
    for name in set(re.findall(r"\bcvk_\w+_t\b", header)):
        assert isinstance(getattr(cvm, name), type)
    for member in (*cvm.cvk_fmt_t, *cvm.CVM_MASK_TYPE):
        assert getattr(cvm, member.name) is member


@pytest.mark.parametrize("name", REGULAR)
def test_first_prepared_and_repeated_calls_give_what_arrays_do(runtime, pool, name):
    operator, context = catalog.find(name), cvm.cvk_context_t(ok(cnrt.cnrtQueueCreate()))
    call = table.samples(name)[-1]
    expected, checked = table.run(pool, name, call), vars(table.checked(name, call))
    blank = np.zeros_like(next(iter(expected.values())))

    def argument(parameter):
        if isinstance(parameter, Table) and parameter.name not in call:
            return place(generated(operator, parameter, call))
        if isinstance(parameter, Scratch) or parameter.name in operator.tensors:
            return place(call.get(parameter.name, blank))
        return checked[parameter.name]

    for _ in range(3):
        arguments = {key: argument(one) for key, one in operator.parameters.items() if one.fields()}
        assert getattr(cvm, operator.c_name)(context, *arguments.values()) == (
            None if operator.is_void else 0
        )
        ok(cnrt.cnrtQueueSync(context.queue))
        for key, output in operator.outputs.items():
            assert_array_equal(
                read(arguments[output.pointer]), expected.get(key, expected.get("tl_mask")), key
            )


def test_it_shares_memory_and_a_queue_with_mluops(runtime):
    (handle, queue), floats = (
        handle_and_queue(),
        np.float32([-1.0078124, 2, -3, 4, -5, 6]).reshape(1, 2, 1, 3),
    )
    context, desc, doubled = cvm.cvk_context_t(queue), describe(floats.shape), (1, 2, 1, 6)
    for _ in range(3):
        wide, halves = upload(floats), place(np.zeros(floats.shape, bfloat16), cvk_tg_t)
        with held(queue):
            ok(mluop.mluOpAbs(handle, desc, wide, desc, wide))
            assert (
                cvm.cvm_s2s_fp32_bf16(context, wide, doubled, halves.start_address, doubled, CVK_FMT_BF16)
                == 0
            )
            cvm.cvm_bf16_fp32(context, halves, cvk_tg_t(wide, doubled, CVK_FMT_BF16))
        ok(cnrt.cnrtQueueSync(queue))
        assert download(wide, 6).tolist() == [1, 2, 3, 4, 5, 6]


def test_widening_follows_both_strides(runtime):
    source, target = upload(np.arange(8).astype(bfloat16)), upload(np.full(8, -1, np.float32))
    halves = cvk_tg_t(source, (1, 1, 2, 2), CVK_FMT_BF16, (16, 16, 6))
    cvm.cvm_bf16_fp32(CONTEXT, halves, cvk_tg_t(target, (1, 1, 2, 4), CVK_FMT_BF16, (32, 32, 16)))
    assert download(target, 8).tolist() == [0, 1, -1, -1, 3, 4, -1, -1]
    assert halves.stride == (16, 16, 6)


@pytest.mark.parametrize("dtype", [bfloat16, np.int8, np.uint8])
def test_gemm_and_its_combination(runtime, dtype):
    lhs, rhs = (np.arange(-3, 3).reshape(shape).astype(dtype) for shape in ((3, 2), (2, 3)))
    for _ in range(3):
        dest, words = upload(np.zeros(9, np.int32)), np.zeros((3, 3), np.int32)
        slices = cvm.cvm_gemm(CONTEXT, upload(lhs), upload(rhs), dest, 3, 2, 3, FORMATS[lhs.dtype.name])
        assert cvm.cvm_combin_gemm_i8(slices, download(dest, 36, np.uint8), words, 3, 3) == 0
        product = download(dest, (3, 3), bfloat16) if dtype is bfloat16 else words
        assert_array_equal(product, lhs.astype(int) @ rhs.astype(int))


def test_a_product_lands_in_the_first_element(reported):
    for _ in range(3):
        x = place(np.arange(1, 7, dtype=np.uint8).reshape(1, 2, 1, 3))
        assert cvm.cvm_reduce_hw_mul(CONTEXT, x) == 0
        assert read(x)[0, :, 0, 0].tolist() == [6, 120]
    assert reported() == []


def test_the_sanitizer_sees_scratch(reported):
    x, y = (place(np.ones((1, 1, 1, 4), bfloat16)) for _ in range(2))
    cvm.cvm_emit_0_1_revert_input(CONTEXT, x, y, x, CVK_FMT_BF16)
    assert reported() == []
    cvm.cvm_emit_0_1_revert_input(CONTEXT, x, x, y, CVK_FMT_BF16)
    (overlap,) = reported()
    assert "cvm_emit_0_1_revert_input" in overlap and "tl_buf" in overlap


def test_image_functions_return_the_library_s_statuses(runtime):
    u8, i8 = (place(np.zeros((1, 1, 1, 4), dtype)) for dtype in (np.uint8, np.int8))
    kernel, bias = (place(np.ones((n, 1, 1, 1), np.int8)) for n in (1, 2))
    for _ in range(3):
        assert cvm.cvm_set_image_by_two_info_i8(CONTEXT, u8, u8, u8, u8, 1, u8) == 0
    assert cvm.cvm_set_image_by_two_info_i8(CONTEXT, u8, i8, u8, u8, 1, u8) == -1
    assert "tl_buf2.dtype is INT8" in mlupool.last_error()
    assert cvm.cvm_set_image_by_two_info_i8(CONTEXT, u8, u8, i8, u8, 1, u8) == -2
    assert cvm.cvm_set_image_by_two_info_i8(CONTEXT, u8, u8, u8, u8, 1, i8) == -3
    assert cvm.cvm_set_image_by_two_info_i8_dp(CONTEXT, u8, kernel, u8, u8, bias, u8) == -3


def test_what_the_library_asserts_is_refused(runtime):
    x, short = place(np.ones((1, 1, 1, 4), bfloat16)), place(np.ones((1, 1, 1, 2), bfloat16))
    at, null = x.start_address, cvk_tl_t(None, x.shape, x.fmt)
    revert = cvm.cvm_emit_0_1_revert_input
    for _ in range(3):
        revert(CONTEXT, x, x, x, CVK_FMT_BF16)
        cvm.cvm_gemm(CONTEXT, at, at, at, 1, 1, 1, CVK_FMT_BF16)
    for reason, function, *arguments in [
        ("cvk_ctx is None, but must be a cvk_context_t", revert, None, x, x, x, x.fmt),
        ("tl_buf is None, but must be a cvk_tl_t", revert, CONTEXT, x, None, x, x.fmt),
        ("tl_buf is NULL", revert, CONTEXT, x, null, x, x.fmt),
        ("tl_buf has 4 bytes, but needs 8", revert, CONTEXT, x, short, x, x.fmt),
        ("tl_ofmap_bf16 has shape (1, 1, 1, 2)", revert, CONTEXT, x, x, short, x.fmt),
        ("fmt is 4", revert, CONTEXT, x, x, x, CVK_FMT_I8),
        ("rhs_gaddr is NULL", cvm.cvm_gemm, CONTEXT, at, None, at, 1, 1, 1, x.fmt),
        ("in_col is -1", cvm.cvm_gemm, CONTEXT, at, at, at, 1, -1, 1, x.fmt),
        ("fmt is CVK_FMT_F32, but must be one of", cvm.cvm_gemm, CONTEXT, at, at, at, 1, 1, 1, CVK_FMT_F32),
        (
            "fp32_shape is (1, 1, 1, 3)",
            cvm.cvm_s2s_fp32_bf16,
            CONTEXT,
            at,
            (1, 1, 1, 3),
            at,
            (1, 1, 1, 3),
            x.fmt,
        ),
        ("tg_fp32 has shape (1, 1, 1, 4)", cvm.cvm_bf16_fp32, CONTEXT, *[cvk_tg_t(at, x.shape, x.fmt)] * 2),
    ]:
        with refused(f"{function.__name__}: {reason}"):
            function(*arguments)


def test_a_generator_copies_the_first_channel_with_what_it_held():
    held_before = np.repeat(np.uint16([7, 8, 9]), 256)
    cvm.cvm_atan_slope(memoryview(held_before), (1, 2, 32, 8))
    assert held_before.reshape(3, 256)[:, 100:102].tolist() == [[0x3BA3, 7], [0x3BA3, 7], [9, 9]]
    cvm.cvm_atan_tbl(held_before, None, held_before, held_before, (1, 1, 32, 8))
    assert cvm.convert_bf16_fp32(held_before[127:129]).tolist() == [1, -1]


def test_host_conversions_and_multipliers():
    bits = cvm.convert_fp32_bf16([1.00390625, 1.01171875, -np.inf, np.nan, 2.5, -300])
    assert bits.tolist() == [0x3F80, 0x3F82, 0x7F7F, 0x7FC0, 0x4020, 0xC396]
    assert cvm.convert_bf16_s8(bits).tolist() == [1, 1, 127, 127, 2, -128]
    assert cvm.convert_bf16_u8(bits.view(bfloat16)).tolist() == [1, 1, 255, 255, 2, 0]
    assert (cvm.convert_fp32_bf16(1), cvm.convert_bf16_s8(0x4020)) == (0x3F80, 2)
    assert (cvm.align_up(17, 16), cvm.align_up(32, 16), cvm.cvm_get_chl_quan(0.1875)) == (
        32,
        32,
        (3 << 29, 2),
    )
    with pytest.warns(RuntimeWarning, match="real_multiplier is nan"):
        assert cvm.cvm_get_chl_quan(np.nan) == (0, 0)


@pytest.mark.parametrize(
    ("function", "arguments", "reason"),
    [
        (cvm.cvm_gen_sqrt, (bytearray(512), (1, 2, 32, 8)), "table_data has 512 bytes, but needs 1024"),
        (cvm.cvm_gen_sqrt, (bytes(512), (1, 1, 32, 8)), "table_data is read-only"),
        (cvm.cvm_gen_sqrt, (np.zeros(256), (1, 1, 32, 8)), "table_data has dtype float64"),
        (cvm.cvm_gen_sqrt, (bytearray(512), (1, 1, 16, 16)), "table_shape is (1, 1, 16, 16)"),
        (cvm.cvm_sigmoid_scale, (3, 3), "range_start and range_end are both 3"),
        (cvm.cvm_bytesize_of_fmt, (cvm.CVK_FMT_U32,), "fmt is CVK_FMT_U32"),
        (cvm.cvm_get_chl_quan_data, (2, 1, 1, None, True), "bias_data is NULL"),
        (
            cvm.cvm_reshape_channel_weight,
            (bytes(9), 1, 4, 1, 1, 3, CVK_FMT_I8),
            "ci is 4, but must be a multiple",
        ),
        (cvm.cvm_reshape_channel_same, (CONTEXT, 1, 8, 8, 3, 3, 1, 1, 0, 1, CVK_FMT_I8, 1), "stride_h is 0"),
        (
            cvm.cvm_combin_gemm_i8,
            ((1, 1, 1, 4), bytes(4), bytearray(4), 1, 1),
            "cvm_gemm_strategy is (1, 1, 1, 4)",
        ),
        (cvm.convert_bf16_fp32, ([1.5],), "data holds float64"),
    ],
)
def test_host_functions_refuse_by_name(function, arguments, reason):
    with refused(f"{function.__name__}: {reason}"):
        function(*arguments)
