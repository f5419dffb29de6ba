"""Tensors in device memory, in the form that case files have them: every byte from the first to the last."""

import numpy as np
from numpy.typing import NDArray

from mlupool.tools.cases.elements import span
from mlupool.transport import transfers
from mlupool.transport.link import Link
from mlupool_proto.declare import Operator
from mlupool_proto.types.regions import Region
from mlupool_proto.types.tensors import TensorSpec


def region_of(call: Operator, name: str, spec: TensorSpec) -> Region:
    return Region(vars(call)[f"{name}_ptr"] + spec.reach[0], span(spec))


def download(link: Link, region: Region) -> NDArray[np.uint8]:
    data = np.empty(region.size, np.uint8)
    transfers.download(link, region, data[None])
    return data
