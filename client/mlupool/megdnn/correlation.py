"""Correlation's gradients, whose `deduce_layout` has other names for its arguments than `exec` has."""

from mlupool.megdnn.generated import operators as generated
from mlupool.megdnn.tensors import TensorLayout

__all__ = ["CorrelationBackwardData1", "CorrelationBackwardData2"]


class CorrelationBackwardData1(generated.CorrelationBackwardData1):
    """The gradient of Correlation with respect to data1."""

    def deduce_layout(self, diff1: TensorLayout, data1: TensorLayout, data2: TensorLayout) -> TensorLayout:
        """Gives the layout of grad1."""
        return self._deduce_layout(diff1, data1, data2)


class CorrelationBackwardData2(generated.CorrelationBackwardData2):
    """The gradient of Correlation with respect to data2."""

    def deduce_layout(self, diff1: TensorLayout, data1: TensorLayout, data2: TensorLayout) -> TensorLayout:
        """Gives the layout of grad2."""
        return self._deduce_layout(diff1, data1, data2)
