"""A library is found by its folder, and loaded when it is used."""

import os
import re
import subprocess
import sys

import grpc
import pytest
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from mlupool_proto.declare import libraries
from mlupool_proto.libraries import catalog
from mlupool_proto.types.errors import Error
from mlupool_proto.types.models import MLU590
from mlupool_proto.v1.launch_pb2 import Launch

OTHERS = libraries.names()[1:]


def loaded_by(program, server):
    """The libraries but MLU-OPS of which a program loads more than the description."""
    listing = f"{program}\nimport sys; print(*sys.modules)"
    modules = subprocess.check_output(
        [sys.executable, "-c", listing], env=os.environ | server.environment(), text=True
    ).split()
    described = {f"mlupool_proto.{name}{end}" for name in OTHERS for end in ("", ".library")}
    ours = " ".join(module for module in set(modules) - described if module.startswith("mlupool"))
    return [name for name in OTHERS if re.search(rf"\.{name}(\b|_)", ours)]


@pytest.mark.parametrize(
    ("program", "loaded"),
    [
        (
            "import mlupool.mluop, mlupool_server.front, mlupool_devices.device; mlupool.connect().ops.abs([1])",
            [],
        ),
        ("import mlupool; mlupool.connect().kneron.roll([1.0], axes=0, shifts=1)", ["kneron"]),
    ],
)
def test_only_what_is_used_is_loaded(server, program, loaded):
    assert loaded_by(program, server) == loaded


def test_reflection_describes_every_service(server):
    with grpc.insecure_channel(server.address) as channel:
        database = ProtoReflectionDescriptorDatabase(channel)
        for library in libraries.every_library():
            assert library.service in database.get_services()
            (service,) = database.FindFileContainingSymbol(library.service).service
            assert len(service.method) == len(catalog.operators(library.name))


@pytest.mark.parametrize(
    ("name", "value", "reason"),
    [
        ("", b"", "no operator that this server has"),
        ("mlupool.os.v1.Roll", b"", "no operator that this server has"),
        ("mlupool.kneron.v1.RollRequest", b"", "no operator that this server has"),
        ("mlupool.kneron.v1.Roll", b"\xff", "no valid mlupool.kneron.v1.Roll"),
        ("mlupool.megdnn.v1.Concat", b"", "has 0 tensors"),
        ("mlupool.megdnn.v1.Concat", b"\x0a\x00", "1 descriptors, but 0 pointers"),
    ],
)
def test_a_launch_of_another_library_must_be_whole(name, value, reason):
    with pytest.raises(Error, match=reason):
        operator, message = catalog.open_launch(Launch(other={"type_url": f"x/{name}", "value": value}))
        operator.checked(operator.decode(message), MLU590)
