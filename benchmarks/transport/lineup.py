"""The systems under comparison, and the physical limits."""

from dataclasses import dataclass, field

from benchmarks.serving import GRPC, SAME_HOST, TLS


@dataclass(frozen=True)
class System:
    title: str
    driver: str
    """A module of `systems`."""
    options: dict[str, object] = field(default_factory=dict)
    """Arguments of the driver's `connect`."""
    launcher: tuple[str, ...] = ()
    """The command that the driver's Python runs under."""


SYSTEMS = {
    "mlupool-grpc": System("mlupool, gRPC", "mlupool_service", {"carrier": GRPC}),
    "mlupool-tls": System("mlupool, gRPC with TLS", "mlupool_service", {"carrier": TLS}),
    "mlupool-local": System("mlupool, same host", "mlupool_service", {"carrier": SAME_HOST}),
    "mlupool-c": System("mlupool, C", "mlupool_c"),
    "torch-tcp": System("torch RPC, TCP", "torch_rpc", {"transport": "uv"}),
    "torch-shm": System("torch RPC, shared memory", "torch_rpc", {"transport": "shm"}),
    # TensorFlow's servers listen on every interface, whatever their address, and run any op for anyone.
    # So they get a network namespace that has nothing but loopback.
    "tensorflow": System("TensorFlow", "tensorflow_eager", launcher=("unshare", "--map-root-user", "--net")),
    "bare-grpc": System("a bare gRPC stream", "bare_grpc"),
    "bare-tcp": System("a bare TCP socket", "bare_socket", {"tcp": True}),
    "bare-unix": System("a bare Unix socket", "bare_socket", {"tcp": False}),
    "kernels": System("the kernel alone", "kernels_alone"),
    "memcpy": System("memcpy", "memcpy"),
}
