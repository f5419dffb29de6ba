"""The fast Fourier transform and its plan."""

from collections.abc import Mapping
from typing import Any, Self

from mlupool_proto.declare import (
    Address,
    Countable,
    Deduced,
    Described,
    Descriptor,
    DoneIf,
    Input,
    Ints,
    Lengths,
    Need,
    Operator,
    Option,
    Output,
    Pointers,
    Scalar,
    Scope,
    Supported,
    Uses,
    Workspace,
    term,
)
from mlupool_proto.types.dtypes import COMPLEX_FLOAT, COMPLEX_HALF, FLOAT, FLOATS, HALF
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.models import Model
from mlupool_proto.types.tensors import TensorSpec, tensor_spec


@term
def is_real(tensor: TensorSpec) -> bool:
    return tensor.dtype in FLOATS


@term
def precision(tensor: TensorSpec) -> int | None:
    """FLOAT or HALF for a real or complex tensor of that precision."""
    precisions: dict[int, int] = {FLOAT: FLOAT, COMPLEX_FLOAT: FLOAT, HALF: HALF, COMPLEX_HALF: HALF}
    return precisions.get(tensor.dtype)


@term
def without_factors(number: int, largest: int) -> int:
    """What is left of a positive number once its prime factors up to `largest` are divided out."""
    for factor in range(2, largest + 1):
        while number % factor == 0:
            number //= factor
    return number


class FFTPlan(Descriptor):
    """The tensors and lengths of a transform."""

    c_tag = "mluOpFFTStruct"
    argument = "fft_plan"

    input = Described("The signals: `rank` axes, after a batch axis if there is one. Needs its on-chip type.")
    output = Described("Their transforms.")
    rank = Scalar(int, "1 or 2: the number of trailing axes to transform.", default=1)
    n = Ints(
        "The length of the transform along each of those axes; the input is cut or padded with zeros to fit.",
        "rank",
        default=Deduced("(*S[-rank:-1], 2 * (S[-1] - 1) if real_output else S[-1])"),
    )
    reservespace = Address("The plan's own device memory, of the size that making the plan reported.")

    checks = (
        Need("1 <= rank <= 3"),
        Lengths(),
        Need("min(n) > 0"),
        Need("input.rank == output.rank and input.rank - rank in (0, 1)"),
        Need("input.dims[0] == output.dims[0]", when="input.rank > rank"),
        Need("input.strides[-1] >= 0 and output.strides[-1] >= 0"),
        Need("input.dtype in (FLOAT, HALF, COMPLEX_FLOAT, COMPLEX_HALF)"),
        Need("output.dtype in (FLOAT, COMPLEX_FLOAT)", when="precision(input) == FLOAT"),
        Need("output.dtype in (HALF, COMPLEX_HALF)", when="precision(input) == HALF"),
        Need("output.dtype != input.dtype", "a real signal has a complex transform", when="is_real(input)"),
        Need("output.dims[-1] == n[-1] // 2 + 1", when="is_real(input)"),
        Need("output.dims[-1] == n[-1]", when="not is_real(input)"),
        Need("input.onchip_dtype in (FLOAT, INT31)", when="precision(input) == FLOAT"),
        Need("input.onchip_dtype in (HALF, INT16)", when="precision(input) == HALF"),
        Supported("rank <= 2"),
        Supported("n[-1] & (n[-1] - 1) == 0", "half needs a power of two", when="precision(input) == HALF"),
        Supported("without_factors(prod(n), 64) == 1", "no prime factor above 64", when="rank == 2"),
        Supported(
            "without_factors(n[0], 64) == 1 or without_factors(n[0], 2) <= 4096",
            "with a prime factor above 64, the odd part is at most 4096",
            when="rank == 1",
        ),
    )

    @property
    def reservespace_bytes(self) -> int:
        return 8 * sum(self.n)

    def regions(self) -> list[tuple[str, int, int]]:
        return [("reservespace", self.reservespace, self.reservespace_bytes)]


class ExecFFT(Operator):
    """Transforms real or complex signals along their last one or two axes.

    A real input gives the first n // 2 + 1 terms of its spectrum. Nothing is normalized: an inverse
    transform needs a scale_factor of 1 / n to give the signal back.
    """

    python_name = "fft"

    fft_plan = Uses(FFTPlan)
    input = Input((*FLOATS, COMPLEX_FLOAT, COMPLEX_HALF), "*S", "The signals, one or a batch.", bare=True)
    scale_factor = Scalar(float, "Multiplies the result.", default=1.0)
    workspace = Workspace("output.bytes", order="pointer")
    output = Output(
        {
            "real_output and input.dtype == COMPLEX_HALF": HALF,
            "real_output": FLOAT,
            "input.dtype in (HALF, COMPLEX_HALF)": COMPLEX_HALF,
            "else": COMPLEX_FLOAT,
        },
        "*T",
        "Their transforms.",
        bare=True,
    )
    direction = Scalar(
        int,
        "From complex to complex, 0 is forward and 1 inverse. From real it is always forward, and to real inverse.",
        default=0,
    )
    real_output = Option(
        bool, "Whether the input is half a spectrum, to be turned into real signals.", default=False
    )

    checks = (
        DoneIf("input.rank > rank and input.dims[0] == 0"),
        Countable(),
        Pointers("workspace", when="output.count"),
        Pointers("input", when="input.count"),
        Pointers("output"),
        Need("input.dense and output.dense", "no gaps", when="rank == 2"),
        Need("input.dims[-1] <= (n[1] // 2 + 1 if is_real(output) else n[1])", when="rank == 2"),
        Need("output.dims[-2] >= n[0]", when="rank == 2"),
        Need("reservespace != 0", "call mluOpSetFFTReserveArea first"),
    )
    example = {"S": (64, 1024)}
    deduce = {"T": "(*S[:-rank], *n[:-1], n[-1] // 2 + 1 if is_real(input) else n[-1])"}
    in_place = ("input",)
    flops = "5 * output.count * ceil(log2(prod(n) + 1))"
    # Each plane of a batch takes a whole vector of signals, however small it is.
    worst_flops = f"{flops} + 20 * output.count + 2000 * prod(output.dims[:-2])"
    differences = (
        "A plan without its reserve area, and a 2-D output with fewer than n[0] rows, are BAD_PARAM. "
        "The real library runs on memory that is not there.",
        "The rows of a 2-D output past n[0] are set to 0.",
        "The C function ignores direction for real input; the array interfaces refuse any but 0.",
        "A transform in place is right whatever the strides. Quantized on-chip types compute in float.",
    )

    @classmethod
    def checked(cls, values: Mapping[str, Any], device: Model, on_arrays: bool = False) -> Self:
        """Cuts the input to the transformed length, as overlapping signals can be far longer than their memory."""
        call = super().checked(values, device, on_arrays)
        if not call.idle and (spec := call.input).crowded:
            dims = (*spec.dims[:-1], min(spec.dims[-1], call.fft_plan.n[-1]))
            cut = tensor_spec(spec.layout, spec.dtype, dims, spec.strides, spec.onchip_dtype)
            vars(call)["input"] = call.specs["input"] = cut
        return call

    @classmethod
    def complete(cls, scope: Scope) -> None:
        signals = scope["input"]
        if scope["direction"] and is_real(signals):
            raise Refused(
                f"direction is {scope['direction']}, but only complex input has an inverse transform"
            )
        scope["input"] = tensor_spec(
            signals.layout, signals.dtype, signals.dims, None, precision(signals) or 0
        )
        scope["reservespace"] = 1

    @staticmethod
    def works_in_place(input: TensorSpec, output: TensorSpec) -> bool:
        return True
