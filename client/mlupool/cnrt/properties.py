"""What a device says of itself. Figures that the vendor does not publish are estimates."""

from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from mlupool.cnrt.members import find_member
from mlupool.cnrt.statuses import SUCCESS, runtime_call
from mlupool.runtime.context import Failure, runtime
from mlupool_proto.declare.values import C_INT
from mlupool_proto.types.cnrt_enums import cnrtDeviceAttr_t as Attr
from mlupool_proto.types.cnrt_enums import cnrtRet_t
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.limits import KIB, MAX_QUEUES, MIB
from mlupool_proto.types.models import Model

__all__ = [
    "cnrtDeviceGetAttribute",
    "cnrtDeviceGetPCIBusId",
    "cnrtDeviceProp_t",
    "cnrtDim3_t",
    "cnrtGetDeviceProperties",
    "cnrtGetDeviceProperties_V3",
]


def _attribute(attribute: Attr, default: int = 0) -> Any:
    """A property that cnrtDeviceGetAttribute also gives."""
    return field(default=default, metadata={"attribute": attribute})


class cnrtDim3_t(NamedTuple):
    x: int
    y: int
    z: int


_MAX_DIM = cnrtDim3_t(65535, 65535, 65535)


@dataclass(frozen=True, kw_only=True)
class cnrtDeviceProp_t:
    """Memory is in MiB unless it is on the chip, and clocks are in kHz."""

    name: str
    totalMem: int = _attribute(Attr.cnrtAttrTotalMemSize)
    maxDim: cnrtDim3_t = _MAX_DIM
    ipuClockRate: int = _attribute(Attr.cnrtAttrIpuClockRate)
    memClockRate: int = _attribute(Attr.cnrtAttrMemClockRate)
    totalConstMem: int = _attribute(Attr.cnrtAttrTotalConstMemorySize)
    major: int = _attribute(Attr.cnrtAttrComputeCapabilityMajor)
    minor: int = _attribute(Attr.cnrtAttrComputeCapabilityMinor)
    ECCEnabled: int = _attribute(Attr.cnrtAttrEccEnable, 1)
    pciBusID: int = _attribute(Attr.cnrtAttrPciBusID)
    pciDeviceID: int = _attribute(Attr.cnrtAttrPciDeviceID)
    pciDomainID: int = _attribute(Attr.cnrtAttrPciDomainID)
    maxL2CacheSize: int = _attribute(Attr.cnrtAttrMaxL2CacheSize)
    persistingL2CacheMaxSize: int = _attribute(Attr.cnrtAttrMaxPersistingL2CacheSize)
    queuePrioritiesSupported: int = _attribute(Attr.cnrtAttrSupportQueuePriorities, 1)
    sparseComputingSupported: int = _attribute(Attr.cnrtAttrSparseComputingSupported)
    FP16ComputingSupported: int = _attribute(Attr.cnrtAttrFP16ComputingSupported, 1)
    INT4ComputingSupported: int = _attribute(Attr.cnrtAttrINT4ComputingSupported)
    INT8ComputingSupported: int = _attribute(Attr.cnrtAttrINT8ComputingSupported, 1)
    BF16ComputingSupported: int = _attribute(Attr.cnrtAttrBF16ComputingSupported)
    TF32ComputingSupported: int = _attribute(Attr.cnrtAttrTF32ComputingSupported)
    maxQueueSize: int = _attribute(Attr.cnrtAttrQueueSize, MAX_QUEUES)
    maxNotifierSize: int = _attribute(Attr.cnrtAttrNotifierSize, 2**31 - 1)
    tinyCoreSupported: int = _attribute(Attr.cnrtAttrTinyCoreSupported)
    codecJPEGSupported: int = _attribute(Attr.cnrtAttrCodecJPEGSupported)
    codecH264Supported: int = _attribute(Attr.cnrtAttrCodecH264Supported)
    codecH265Supported: int = _attribute(Attr.cnrtAttrCodecH265Supported)
    maxClusterCountPerUnionTask: int = _attribute(Attr.cnrtAttrMaxClusterCountPerUnionTask, 8)
    clusterCount: int = _attribute(Attr.cnrtAttrClusterCount)
    McorePerCluster: int = _attribute(Attr.cnrtAttrMcorePerCluster)
    maxQuadrantCount: int = _attribute(Attr.cnrtAttrMaxQuadrantCount, 1)
    maxUnionTypePerQuadrant: int = _attribute(Attr.cnrtAttrMaxUnionTypePerQuadrant, 8)
    maxClusterPerUnionLimitTask: int = _attribute(Attr.cnrtAttrMaxClusterPerUnionLimitTask, 8)
    ISAVersion: int = _attribute(Attr.cnrtAttrISAVersion)
    isMultipleTensorProcessor: int = _attribute(Attr.cnrtAttrIsMultipleTensorProcessor, 1)
    NramSizePerMcore: int = _attribute(Attr.cnrtAttrNramSizePerMcore)
    WramSizePerMcore: int = _attribute(Attr.cnrtAttrWramSizePerMcore, 512 * KIB)
    LmemSizePerMcore: int = _attribute(Attr.cnrtAttrLmemSizePerMcore)
    SramSizePerMcore: int = _attribute(Attr.cnrtAttrSramSizePerMcore, 2 * MIB)
    globalMemoryNodeCount: int = _attribute(Attr.cnrtAttrGlobalMemoryNodeCount, 1)
    cacheSize: int = 0
    GmemBusWidth: int = _attribute(Attr.cnrtAttrGmemBusWidth)
    computeMode: int = _attribute(Attr.cnrtAttrComputeMode)
    MDRMemorySize: int = _attribute(Attr.cnrtAttrMDRMemorySize)
    availableGlobalMemorySize: int = _attribute(Attr.cnrtAttrAvailableGlobalMemorySize)
    uuid: bytes
    totalGlobalMemSize: int
    """In bytes."""


def _properties(device: int) -> cnrtDeviceProp_t:
    in_pool = runtime().visible[runtime().ordinal("device", device)]
    described = runtime().connection.devices[in_pool]
    model = Model.from_message(described.figures)
    return cnrtDeviceProp_t(
        name=model.name,
        totalMem=model.memory // MIB,
        ipuClockRate=model.clock_khz,
        memClockRate=model.memory_clock_khz,
        major=model.arch // 100,
        pciBusID=in_pool,
        BF16ComputingSupported=int(model.arch >= 592),
        TF32ComputingSupported=int(model.arch >= 592),
        clusterCount=model.clusters,
        McorePerCluster=model.cores_per_cluster,
        ISAVersion=model.arch,
        NramSizePerMcore=model.nram_per_core,
        GmemBusWidth=model.memory_bus_bits,
        availableGlobalMemorySize=model.memory // MIB,
        uuid=described.uuid,
        totalGlobalMemSize=model.memory,
    )


@runtime_call(None)
def cnrtGetDeviceProperties(device: int) -> tuple[cnrtRet_t, cnrtDeviceProp_t]:
    """Describes a device."""
    return SUCCESS, _properties(device)


cnrtGetDeviceProperties_V3 = cnrtGetDeviceProperties


@runtime_call(0)
def cnrtDeviceGetAttribute(attr: Attr | int, device: int) -> tuple[cnrtRet_t, int]:
    """Gives one fact about a device."""
    properties = _properties(device)
    if (known := find_member(Attr, attr)) is None:
        raise Failure(cnrtRet_t.cnrtErrorNoAttribute, f"attr is {attr!r:.80}, which is no cnrtDeviceAttr_t")
    values = {one.metadata.get("attribute"): getattr(properties, one.name) for one in fields(properties)}
    values |= zip(
        (Attr.cnrtAttrMaxDimX, Attr.cnrtAttrMaxDimY, Attr.cnrtAttrMaxDimZ), properties.maxDim, strict=True
    )
    values[Attr.cnrtAttrMultiCtxNotifierWaitSupported] = 1
    return SUCCESS, values.get(known, 0)


@runtime_call("")
def cnrtDeviceGetPCIBusId(len: int, device: int) -> tuple[cnrtRet_t, str]:
    """Gives `domain:bus:device.function`, cut to fit `len` bytes with C's terminator."""
    if (room := C_INT.accept("len", len)) < 1:
        raise Refused(f"len is {len}, but must be at least 1")
    found = _properties(device)
    return SUCCESS, f"{found.pciDomainID:04x}:{found.pciBusID:02x}:{found.pciDeviceID:02x}.0"[: room - 1]
