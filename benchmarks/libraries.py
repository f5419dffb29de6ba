"""The rate of small pipelined launches through each library's own module, beside that of MLU-OPS."""

import os
import time
from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.tables import table
from mlupool import ascend, cnrt, cvimath, kneron, megdnn, mluop

_ELEMENTS = 256
_LAUNCHES = 20_000
_ROUNDS = 5


def _ones() -> int:
    data = np.ones(2 * _ELEMENTS, np.float32)
    _, pointer = cnrt.cnrtMalloc(data.nbytes)
    cnrt.CNRT_CHECK(cnrt.cnrtMemcpy(pointer, data, data.nbytes, cnrt.cnrtMemcpyHostToDev))
    return pointer


def _launches(queue: cnrt.cnrtQueue_t) -> dict[str, Callable[[], object]]:
    x, y, shape = _ones(), _ones(), [1, 4, 8, _ELEMENTS // 32]
    (_, handle), (_, desc) = mluop.mluOpCreate(), mluop.mluOpCreateTensorDescriptor()
    mluop.mluOpSetQueue(handle, queue)
    mluop.mluOpSetTensorDescriptor(desc, mluop.MLUOP_LAYOUT_ARRAY, mluop.MLUOP_DTYPE_FLOAT, 4, shape)
    images = kneron.C_Tensor(x, shape), kneron.C_Tensor(y, shape), queue
    concat, srcs = megdnn.Concat(megdnn.Handle(queue)), [megdnn.TensorND(x, megdnn.TensorLayout(shape))] * 2
    dst = megdnn.TensorND(y, concat.deduce_layout([src.layout for src in srcs]))
    add = megdnn.Elemwise(megdnn.Handle(queue))
    add.param.mode = "ADD"
    context, bf16 = cvimath.cvk_context_t(queue), cvimath.CVK_FMT_BF16
    numbers, scratch, roots = (cvimath.cvk_tl_t(_ones(), shape, bf16) for _ in range(3))
    tables = [cvimath.cvk_tl_t(_ones(), (1, 1, 32, 8), bf16) for _ in range(2)]
    pixels = [cvimath.cvk_tl_t(_ones(), shape, cvimath.CVK_FMT_U8) for _ in range(5)]
    return {
        "mluOpAbs": partial(mluop.mluOpAbs, handle, desc, x, desc, y),
        "KneronInvsqrt": partial(kneron.KneronInvsqrt, kneron.KneronInvsqrtAttribute(), *images),
        "KneronChannelShuffle": partial(
            kneron.KneronChannelShuffle, kneron.KneronChannelShuffleAttribute(group_=2), *images
        ),
        "megdnn.Concat": partial(concat.exec, srcs, dst),
        "megdnn.Elemwise, ADD": partial(add.exec, srcs, megdnn.TensorND(y, srcs[0].layout)),
        "cvm_emit_sqrt": partial(cvimath.cvm_emit_sqrt, context, numbers, scratch, *tables, roots),
        "cvm_gen_image_diff": partial(cvimath.cvm_gen_image_diff, context, *pixels),
        "cvm_gemm": partial(cvimath.cvm_gemm, context, x, x, y, 8, 8, 8, bf16),
    }


def _rate(launch: Callable[[], object], queue: cnrt.cnrtQueue_t, count: int) -> float:
    start = time.perf_counter()
    for _ in range(count):
        launch()
    cnrt.CNRT_CHECK(cnrt.cnrtQueueSync(queue))
    return count / (time.perf_counter() - start)


def _rates(launches: dict[str, Callable[[], object]], queue: cnrt.cnrtQueue_t) -> dict[str, float]:
    for launch in launches.values():
        _rate(launch, queue, 3)
    rounds = [[_rate(launch, queue, _LAUNCHES) for launch in launches.values()] for _ in range(_ROUNDS)]
    return dict(zip(launches, np.median(rounds, axis=0), strict=True))


def main() -> None:
    os.environ.pop("MLUPOOL_ADDRESS", None)
    _, queue = cnrt.cnrtQueueCreate()
    launches = _launches(queue)
    rates = _rates(launches, queue)
    # Last, as every launch after it pays for the float status.
    flags = ascend.Tensor(_ones()), ascend.Tensor(_ones())
    rates |= _rates({"NPUGetFloatStatus": partial(ascend.NPUGetFloatStatus, *flags, queue)}, queue)
    rows = [[name, f"{rate:,.0f}", f"{rate / rates['mluOpAbs']:.2f}x"] for name, rate in rates.items()]
    print(table(["launch", "a second", "of mluOpAbs"], rows))


if __name__ == "__main__":
    main()
