"""The calls on NVIDIA's Triton Inference Server: one model of its Python back end for each, on the CPU."""

import json
import os
import pickle
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import grpc
import numpy as np
from google.protobuf import descriptor_pool, message_factory

from benchmarks import harness
from benchmarks.transport.unary.calls import BINS, CALLS, OVERLAP, SAMPLES, STRIDE, Endpoint, Exchange

HOME = harness.ROOT / ".peers/triton"

_SERVICE = "/inference.GRPCInferenceService"
_START_SECONDS = 120
_OPTIONS = ["--allow-http=false", "--allow-metrics=false", "--grpc-address=127.0.0.1"]
_ENV = harness.KEEP_PAGES
_SETTINGS = {
    "abs": {},
    "nms": {"overlap": OVERLAP},
    "roi_align": {"bins": BINS, "scale": 1 / STRIDE, "samples": SAMPLES, "threads": harness.CORES},
}


class Tuning(NamedTuple):
    instances: int = 1
    batch: int = 0
    """The most requests that the dynamic batcher hands to an instance together. Zero turns it off."""


_TUNINGS = {"4kib-32": Tuning(batch=32)}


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


def _message(name: str) -> Any:
    return message_factory.GetMessageClass(_protos().FindMessageTypeByName(f"inference.{name}"))


def _inputs(key: str) -> dict[str, np.ndarray]:
    """Feature maps travel channels first, as torchvision takes them."""
    arrays = (x.transpose(0, 3, 1, 2) if x.ndim == 4 else x for x in CALLS[key].data().inputs)
    return {f"input{number}": x for number, x in enumerate(arrays)}


def _write_model(folder: Path, key: str) -> None:
    operator, tuning = CALLS[key].operator, _TUNINGS.get(key, Tuning())
    output_type = "TYPE_INT64" if operator == "nms" else "TYPE_FP32"
    config = _message("ModelConfig")(
        backend="python",
        max_batch_size=tuning.batch,
        dynamic_batching={} if tuning.batch else None,
        input=[{"name": name, "data_type": "TYPE_FP32", "dims": x.shape} for name, x in _inputs(key).items()],
        output=[{"name": "output", "data_type": output_type, "dims": [-1] * CALLS[key].data().expected.ndim}],
        instance_group=[{"kind": "KIND_CPU", "count": tuning.instances}],
        parameters={"job": {"string_value": json.dumps([operator, _SETTINGS[operator]])}},
    )
    (folder / "1").mkdir(parents=True)
    (folder / "config.pbtxt").write_text(str(config))
    shutil.copy(Path(__file__).with_name("triton_model.py"), folder / "1/model.py")


def _decode(batch_axes: int, reply: bytes) -> np.ndarray:
    response = _message("ModelInferResponse").FromString(reply)
    (output,), (data,) = response.outputs, response.raw_output_contents
    dtype = {"FP32": np.float32, "INT64": np.int64}[output.datatype]
    array = np.frombuffer(data, dtype).reshape(output.shape[batch_axes:])
    return array.transpose(0, 2, 3, 1) if array.ndim == 4 else array


def _exchange(key: str) -> Exchange:
    inputs, batch = _inputs(key), [1] if _TUNINGS.get(key, Tuning()).batch else []
    request = _message("ModelInferRequest")(
        model_name=key,
        inputs=[
            {"name": name, "datatype": "FP32", "shape": [*batch, *x.shape]} for name, x in inputs.items()
        ],
        raw_input_contents=[x.tobytes() for x in inputs.values()],
    )
    return Exchange(f"{_SERVICE}/ModelInfer", request.SerializeToString(), partial(_decode, len(batch)))


def _wait_until_ready(address: str, server: subprocess.Popen[bytes], log: Path) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with (
            grpc.insecure_channel(address, [("grpc.use_local_subchannel_pool", 1)]) as channel,
            suppress(grpc.RpcError),
        ):
            reply = channel.unary_unary(f"{_SERVICE}/ServerReady")(b"", timeout=1)
            if _message("ServerReadyResponse").FromString(reply).ready:
                return
        time.sleep(0.1)
    raise harness.RunFailed(f"Triton did not start\n{log.read_text()[-3000:]}")


@contextmanager
def serving(keys: Sequence[str]) -> Iterator[Endpoint]:
    with TemporaryDirectory() as folder:
        models, log = Path(folder, "models"), Path(folder, "log")
        for key in keys:
            _write_model(models / key, key)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        paths = f"--model-repository={models}", f"--backend-directory={HOME}/server/backends"
        # The back end finds its Python by the PATH, and links that Python's shared library.
        env = {"PATH": f"{HOME}/bin{os.pathsep}{os.defpath}", "LD_LIBRARY_PATH": f"{HOME}/lib", **_ENV}
        command = [HOME / "server/bin/tritonserver", *paths, f"--grpc-port={port}", *_OPTIONS]
        with log.open("w") as file, subprocess.Popen(command, env=env, stdout=file, stderr=file) as server:
            try:
                _wait_until_ready(address := f"127.0.0.1:{port}", server, log)
                yield Endpoint(address, server.pid, {key: _exchange(key) for key in keys})
            finally:
                server.terminate()  # It then stops its instances, and removes their shared memory.
                with suppress(subprocess.TimeoutExpired):
                    server.wait(40)
                server.kill()
