"""The device models. Figures that the vendor does not publish are estimates. model.proto explains each."""

from dataclasses import asdict, dataclass, fields
from typing import Self

from mlupool_proto.types.limits import KIB, MIB
from mlupool_proto.v1.model_pb2 import TIMING_MODELLED, TIMING_ONLY, TIMING_UNSPECIFIED, DeviceModel


@dataclass(frozen=True)
class Model:
    name: str
    arch: int
    memory: int
    clusters: int
    clock_khz: int
    memory_clock_khz: int
    memory_bus_bits: int
    nram_per_core: int
    vector_flops: float
    matrix_flops: float
    memory_bandwidth: float
    link_bandwidth: float = 25e9
    cores_per_cluster: int = 4
    # These three are fitted, by benchmarks/pool/timing.py.
    launch_overhead: float = 6e-6
    compute_efficiency: float = 0.13
    memory_efficiency: float = 1.0

    @property
    def nram(self) -> int:
        """The bytes of a core's own memory that the library's kernels can use, the rest being their stack."""
        return self.nram_per_core - 128 * KIB

    def to_message(self) -> DeviceModel:
        return DeviceModel(**asdict(self))

    @classmethod
    def from_message(cls, message: DeviceModel) -> Self:
        return cls(**{field.name: getattr(message, field.name) for field in fields(cls)})


MLU370_X4 = Model(
    name="MLU370-X4",
    arch=372,
    memory=23_308 * MIB,
    clusters=8,
    clock_khz=1_000_000,
    memory_clock_khz=3_200_000,
    memory_bus_bits=384,
    nram_per_core=768 * KIB,
    vector_flops=1.024e12,
    matrix_flops=24e12,
    memory_bandwidth=307.2e9,
)
MLU590 = Model(
    name="MLU590",
    arch=592,
    memory=81_920 * MIB,
    clusters=12,
    clock_khz=1_500_000,
    memory_clock_khz=1_800_000,
    memory_bus_bits=6144,
    nram_per_core=512 * KIB,
    vector_flops=2.304e12,
    matrix_flops=80e12,
    memory_bandwidth=2764.8e9,
)

TIMINGS = {"host": TIMING_UNSPECIFIED, "modelled": TIMING_MODELLED, "only": TIMING_ONLY}
MODELS = {model.name: model for model in (MLU370_X4, MLU590)}
