"""Content-aware upsampling."""

from mlupool_proto.declare import (
    Countable,
    Descriptor,
    DoneIfEmpty,
    Dtypes,
    Input,
    Layouts,
    Need,
    Operator,
    Output,
    Pointers,
    Scalar,
    Shapes,
    Supported,
    Uses,
    Vendor,
)
from mlupool_proto.types.dtypes import FLOATS
from mlupool_proto.types.layouts import NHWC


class CarafeDescriptor(Descriptor):
    """The settings of the Carafe operators."""

    setter = "mluOpSetCarafeDescriptor"
    argument = "carafe_desc"

    dimNb = Scalar(int, "The rank of the input: 4.", fixed=4)
    kernel_size = Scalar(int, "The side of the window, which is odd.", default=5)
    group_size = Scalar(int, "The number of channel groups, each with a mask of its own.", default=1)
    scale_factor = Scalar(int, "How many times higher and wider the output is.", default=2)

    checks = (
        Need("dimNb == 4"),
        Need("kernel_size >= 1 and kernel_size % 2 == 1"),
        Need("group_size >= 1"),
        Need("scale_factor >= 1"),
    )


_MASK = "N H*scale_factor W*scale_factor group_size*kernel_size**2"
_UPSAMPLED = "N H*scale_factor W*scale_factor C"
_WEIGHTS = "For each output pixel, the weights of its window, by group, row and column."
_WHOLE_GROUPS = Need("C % group_size == 0")


class CarafeForward(Operator):
    """Upsamples feature maps, each new pixel being its own weighted sum of a window of the old ones.

    The window is centred on the pixel that the new one lies in. Pixels outside the map are left out.
    """

    carafe_desc = Uses(CarafeDescriptor)
    input = Input(FLOATS, "N H W C", "The feature maps.", layout=NHWC)
    mask = Input("input", _MASK, _WEIGHTS, layout=NHWC)
    output = Output("input", _UPSAMPLED, "The upsampled maps.", layout=NHWC)
    vendor = Vendor(real="The scale factor is at most 5.", right="It has no limit.")

    checks = (
        Supported("kernel_size <= 45"),
        Supported("scale_factor <= 5", when="vendor"),
        Shapes(),
        Layouts(),
        Need("input.contiguous and mask.contiguous and output.contiguous"),
        Dtypes(),
        _WHOLE_GROUPS,
        DoneIfEmpty(),
        Pointers(),
        Countable(),
    )
    gradients = {"input mask": "carafe_backward(input, mask, grad_output)"}
    example = {"N": 1, "H": 16, "W": 16, "C": 64}
    flops = "mask.count * (2 * C // group_size + 16)"
    worst_flops = flops


class CarafeBackward(Operator):
    """Gives the gradients of CarafeForward's maps and weights."""

    carafe_desc = Uses(CarafeDescriptor)
    input = Input(FLOATS, "N H W C", "The feature maps.", layout=NHWC)
    mask = Input("input", _MASK, _WEIGHTS, layout=NHWC)
    grad_output = Input("input", _UPSAMPLED, "The gradient of the upsampled maps.", layout=NHWC)
    grad_input = Output("input", "N Hg Wg C", "The gradient of input, whose shape it has.", layout=NHWC)
    grad_mask = Output("input", _MASK, "The gradient of mask.", layout=NHWC)

    checks = (
        Shapes(),
        Layouts(),
        _WHOLE_GROUPS,
        Dtypes(),
        *(
            Supported(f"{name}.contiguous")
            for name in ("input", "mask", "grad_output", "grad_input", "grad_mask")
        ),
        DoneIfEmpty(),
        Pointers(),
        Supported("kernel_size <= 137"),
        Countable(),
        Need("grad_input.dims == input.dims"),
    )
    example = CarafeForward.example
    deduce = {"Hg": "H", "Wg": "W"}
    flops = "mask.count * (4 * C // group_size + 48)"
    worst_flops = flops
    differences = (
        "The real library does not compare the height and width of grad_input with those of input.",
    )
