"""TinShift, which copies one channel group of one frame at a time, as bytes."""

from mlupool_devices.kernels.algorithms.nontemporal import WORTH_STREAMING
from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.jit import I2, compiled
from mlupool_devices.kernels.simd.addresses import move_run, zero
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.mluop.feature_maps.tin_shift import TinShiftBackward, TinShiftForward


@kernel(TinShiftForward, widen=False)
@kernel(TinShiftBackward, widen=False)
def tin_shift(call: TinShiftForward | TinShiftBackward, clips: Array, shifts: Array, output: Array) -> None:
    frames, streamed = clips.shape[1], 2 * clips.nbytes >= WORTH_STREAMING
    runs, addresses = shifts.size * frames, (clips.ctypes.data, output.ctypes.data)
    spread(_shift, runs, 2 * clips.nbytes, shifts, frames, clips.nbytes // runs, *addresses, streamed)


@compiled
def _shift(
    start: int, stop: int, shifts: I2, frames: int, size: int, clips: int, output: int, streamed: bool
) -> None:
    groups = shifts.shape[1]
    for run in range(start, stop):
        clip, frame = divmod(run // groups, frames)
        shift = shifts[clip, run % groups]
        if 0 <= frame - shift < frames:
            move_run(output + run * size, clips + (run - shift * groups) * size, size, streamed)
        else:
            zero(output, run * size, size)
