import os
import subprocess
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mlupool
from mlupool.errors import FileError
from mlupool.tools.cases import prototxt, randoms, reader, scores
from mlupool_proto.types.models import MLU590
from tests.support.outside import program


def case(x="value_f: -1 value_f: 2", y="value_f: 1 value_f: 2", rest="", dtype="FLOAT", op="abs", dims=2):
    shape = f"shape: {{ dims: {dims} }} layout: LAYOUT_ARRAY dtype: DTYPE_{dtype}"
    return f'op_name: "{op}"\ninput {{\n id: "x" {shape}\n {x}\n}}\noutput {{\n id: "y" {shape}\n {y}\n}}\n{rest}\n'


@pytest.mark.parametrize(
    "text",
    [
        case(),
        "\ufeff" + case().replace("\n", "\r\n"),
        case("value_f: [-1.0f, 2e0]"),
        case("value_f : -1, # the first\n value_f:2;"),
        case("value_h: \"bf800000\" value_h: '40000000' value_f: 7 value_f: 7"),
        case("value_i: -1082130432 value_i: 0x40000000 random_data { seed: 1 }"),
        case("value_i: 48128 value_i: 16384", dtype="HALF"),
        case("value_ui: 49024 value_ui: 16384", dtype="BFLOAT16"),
        case('value_h: "bf80" value_h: "4000"', dtype="BFLOAT16"),
        case("value_l: -1 value_l: 2", "value_i: 1 value_i: 2", dtype="INT32"),
        case().replace("DTYPE_FLOAT", "2").replace("LAYOUT_ARRAY", "5").replace("{", "<").replace("}", ">"),
        case(rest="supported_mlu_platform: [MLU370, MLU590] runtime_env { dl_framework: 'a \\' }' }"),
        case("value_f: nan value_f: -inf", "value_f: nan value_f: inf"),
        case("value_f: 10 value_f: 100", rest="log_param { log_base: MLUOP_LOG_10 }", op="log"),
        case("value_f: 2 value_f: 4", rest="log_param: { log_base: 1 }", op="log"),
        case(
            "random_data { lower_bound: 9 lower_bound_double: -2 upper_bound: -2 }",
            "value_f: [2, 2]",
            "device: GPU",
        ),
        case(y="value_f: 1 value_f: 3", rest="evaluation_criterion: DIFF3_2 evaluation_threshold: 1"),
        case(
            y="value_f: [1, 3] thresholds { evaluation_threshold: 0.34 }", rest="evaluation_criterion: MAXAPE"
        ),
    ],
)
def test_ways_to_write_a_case_that_passes(run_case, text):
    assert run_case(text) == (True, [])


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (case(y="value_f: [1, 3]"), "y has DIFF1 0.25, above the threshold of 0.003"),
        (case(y="value_f: [1, nan]"), "y has NaN or infinity in other places"),
        (
            case(y="value_f: [1, 2.001]", rest="test_param { error_func: DIFF3 error_threshold: 0 }"),
            "y has DIFF3 0.0005, above the threshold of 0",
        ),
    ],
)
def test_wrong_outputs_are_named(run_case, text, fault):
    assert run_case(text) == (True, [fault])


@pytest.mark.parametrize(
    "text",
    [case(y=""), case("random_data {}"), case(y="value_f: [5, 5] threshold_use: 0"), case("", "", dims=0)],
)
def test_outputs_that_are_no_baseline_are_not_compared(run_case, text):
    assert run_case(text) == (False, [])


def test_what_an_operator_leaves_undefined_is_not_compared(run_case):
    def nms(kept):
        return f"""op_name: "nms" nms_param {{ max_output_boxes: 3 }}
            input {{ shape {{ dims: [3, 4] }} value_f: [0, 0, 9, 9, 0, 0, 9, 8, 20, 20, 30, 30] }}
            input {{ shape {{ dims: 3 }} value_f: [0.5, 0.9, 0.7] }}
            output {{ shape {{ dims: 3 }} dtype: DTYPE_INT32 value_i: {kept} }}
            output {{ shape {{ dims: 1 }} dtype: DTYPE_INT32 value_i: 2 }}"""

    def ball_query(found):
        return f"""op_name: "ball_query"
            input {{ shape {{ dims: [1, 2, 3] }} value_f: [0, 0, 0, 9, 9, 9] }}
            input {{ shape {{ dims: [1, 2, 3] }} value_f: [5, 5, 5, 0, 0, 0] }}
            output {{ shape {{ dims: [1, 2, 1] }} dtype: DTYPE_INT32 value_i: {found} }}"""

    assert run_case(nms([1, 2, 777])) == run_case(ball_query([1, 777])) == (True, [])
    assert run_case(nms([1, 0, 0])).mismatches and run_case(ball_query([0, 0])).mismatches


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "it is empty"),
        (case(op="conv"), "op_name is 'conv', which is no operator"),
        (case()[:-4], "line 8: expected a field's name or '}', but found the end"),
        (case("value_f: }"), "line 4: expected a value for value_f"),
        (case("value_f: 1"), "input 1 has 1 values, but its shape needs 2"),
        (case("value_f: [1, 2, 3]"), "input 1 has 3 values, but its shape needs 2"),
        (case("value_f: [1, two]"), "in value_f of input 1, a value is not a number"),
        (case("value_i: [1, 4294967296]", dtype="INT32"), "a value does not fit in int32"),
        (case(""), "input 1 has no values, path or random_data"),
        (case("random_data { distribution: SAMPLE }"), "must be one of UNIFORM, GAUSSIAN"),
        (case(dtype="REAL"), "dtype of input 1 is 'DTYPE_REAL', but must be one of"),
        (case(dims=-1), "none negative"),
        (case(dims=10**30), "dims of input 1 is .*, but must be from"),
        (case("random_data {}", dims=2**30), "its tensors have 8589934592 bytes, above the limit"),
        (case(rest="input {}"), r"its 2 inputs and 1 outputs do not fit abs, which takes \(x\)"),
        (
            case(op="log", rest="log_param { bass: 1 }"),
            "log_param has bass, but its fields are: log_base, prefer",
        ),
        (case(op="log", rest="sqrt_param {}"), "the parameters of log go in log_param"),
        (case(op="log", rest="log_param { prefer: 0 prefer: 1 }"), "has prefer 2 times"),
        (case(rest="test_param { error_func: DIFF1 }"), "not as many of error_threshold"),
        pytest.param("a {" * 10**5, "nested more than 16 deep", id="deep"),
        pytest.param("a {}" * 10**6, "more than 262144 names and values", id="wide"),
        (case().encode("utf-16-le").decode(), "nor text in UTF-8"),
    ],
)
def test_a_bad_case_names_its_cause(run_case, text, reason):
    with pytest.raises(FileError, match=reason):
        run_case(text)


def test_a_case_that_the_library_refuses_gives_its_reason(run_case):
    with pytest.raises(mlupool.Refused, match=r"mluOpAbs: x has .*INT8"):
        run_case(case(dtype="INT8"))


@given(st.data())
def test_a_mangled_case_is_read_or_refused(tmp_path_factory, data):
    words = case(op="log", rest="log_param { log_base: 1 }").split()
    for _ in range(3):
        words[data.draw(st.integers(0, len(words) - 1))] = data.draw(
            st.sampled_from([*words, "[", "-", '"', "\\"])
        )
    path = tmp_path_factory.getbasetemp() / "mangled.prototxt"
    path.write_text(" ".join(words))
    with suppress(FileError, mlupool.Refused):
        assert reader.read(path, MLU590).call.c_name == "mluOpLog"


def test_values_in_more_runs_than_one(run_case):
    x = np.arange(-70_000, 70_000)
    assert run_case(
        case("".join(f"value_f: {one}\n" for one in x), f"value_f: {abs(x).tolist()}", dims=len(x))
    ) == (
        True,
        [],
    )


def test_side_files_may_be_anywhere_in_the_folder(run_case, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/é").write_bytes(np.float32([-1, 2]).tobytes())
    (tmp_path / "link").symlink_to("data/é")
    for name in "data/é", r"data/\303\251", "link", "data/../link":
        assert run_case(case(f'path: "{name}"')) == (True, [])


@pytest.mark.parametrize("side", ["x", "y"])
@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("../secret", "leads out of the case's folder"),
        ("../cases-too/secret", "leads out"),
        ("{outside}/secret", "leads out"),
        ("link", "leads out"),
        ("up/secret", "leads out"),
        ("pipe", "names no file"),
        ("loop", "names no file"),
        ("missing", "names no file"),
        (r"a\0b", "names no file"),
        ("short", "has 4 bytes, but the tensor has 8"),
    ],
)
def test_a_case_reads_nothing_but_files_in_its_folder(run_case, tmp_path, side, name, reason):
    for folder in "cases", "cases-too":
        (tmp_path / folder).mkdir()
    for secret in "secret", "cases-too/secret":
        (tmp_path / secret).write_bytes(bytes(8))
    folder = tmp_path / "cases"
    for link, target in ("link", "../secret"), ("up", ".."), ("loop", "loop"):
        (folder / link).symlink_to(target)
    os.mkfifo(folder / "pipe")
    (folder / "short").write_bytes(bytes(4))
    (folder / "case.prototxt").write_text(case(**{side: f'path: "{name.format(outside=tmp_path)}"'}))
    with pytest.raises(FileError, match=reason):
        run_case(folder / "case.prototxt")


def test_random_values_are_those_of_the_cpp_library(tmp_path):
    (tmp_path / "draw.cpp").write_text("""
        #include <cmath>
        #include <cstdio>
        #include <random>
        template <class Distribution> void draw(int seed, Distribution distribution) {
          std::default_random_engine engine(seed);
          for (int i = 0; i < 100000; i++) { float value = distribution(engine); fwrite(&value, 4, 1, stdout); }
        }
        int main() {
          draw(233, std::uniform_real_distribution<float>(-3, std::nextafterf(10, -INFINITY)));
          draw(-5, std::normal_distribution<float>(1, 2));
        }""")
    subprocess.run([program("c++"), "-ffp-contract=off", "draw.cpp", "-o", "draw"], cwd=tmp_path, check=True)
    uniform, gaussian = np.frombuffer(subprocess.check_output(tmp_path / "draw"), np.float32).reshape(2, -1)

    def first(blocks):
        return np.concatenate([next(blocks) for _ in range(3)])[:100_000]

    np.testing.assert_array_equal(first(randoms.uniform(233, -3, 10)), uniform)
    np.testing.assert_allclose(first(randoms.gaussian(-5, 1, 2)), gaussian, atol=1e-5)


@pytest.mark.parametrize(
    ("measure", "error"), [("DIFF1", 2 / 7), ("DIFF2", (2 / 25) ** 0.5), ("DIFF3", 1), ("DIFF3_2", 1)]
)
def test_the_measures(measure, error):
    got, wanted = np.float32([[1], [3], [5]]), np.float32([[0], [3], [4]])
    assert scores.mismatch(got, wanted, [scores.Limit(measure, error * 1.001, 0)]) is None
    assert measure in scores.mismatch(got, wanted, [scores.Limit(measure, error * 0.999, 0)])


def test_errors_on_one_side_and_in_an_imaginary_part():
    wanted, limits = np.arange(200.0).reshape(100, 2), [scores.Limit("DIFF4", 1, 1)]
    assert "one side" in scores.mismatch(wanted + 1, wanted, limits)
    assert scores.mismatch(wanted[1:] + 1, wanted[1:], limits) is None
    assert "imaginary" in scores.mismatch(
        wanted + np.array([0, 1]), wanted, [scores.Limit("DIFF3_2", 9, 0.5)]
    )


def test_a_string_keeps_its_braces_and_hashes():
    assert prototxt.parse('a: "}#\\x41" # b: 1').value("a", prototxt.string, "") == "}#A"
