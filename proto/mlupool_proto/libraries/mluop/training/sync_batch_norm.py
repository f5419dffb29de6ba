"""Batch normalization across devices, in the steps between which the devices exchange their sums."""

from collections.abc import Sequence
from typing import ClassVar

from mlupool_proto.declare import (
    ClearIf,
    Contiguous,
    Countable,
    DoneIf,
    DoneIfEmpty,
    Dtypes,
    Input,
    Layouts,
    Need,
    Operator,
    Output,
    Overwrites,
    Pointers,
    Query,
    Scalar,
    Shapes,
    Spelling,
    Workspace,
)
from mlupool_proto.types.dtypes import FLOAT, FLOATS, INT32
from mlupool_proto.types.layouts import ARRAY, NC, NDHWC, NHWC, NLC

_CHANNEL_LAST = (NHWC, NDHWC, NC, NLC)

_X = "The activations, channels last."
_GRADIENT = "The gradient of the normalized activations."
_MEAN = "Each channel's mean over all devices."
_INVSTD = "Each channel's 1 / sqrt(variance + eps) over all devices."

_TENSORS = (Dtypes(), Layouts(), Shapes(), Contiguous(), Countable())
_BATCH = (*_TENSORS, Need("2 <= x.rank <= 5"))

# A row costs a whole vector, however few channels it has.
_FOR_ROWS = "8 * prod(S)"

_NOT_PUBLIC = (
    "Apart from those for NULL, the real library's checks are not public, so these are the header's rules."
)
_BAD_COUNT = "A count that is negative or not finite is a fault."


def _both_or_neither(first: str, second: str) -> tuple[Need, Need]:
    return (
        Need(f"({first} is None) == ({second} is None)", "they come together"),
        Need(f"({first}_ptr == 0) == ({second}_ptr == 0)", "they come together"),
    )


class _OnActivations(Operator):
    example = {"S": (4, 28, 28), "C": 64}
    differences: ClassVar[Sequence[str]] = (_NOT_PUBLIC,)


class SyncBatchNormStats(_OnActivations):
    """Finds each channel's mean and inverse standard deviation in one device's part of a batch.

    The variance is the biased one. An empty part gives zeros, and invstd is 0 where the variance and eps both are.
    """

    c_name = "mluOpSyncBatchNormStats_v2"

    x = Input(FLOATS, "*S C", _X, layout=_CHANNEL_LAST)
    workspace = Workspace("0")
    eps = Scalar(float, "Is added to the variance.", default=1e-5)
    mean = Output(FLOAT, "C", "Each channel's mean.", layout=ARRAY)
    invstd = Output(FLOAT, "C", "Each channel's 1 / sqrt(variance + eps).", layout=ARRAY)

    checks = (Pointers(), *_BATCH, ClearIf("x.count == 0", "mean invstd"))
    queries = (Query("mluOpGetSyncBatchNormStatsWorkspaceSize", "x"),)
    spellings = (Spelling("mluOpSyncBatchNormStats", "x eps mean invstd", deprecated=False),)
    gradients = {"x": "(grad_mean - grad_invstd * invstd**3 * (x - mean)) / prod(S)"}
    flops = "4 * x.count"
    worst_flops = f"{flops} + {_FOR_ROWS}"


class SyncBatchNormGatherStatsWithCounts(Operator):
    """Pools the devices' statistics into those of the whole batch, and updates the moving averages.

    A device whose count is 0 is left out, and an invstd of 0 stands for no variance, in the inputs and the result.
    An empty batch gives zeros, and leaves both moving averages as they were. One of a single element has no unbiased
    variance, and leaves moving_var.
    """

    mean_all = Input(FLOAT, "D C", "Each device's means.", layout=NC)
    invstd_all = Input(
        FLOAT, "D C", "Each device's inverse standard deviations, made with this eps.", layout=NC
    )
    moving_mean = Input(FLOATS, "C", "The moving average of the mean.", layout=ARRAY, optional=True)
    moving_var = Input(
        "moving_mean", "C", "The moving average of the unbiased variance.", layout=ARRAY, optional=True
    )
    momentum = Scalar(float, "The share of this batch in the moving averages.", default=0.1)
    eps = SyncBatchNormStats.eps
    count_all = Input(
        {"moving_mean is None": FLOATS, "else": "moving_mean"},
        "D",
        "Each device's elements in a channel.",
        layout=ARRAY,
    )
    mean = Output(FLOAT, "C", _MEAN, layout=ARRAY)
    invstd = Output(FLOAT, "C", _INVSTD, layout=ARRAY)
    new_moving_mean = Overwrites("moving_mean", "The moving mean after this batch.")
    new_moving_var = Overwrites("moving_var", "The moving variance after this batch.")

    checks = (
        *_both_or_neither("moving_mean", "moving_var"),
        Pointers("mean_all invstd_all count_all mean invstd"),
        *_TENSORS,
        DoneIfEmpty("mean"),
        Need("D > 0", "a batch needs a device"),
    )
    gradients = {
        "mean_all": "(grad_mean - grad_invstd * invstd**3 * (mean_all - mean)) "
        "* count_all[:, None] / count_all.float().sum().clamp(min=1)",
        "invstd_all": "grad_invstd * torch.where(invstd_all != 0, invstd / invstd_all, 0) ** 3 "
        "* count_all[:, None] / count_all.float().sum().clamp(min=1)",
    }
    example = {"C": 64, "count_all": "3136"}
    flops = "16 * mean_all.count"
    worst_flops = flops
    differences = (_NOT_PUBLIC, _BAD_COUNT)


class SyncBatchNormElemt(_OnActivations):
    """Normalizes each element: (x - mean) * invstd * filter + bias."""

    x = Input(FLOATS, "*S C", _X, layout=_CHANNEL_LAST)
    mean = Input(FLOAT, "C", _MEAN, layout=ARRAY)
    invstd = Input(FLOAT, "C", _INVSTD, layout=ARRAY)
    filter = Input(FLOAT, "C", "Each channel's gain.", layout=ARRAY, optional=True)
    bias = Input(FLOAT, "C", "Each channel's offset.", layout=ARRAY, optional=True)
    y = Output("x", "*S C", "The normalized activations.", layout=_CHANNEL_LAST)

    checks = (
        *_both_or_neither("filter", "bias"),
        Pointers("x mean invstd y"),
        *_BATCH,
        Need("y.layout == x.layout"),
        DoneIfEmpty("x"),
    )
    gradients = {
        "x": "sync_batch_norm_backward_elemt(grad_y, x, mean, invstd, filter, 0 * mean, 0 * mean)",
        "filter bias mean invstd": "(*(sums := sync_batch_norm_backward_reduce(grad_y, x, mean, invstd))[:2], "
        "-sums[2] * invstd * (scale := 1 if filter is None else filter), sums[3] * scale)",
    }
    flops = "3 * x.count"
    worst_flops = f"{flops} + {_FOR_ROWS}"


def _sum(name: str, doc: str, only_if: str) -> Output:
    return Output(FLOAT, "C", doc, layout=ARRAY, desc=f"desc_{name}", only_if=only_if)


_WITHOUT_WORKSPACE = (
    "dz x mean invstd dfilter dbias sum_dy sum_dy_xmu needs_input_grad0 needs_input_grad1 needs_input_grad2"
)


class SyncBatchNormBackwardReduce(_OnActivations):
    """Sums over one device's part of a batch what the gradients of x, the filter and the bias need."""

    c_name = "mluOpSyncBatchNormBackwardReduce_v2"

    dz = Input(FLOATS, "*S C", _GRADIENT, layout=_CHANNEL_LAST, desc="desc_dz")
    x = Input("dz", "*S C", _X, layout=_CHANNEL_LAST, desc="desc_x")
    mean = Input(FLOAT, "C", _MEAN, layout=ARRAY, desc="desc_mean")
    invstd = Input(FLOAT, "C", _INVSTD, layout=ARRAY, desc="desc_invstd")
    workspace = Workspace("0")
    dfilter = _sum("dfilter", "The gradient of the filter: sum_dy_xmu * invstd.", "needs_input_grad1")
    dbias = _sum("dbias", "The gradient of the bias, which equals sum_dy.", "needs_input_grad2")
    sum_dy = _sum("sum_dy", "Each channel's sum of dz.", "needs_input_grad0")
    sum_dy_xmu = _sum("sum_dy_xmu", "Each channel's sum of dz * (x - mean).", "needs_input_grad0")
    needs_input_grad0 = Scalar(bool, "Whether to give sum_dy and sum_dy_xmu.", default=True)
    needs_input_grad1 = Scalar(bool, "Whether to give dfilter.", default=True)
    needs_input_grad2 = Scalar(bool, "Whether to give dbias.", default=True)

    checks = (
        Pointers(),
        *_BATCH,
        DoneIf("not (needs_input_grad0 or needs_input_grad1 or needs_input_grad2)"),
        ClearIf("x.count == 0", "dfilter dbias sum_dy sum_dy_xmu"),
    )
    queries = (
        Query(
            "mluOpGetSyncBatchNormBackwardReduceWorkspaceSize",
            "x:x_desc",
            old_name="mluOpGetSyncBatchnormBackwardReduceWorkspaceSize",
        ),
    )
    spellings = (
        Spelling("mluOpSyncBatchnormBackwardReduce_v2"),
        Spelling("mluOpSyncBatchNormBackwardReduce", _WITHOUT_WORKSPACE, deprecated=False),
        Spelling("mluOpSyncBatchnormBackwardReduce", _WITHOUT_WORKSPACE),
    )
    flops = "4 * x.count"
    worst_flops = f"{flops} + {_FOR_ROWS}"


_BACKWARD = (*_BATCH, Need("diff_y.layout == x.layout == diff_x.layout"), DoneIfEmpty("x"))


class SyncBatchNormBackwardElemt(_OnActivations):
    """Gives the gradient of the activations, from the means over all devices of what BackwardReduce sums."""

    diff_y = Input(FLOATS, "*S C", _GRADIENT, layout=_CHANNEL_LAST)
    x = Input("diff_y", "*S C", _X, layout=_CHANNEL_LAST)
    mean = Input(FLOAT, "C", _MEAN, layout=ARRAY)
    invstd = Input(FLOAT, "C", _INVSTD, layout=ARRAY)
    filter = SyncBatchNormElemt.filter
    mean_dy = Input(FLOAT, "C", "Each channel's mean of diff_y.", layout=ARRAY)
    mean_dy_xmu = Input(FLOAT, "C", "Each channel's mean of diff_y * (x - mean).", layout=ARRAY)
    diff_x = Output("diff_y", "*S C", "The gradient of x.", layout=_CHANNEL_LAST)

    checks = (Pointers("diff_y x mean invstd mean_dy mean_dy_xmu diff_x"), *_BACKWARD)
    flops = "5 * x.count"
    worst_flops = f"{flops} + {_FOR_ROWS}"


class SyncBatchNormBackwardElemtV2(_OnActivations):
    """Gives the gradient of the activations, from the totals over all devices of what BackwardReduce sums.

    If every count is 0, the statistics depend on no element, and the sums are not used.
    """

    diff_y = Input(FLOATS, "*S C", _GRADIENT, layout=_CHANNEL_LAST)
    x = Input("diff_y", "*S C", _X, layout=_CHANNEL_LAST)
    mean = Input(FLOAT, "C", _MEAN, layout=ARRAY)
    invstd = Input(FLOAT, "C", _INVSTD, layout=ARRAY)
    filter = SyncBatchNormElemt.filter
    sum_dy = Input(FLOAT, "C", "Each channel's sum of diff_y.", layout=ARRAY)
    sum_dy_xmu = Input(FLOAT, "C", "Each channel's sum of diff_y * (x - mean).", layout=ARRAY)
    count = Input(INT32, "D", "Each device's elements in a channel.")
    diff_x = Output("diff_y", "*S C", "The gradient of x.", layout=_CHANNEL_LAST)

    checks = (
        Pointers("diff_y x mean invstd sum_dy sum_dy_xmu count diff_x"),
        *_BACKWARD,
        Need("D > 0", "a batch needs a device"),
    )
    flops = "5 * x.count + D"
    worst_flops = f"{flops} + {_FOR_ROWS}"
    differences = (_NOT_PUBLIC, _BAD_COUNT)
