"""CondTake, whose outputs are allocated once their size is known."""

from collections.abc import Callable
from typing import TypeAlias

from mlupool import cnrt
from mlupool.megdnn.dtype import DType, Int32
from mlupool.megdnn.generated import operators as generated
from mlupool.megdnn.tensors import TensorLayout, TensorND, Workspace
from mlupool_proto.declare.values import POINTER
from mlupool_proto.types.tensors import Shape

__all__ = ["CondTake", "DynOutMallocPolicyCall"]

DynOutMallocPolicyCall: TypeAlias = Callable[[int, DType, Shape], TensorND]
"""Makes the output with this number, type and shape."""


class CondTake(generated.CondTake):
    """Takes the elements at the places where a mask passes a test, and gives them with their flat indices."""

    Output = tuple[TensorND, TensorND]
    OutputDType = tuple[DType, DType]

    def infer_dtype(self, data: DType, mask: DType) -> tuple[DType, DType]:
        """The types of the two outputs."""
        return data, Int32()

    def get_workspace_in_bytes(self, data: TensorLayout) -> int:
        """Room for both outputs, should every element be taken."""
        count = data.total_nr_elems()
        return Int32().size(count) + data.dtype.size(count)

    def exec(
        self,
        data: TensorND,
        mask: TensorND,
        workspace: Workspace,
        malloc_policy: DynOutMallocPolicyCall | None = None,
    ) -> tuple[TensorND, TensorND]:
        """Waits for the count, then makes the values and the indices, and queues their copy from the workspace.

        By default they come from `cnrtMalloc`, and are the caller's to free.
        """
        if not (isinstance(data, TensorND) and isinstance(workspace, Workspace)):
            raise self._refused("data must be a TensorND, and workspace a Workspace")
        if workspace.size < (needed := self.get_workspace_in_bytes(data.layout)):
            raise self._refused(f"workspace has {workspace.size} bytes, but needs {needed}")
        most, start = data.layout.total_nr_elems(), POINTER.accept("workspace", workspace.raw_ptr)
        indices = TensorND(start, TensorLayout((most,), Int32()))
        values = TensorND(start + Int32().size(most), TensorLayout((most,), data.layout.dtype))
        count = self._exec(data, mask, values, indices)
        make = malloc_policy or self._malloc
        return self._output(0, values, count, make), self._output(1, indices, count, make)

    def _malloc(self, _: int, dtype: DType, shape: Shape) -> TensorND:
        layout = TensorLayout(shape, dtype)
        code, pointer = cnrt.cnrtMalloc(layout.spec.bytes)
        self._check(code)
        return TensorND(pointer, layout)

    def _output(self, id: int, found: TensorND, count: int, make: DynOutMallocPolicyCall) -> TensorND:
        wanted = TensorLayout((count,), found.layout.dtype)
        output = make(id, wanted.dtype, wanted.shape)
        if not isinstance(output, TensorND) or output.layout != wanted:
            raise self._refused(f"malloc_policy gave {output!r:.200}, but must give a TensorND with {wanted}")
        if size := wanted.spec.bytes:
            queue, direction = self.handle.queue, cnrt.cnrtMemcpyDevToDev
            self._check(cnrt.cnrtMemcpyAsync(output.raw_ptr, found.raw_ptr, size, queue, direction))
        return output
