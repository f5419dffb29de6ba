"""Searches for the costliest launches that still count as tiny, and so run in a device's own process.

A search starts from an operator's example. It picks modes and types at random, shrinks the dimensions and settings,
and then grows a few of them as far as the launch stays valid and tiny. Lopsided shapes are the costly ones, as a
kernel pays for each row, group or image however short it is.
"""

import mmap
import time
from contextlib import suppress
from itertools import accumulate

import numpy as np

from mlupool_devices.launching import float_status
from mlupool_devices.launching.signatures import Signature
from mlupool_proto.declare import Ints
from mlupool_proto.declare.arrays import array_form
from mlupool_proto.declare.examples import Example
from mlupool_proto.types import dtypes
from mlupool_proto.types.errors import Fault, Refused

DTYPES = ["float32", "float16", "bfloat16", "int32", "int8", "uint8", "bool", "complex64"]
# With one value everywhere, all points and boxes coincide. Subnormal numbers and huge arguments take slow paths.
FLOATS = [1, 0, 1e-40, 1e-20, 3e38, -1e9, np.inf, np.nan]


class Search:
    def __init__(self, operator, random):
        self.operator, self.random, self.changed = operator, random, {}
        self.example = Example(operator)
        self._settings = {one.name: one for one in array_form(operator).settings}
        self._scope = self.example.scope()

    def grow(self, turn):
        """Tells whether it has made `example` just tiny. Successive turns start from different sizes."""
        self._pick_modes()
        if not (sizes := self._sizes()):
            return True
        for size in self._shuffled(sizes) * 2:
            least = self.random.choice([1, 1, 1, 2, 3])
            if self._size(size) > least:
                any(self._resize({size: value}) for value in (least, 3, 4))
        if not Signature(self.example.checked()).tiny:
            return False
        growing = {sizes[turn % len(sizes)], *self._shuffled(sizes)[: self.random.choice([0, 0, 1, 2, 9])]}
        for factor in (32, 4, 2, 1.25):
            while self._enlarge(sorted(growing), factor) or any(
                self._enlarge([one], factor) for one in sorted(growing)
            ):
                pass
        return True

    def _shuffled(self, items):
        return [items[index] for index in self.random.permutation(len(items))]

    def _pick_modes(self):
        choices = {} if "dtype" in self._settings else {"dtype": DTYPES}
        for name, setting in self._settings.items():
            if enum := setting.type.enum:
                choices[name] = list(enum)
            elif setting.type.python == "bool":
                choices[name] = [False, True]
            elif setting.type.python == "float":
                choices[name] = [self._scope.get(name), self.random.choice(FLOATS)]
            elif setting.type.python == "int" and self._scope.get(name) in (0, 1):
                choices[name] = [self._scope[name]] * 2 + [0, 1, 2]
        for name, value in self._scope.items():
            # A dimension that the example derives from another must go on following it.
            is_derived = isinstance(self.operator.example.get(name), str)
            if name[0].isupper() and isinstance(value, tuple) and not is_derived:
                choices[name] = [value, *[(2,) * rank for rank in (1, 3, 4, 5, 7)]]
        for name in self._shuffled(list(choices)) * 2:
            if name not in self.changed:
                any(
                    self._try({name: value})
                    for value in self._shuffled(choices[name])[:4]
                    if value is not None
                )

    def _sizes(self):
        """Each is the name of a dimension or an integer setting, and an index if that has several entries."""
        sizes = []
        for name, value in self.example.scope().items():
            setting = self._settings.get(name)
            if isinstance(setting, Ints) and isinstance(value, int):
                value = getattr(self.example.checked(), name, (value,))
                self._try({name: value})
            if type(value) is int:
                sizes.append((name, -1))
            elif type(value) is tuple and all(type(one) is int for one in value):
                sizes += [(name, index) for index in range(len(value))]
        self._scope = self.example.scope()
        return sizes

    def _size(self, size):
        name, index = size
        return int(np.ravel(self._scope[name]).take(index, mode="clip"))

    def _resize(self, sizes, *, tiny=False):
        changes = {}
        for (name, index), value in sizes.items():
            old = changes.get(name, self._scope[name])
            is_entry = isinstance(old, tuple)
            changes[name] = (*old[:index], int(value), *old[index + 1 :]) if is_entry else int(value)
        if valid := self._try(changes, tiny=tiny):
            self._scope = self.example.scope()
        return valid

    def _enlarge(self, sizes, factor):
        """Some sizes must be odd."""
        larger = {size: int(max(abs(self._size(size)), 1) * factor) for size in sizes}
        if any(value <= self._size(size) for size, value in larger.items()):
            return False
        return any(
            self._resize({size: value | odd for size, value in larger.items()}, tiny=True) for odd in (0, 1)
        )

    def _try(self, changes, *, tiny=False):
        """Keeps the changes if they leave a valid launch that has work to do."""
        try:
            call = (example := Example(self.operator, self.changed | changes)).checked()
        except Refused:
            return False
        if call.idle or (tiny and not Signature(call).tiny):
            return False
        self.changed, self.example = self.changed | changes, example
        return True


def hostile_inputs(example, random):
    """The example's own, then large integers, one value in all the floats, and another value in each tensor."""
    try:
        with np.errstate(all="ignore"):
            usual = example.arrays(random)
    except (Refused, ValueError, OverflowError):  # Its elements suit only other sizes or types.
        usual = {
            name: np.zeros(shape, dtypes.to_numpy(dtype)) for name, (dtype, shape) in example.shapes.items()
        }

    def filled(array, value):
        with np.errstate(over="ignore"):
            return np.full_like(array, array.max(initial=0) if array.dtype.kind in "iub" else value)

    def scattered(array):
        return (
            random.integers(2**31, size=array.shape).astype(array.dtype) if array.dtype.kind == "i" else array
        )

    yield usual
    yield {name: scattered(array) for name, array in usual.items()}
    for value in FLOATS:
        yield {name: filled(array, value) for name, array in usual.items()}
    for _ in range(3):
        yield {
            name: filled(a, random.choice(FLOATS)) if random.integers(2) else a for name, a in usual.items()
        }


def cpu_seconds(call, inputs, enough):
    """The time to bind and run a launch. Noise only adds to it, so one above `enough` is measured again."""
    *starts, end = accumulate((spec.bytes + -spec.bytes % 64 for spec in call.specs.values()), initial=0)
    mapping, least = mmap.mmap(-1, end + 1, mmap.MAP_PRIVATE | mmap.MAP_POPULATE), np.inf
    for _ in range(5):
        for name, start in zip(call.specs, starts, strict=True):
            if name in inputs:
                mapping[start : start + inputs[name].nbytes] = inputs[name].tobytes()
        with np.errstate(all="ignore"), suppress(Fault):
            began = time.thread_time()
            float_status.bind(call, mapping, starts, float_status.FloatStatus())()
        if (least := min(least, time.thread_time() - began)) <= enough:
            break
    return least
