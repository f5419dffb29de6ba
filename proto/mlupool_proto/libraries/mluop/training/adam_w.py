"""The AdamW optimizer."""

from mlupool_proto.declare import (
    Contiguous,
    Countable,
    Descriptor,
    Dtypes,
    Input,
    Need,
    NotEmpty,
    Operator,
    Overwrites,
    Pointers,
    Scalar,
    Uses,
    Vendor,
)
from mlupool_proto.types.dtypes import BFLOAT16, FLOAT


class AdamWDescriptor(Descriptor):
    """The settings of AdamW, which C sets one at a time."""

    argument = "adamw_desc"
    starts_set = True

    weight_decay = Scalar(
        float, "Each step first multiplies the parameter by 1 - lr * weight_decay.", default=0.0
    )
    grad_scale = Scalar(float, "Divides the gradient.", default=1.0)
    use_nesterov = Scalar(
        bool,
        "Whether to step by beta1 * new_momentum + (1 - beta1) * grad, and not by new_momentum.",
        default=False,
    )


class AdamW(Operator):
    """Takes one step of Adam, with weight decay applied to the parameters and not to their gradient.

    The parameters come in float, in bfloat16, or in both. With both, the step starts from `param`, and `param_h`
    becomes the result rounded to nearest. The tensors may have any shapes that give them as many elements.
    """

    adamw_desc = Uses(AdamWDescriptor)
    param = Input(FLOAT, "*P", "The parameters.", optional=True)
    param_h = Input(BFLOAT16, "*H", "The parameters in bfloat16.", desc="paramh_desc", optional=True)
    momentum = Input(FLOAT, "*M", "The moving average of the gradient.")
    velocity = Input(FLOAT, "*V", "The moving average of the gradient's square.")
    grad = Input(BFLOAT16, "*G", "The gradient.", points_to="void")
    lr = Scalar(float, "The learning rate.", default=1e-3)
    beta1 = Scalar(float, "The share of the old momentum in the new.", default=0.9)
    beta2 = Scalar(float, "The share of the old velocity in the new.", default=0.999)
    bias1 = Scalar(float, "Divides the momentum: 1 - beta1 ** step corrects its bias.", default=1.0)
    bias2 = Scalar(float, "Divides the velocity: 1 - beta2 ** step corrects its bias.", default=1.0)
    epsilon = Scalar(float, "Is added to the root of the velocity.", default=1e-8)
    vendor = Vendor(real="use_nesterov has no effect.", right="use_nesterov gives Nesterov's momentum.")
    new_param = Overwrites("param", "The parameters after the step.")
    new_param_h = Overwrites("param_h", "The parameters after the step, in bfloat16.")
    new_momentum = Overwrites("momentum", "The momentum after the step.")
    new_velocity = Overwrites("velocity", "The velocity after the step.")

    checks = (
        Dtypes(),
        Need("0 <= beta1 <= 1"),
        Need("0 <= beta2 <= 1"),
        Need("device.arch >= 592", "older devices have no bfloat16"),
        Need("epsilon > 0"),
        Countable(when="momentum.count and velocity.count"),
        Need("momentum.count == velocity.count == grad.count"),
        Need("param_ptr or param_h_ptr", "there must be parameters to update"),
        Need("param is not None", when="param_ptr"),
        Need("param.count == grad.count", when="param_ptr"),
        Need("param_h is not None", when="param_h_ptr"),
        Need("param_h.count == grad.count", when="param_h_ptr"),
        NotEmpty("momentum"),
        Pointers("momentum velocity grad"),
        Contiguous(),
    )
    example = {"P": 65_536, "H": "P", "M": "P", "V": "P", "G": "P", "param": None, "param_h": None}
    flops = "16 * grad.count"
    worst_flops = flops
    differences = (
        "The descriptor of a NULL param or param_h may be NULL too. The real library crashes on that.",
        "A call with neither param nor param_h is refused. The real library lets it through.",
    )
