import re
from collections import Counter

import numpy as np
import pytest

from mlupool.tools.load import scenario
from mlupool.tools.load.variants import Variants
from mlupool.tools.load.workload import LoadError

ONE_STEP = '[[request]]\nname = "r"\nvariants = 4\nsteps = [{{ {} }}]\n'
ABS = ONE_STEP.format('operator = "abs"')
AFTER_ABS = ONE_STEP.format('name = "a", operator = "abs", set = { S = 3 } }, { %s')


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "s.toml").write_bytes(text.encode(encoding))
        return scenario.find(str(tmp_path / "s.toml"))

    return read


@pytest.mark.parametrize(
    ("distribution", "extents"),
    [
        ("{ uniform = [0, 80] }", [10, 30, 50, 70]),
        ("{ log_uniform = [1, 256] }", [2, 8, 32, 128]),
        ("{ choice = [5, 9], weights = [3, 1] }", [5, 5, 5, 9]),
        ("7", [7, 7, 7, 7]),
    ],
)
def test_variants_stand_for_their_distribution(read, distribution, extents):
    found = read(ONE_STEP.format(f'operator = "mluOpAbs", set = {{ S = {distribution} }}'))
    variants = Variants(0, None, data=True).of(found)
    assert Counter(len(variant.steps[0].inputs["x"]) for variant in variants) == Counter(extents)


def test_the_seed_decides_the_data(read):
    first, again, other = (
        Variants(seed, None, True).of(read(ABS))[0].steps[0].inputs["x"] for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again) and not np.array_equal(first, other)


def test_a_file_from_windows_reads_the_same(read):
    assert read(ABS.replace("\n", "\r\n"), "utf-8-sig") == read(ABS)
    with pytest.raises(LoadError, match="save it as UTF-8"):
        read(ABS, "utf-16")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "request: Field required"),
        ("[[request]\n", "is not valid TOML: Expected ']]'"),
        ("a = " + "[" * 100_000, "is not valid TOML"),
        ("#" * (2 << 20), "has more than"),
        (ABS.replace("steps", "step"), "request 1 step: no such key"),
        (ABS + "weight = 0", "request 1 weight: Input should be greater than 0"),
        (ABS + 'tenant = "x"', "the tenant 'x' of 'r' is not among the tenants"),
        (ABS + ABS, "two requests are called 'r'"),
        (ABS.replace('"r"', '"\\u001b[2J"'), "request 1 name"),
        (ONE_STEP.format('operator = "abz"'), "steps 1 operator: no operator is called 'abz'"),
        (ONE_STEP.format('operator = "abs", upload_mib = 1'), "exactly one of operator, upload_mib"),
        (ONE_STEP.format('operator = "abs", set = { S = { normal = [1, 2] } }'), "set normal: no such key"),
        (ONE_STEP.format('operator = "abs", set = { S = { log_uniform = [0, 2] } }'), "must be positive"),
        (
            ONE_STEP.format('operator = "abs", set = { S = { choice = [1], weights = [] } }'),
            "for each choice",
        ),
        (
            AFTER_ABS % 'operator = "abs", inputs = { x = "b.y" }',
            "names 'b', which is no earlier step; they are a",
        ),
        (ONE_STEP.format('name = "a", operator = "abs", inputs = { x = "a" }'), "no earlier step; none has"),
        (AFTER_ABS % 'operator = "abs", name = "a"', "two steps are called 'a'"),
        (AFTER_ABS % 'operator = "div", inputs = { w = "a" }', "'w' is none of the inputs of div: x, y"),
        (AFTER_ABS % 'operator = "abs", stored = ["y"]', "'y' is none of the inputs of abs"),
        (AFTER_ABS % 'operator = "abs", inputs = { x = "a" }, stored = ["x"]', "cannot be stored"),
        (AFTER_ABS % 'operator = "array.concat", inputs = { arrays = "a" }', "arrays takes a list"),
        (AFTER_ABS % 'upload_mib = 1, name = "b"', "only an operator's step has `name`"),
    ],
    ids=lambda text: text[-25:],
)
def test_a_bad_file_names_its_fault(read, text, cause):
    with pytest.raises(LoadError, match=rf"s\.toml.*{re.escape(cause)}"):
        read(text)


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ('operator = "abs", inputs = { x = "a.z" }', "abs: 'a.z' names none of the tensors of a: y, x"),
        ('operator = "nms", inputs = { boxes = "a" }', "nms: boxes has shape (3,)"),
    ],
)
def test_a_tensor_that_does_not_suit_is_refused_before_the_run(read, step, cause):
    with pytest.raises(LoadError, match=re.escape(cause)):
        Variants(0, None, data=True).of(read(AFTER_ABS % step))
