"""NVIDIA's Triton Inference Server, with models of its Python back end on the CPU, and its messages."""

import json
import os
import pickle
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import grpc
import numpy as np
from google.protobuf import descriptor_pool, message_factory

from benchmarks import harness

HOME = harness.ROOT / ".peers/triton"
SERVICE = "/inference.GRPCInferenceService"

_START_SECONDS = 120
_OPTIONS = ["--allow-http=false", "--allow-metrics=false", "--grpc-address=127.0.0.1"]
# Go's client pings to size its window, and by default a server hangs up on a few too many.
_OPTIONS += ["--grpc-http2-max-ping-strikes=0"]
_ENV = harness.KEEP_PAGES


class Model(NamedTuple):
    job: str
    """Its key in `JOBS`, in model.py."""
    settings: dict[str, Any]
    inputs: Sequence[Sequence[int]]
    """The shape of each, with -1 for any extent. All are floats."""
    outputs: Sequence[tuple[str, int]]
    """The type and rank of each."""
    instances: int = 1
    batch: int = 0
    """The most requests that the dynamic batcher hands to an instance together. Zero turns it off."""


def _python(source: str) -> bytes:
    return subprocess.check_output([HOME / "bin/python", "-I", "-c", source])


def versions() -> str:
    source = "import torchvision, importlib.metadata as m; print(m.version('nvidia-pytriton'), torchvision.__version__)"
    return "nvidia-pytriton {}, torchvision {}".format(*_python(source).decode().split())


@cache
def _protos() -> descriptor_pool.DescriptorPool:
    """Triton's messages. Only their descriptors are taken, as its client needs other versions of our dependencies."""
    source = (
        "import pickle, sys; from tritonclient.grpc import model_config_pb2, service_pb2;"
        "pickle.dump([one.DESCRIPTOR.serialized_pb for one in (model_config_pb2, service_pb2)], sys.stdout.buffer)"
    )
    pool = descriptor_pool.DescriptorPool()
    for file in pickle.loads(_python(source)):
        pool.AddSerializedFile(file)
    return pool


def message(name: str) -> Any:
    return message_factory.GetMessageClass(_protos().FindMessageTypeByName(f"inference.{name}"))


def request(name: str, model: Model, inputs: Sequence[np.ndarray], id: str = "") -> bytes:
    batch = [1] if model.batch else []
    return message("ModelInferRequest")(
        model_name=name,
        id=id,
        inputs=[
            {"name": f"input{number}", "datatype": "FP32", "shape": [*batch, *x.shape]}
            for number, x in enumerate(inputs)
        ],
        raw_input_contents=[x.tobytes() for x in inputs],
    ).SerializeToString()


def outputs(model: Model, response: Any) -> list[np.ndarray]:
    """The arrays of a ModelInferResponse, in the model's order."""
    arrays = {}
    for output, data in zip(response.outputs, response.raw_output_contents, strict=True):
        dtype = {"FP32": np.float32, "INT64": np.int64}[output.datatype]
        arrays[output.name] = np.frombuffer(data, dtype).reshape(output.shape[bool(model.batch) :])
    return [arrays[f"output{number}"] for number in range(len(model.outputs))]


def _write_model(folder: Path, model: Model) -> None:
    config = message("ModelConfig")(
        backend="python",
        max_batch_size=model.batch,
        dynamic_batching={} if model.batch else None,
        input=[
            {"name": f"input{number}", "data_type": "TYPE_FP32", "dims": shape}
            for number, shape in enumerate(model.inputs)
        ],
        output=[
            {"name": f"output{number}", "data_type": f"TYPE_{kind}", "dims": [-1] * rank}
            for number, (kind, rank) in enumerate(model.outputs)
        ],
        instance_group=[{"kind": "KIND_CPU", "count": model.instances}],
        parameters={"job": {"string_value": json.dumps([model.job, model.settings])}},
    )
    (folder / "1").mkdir(parents=True)
    (folder / "config.pbtxt").write_text(str(config))
    shutil.copy(Path(__file__).with_name("model.py"), folder / "1")


def _wait_until_ready(address: str, server: subprocess.Popen[bytes], log: Path) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with (
            grpc.insecure_channel(address, [("grpc.use_local_subchannel_pool", 1)]) as channel,
            suppress(grpc.RpcError),
        ):
            reply = channel.unary_unary(f"{SERVICE}/ServerReady")(b"", timeout=1)
            if message("ServerReadyResponse").FromString(reply).ready:
                return
        time.sleep(0.1)
    raise harness.RunFailed(f"Triton did not start\n{log.read_text()[-3000:]}")


@contextmanager
def serving(models: Mapping[str, Model]) -> Iterator[tuple[str, int]]:
    """Gives the server's address and process id."""
    with TemporaryDirectory() as folder:
        repository, log = Path(folder, "models"), Path(folder, "log")
        for name, model in models.items():
            _write_model(repository / name, model)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        paths = f"--model-repository={repository}", f"--backend-directory={HOME}/server/backends"
        # The back end finds its Python by the PATH, and links that Python's shared library.
        env = {"PATH": f"{HOME}/bin{os.pathsep}{os.defpath}", "LD_LIBRARY_PATH": f"{HOME}/lib", **_ENV}
        command = [HOME / "server/bin/tritonserver", *paths, f"--grpc-port={port}", *_OPTIONS]
        with log.open("w") as file, subprocess.Popen(command, env=env, stdout=file, stderr=file) as server:
            try:
                _wait_until_ready(address := f"127.0.0.1:{port}", server, log)
                yield address, server.pid
            finally:
                server.terminate()  # It then stops its instances, and removes their shared memory.
                with suppress(subprocess.TimeoutExpired):
                    server.wait(40)
                server.kill()
