"""Indexing by integers, slices and integer tensors."""

from mlupool_proto.declare import Input, Inputs, Output, Scalar, term
from mlupool_proto.libraries.array import keys
from mlupool_proto.libraries.array.operators import ArrayOperator, Defined
from mlupool_proto.libraries.array.types import EVERY_TYPE, INTEGERS

term(keys.indexed_shape)


class Slice(ArrayOperator):
    """Gives `x[key]`, for a key of integers, slices, `None` and `...`."""

    x = Input(EVERY_TYPE, "*S", "The array.")
    result = Output("x", "*indexed_shape(S,key)", "The elements that the key selects.")
    key = Scalar(str, 'What NumPy has between the brackets, such as "0, 1:, ::-1, None".', default="")

    input_checks = (Defined("indexed_shape(x.dims, key)", "a key that suits x"),)
    example = {"key": "'..., ::2'"}
    only_moves = True
    flops = "result.count"
    worst_flops = "8 * result.count"


class Index(ArrayOperator):
    """Gives `x[key]`, for a key that has integer tensors too.

    The tensors broadcast together. A negative index counts from the end, and one that is out of range is a fault.
    """

    x = Input(EVERY_TYPE, "*S", "The array.")
    indices = Inputs(INTEGERS, "*_", "The index tensors.")
    result = Output("x", "*indexed_shape(S,key,indices)", "The elements that the key selects.")
    key = Scalar(
        str,
        'As for Slice, where $0 stands for indices[0], as in "$0, 1:". If empty, the tensors index the leading axes.',
        default="",
    )

    input_checks = (Defined("indexed_shape(x.dims, key, indices)", "a key that suits x and the indices"),)
    example = {
        "N": 64,
        "indices_shapes": "[(N,)]",
        "indices": "random.integers(S[-1], size=shape)",
        "key": "'..., $0'",
    }
    only_moves = True
    flops = "result.count"
    worst_flops = "(8 + result.rank) * len(indices) * result.count"
