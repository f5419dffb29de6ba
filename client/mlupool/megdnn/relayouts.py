"""Relayout, whose source may be on another device, and RelayoutFormat, which knows of formats."""

from contextlib import ExitStack

from mlupool import cnrt
from mlupool.megdnn.dtype import DType
from mlupool.megdnn.generated import operators as generated
from mlupool.megdnn.operators import Handle
from mlupool.megdnn.tensors import TensorFormat, TensorLayout, TensorND
from mlupool.runtime.context import Failure, find_queue
from mlupool_proto.libraries.megdnn.moving.formats import RelayoutFormatMode as Mode

__all__ = ["Relayout", "RelayoutFormat", "RelayoutForward"]

_MAKES_IMAGE = {
    Mode.NHWC_NHWCD4I: 2,
    Mode.NCHW_NHWCD4I: 2,
    Mode.INTER_WEIGHT_DENSEI: 3,
    Mode.INTER_WEIGHT_DENSEI_DOT: 3,
    Mode.INTER_WEIGHT_GROUPI: 4,
    Mode.INTER_WEIGHT_GROUPI_DOT: 4,
    Mode.INTER_WEIGHT_CHANI: 1,
}
_KEEPS_ANY_FORMAT = (Mode.NCHW_NCHW64, Mode.NCHW64_NCHW, Mode.NCHW_NHWC, Mode.NHWC_NCHW)


class RelayoutForward(generated.RelayoutForward):
    """Copies elements in row-major order between any two layouts of one type and size."""

    def exec(self, src: TensorND, dst: TensorND, src_handle: Handle | None = None) -> None:
        """Checks the call and queues it. If `src_handle` is on another device, it fetches src and waits."""
        if src_handle is None or not isinstance(src, TensorND) or not (span := src.layout.span()):
            return self._exec(src, dst)
        here, there = self._device(self.handle), self._device(src_handle)
        if here == there:
            return self._exec(src, dst)
        queue = self.handle.queue
        with ExitStack() as undo:
            undo.callback(cnrt.cnrtSetDevice, cnrt.cnrtGetDevice()[1])
            cnrt.cnrtSetDevice(here)
            code, copy = cnrt.cnrtMalloc(len(span))
            self._check(code)
            undo.callback(cnrt.cnrtFree, copy)
            self._check(
                cnrt.cnrtMemcpyPeerAsync(copy, here, src.raw_ptr + span.start, there, len(span), queue)
            )
            self._exec(TensorND(copy - span.start, src.layout), dst)
            return self._check(cnrt.cnrtQueueSync(queue))

    def _device(self, handle: Handle) -> int:
        if not isinstance(handle, Handle):
            raise self._refused(f"src_handle is {handle!r:.80}, but must be a Handle")
        try:
            return find_queue(handle.queue).device.ordinal
        except Failure as failure:
            raise self._refused(failure.reason) from None


Relayout = RelayoutForward


class RelayoutFormat(generated.RelayoutFormat):
    """Reorders the axes, and cuts some into blocks or joins their blocks."""

    def deduce_layout(self, src: TensorLayout, dtype: DType | None = None) -> TensorLayout:
        """Gives the layout of dst, whose type is that of src unless another is given."""
        layout = self._deduce_layout(src)
        return layout if dtype is None else TensorLayout(layout.shape, dtype)

    def deduce_format(self, src: TensorFormat) -> TensorFormat:
        """Gives the format of dst."""
        if (mode := Mode(self._values({})["mode"])) in _KEEPS_ANY_FORMAT:
            return src
        if src != (wanted := TensorFormat(2) if mode == Mode.NHWCD4I_NCHW else TensorFormat()):
            raise self._refused(f"src is {src!r:.80}, but {mode.name} takes {wanted}")
        return TensorFormat(_MAKES_IMAGE.get(mode))
