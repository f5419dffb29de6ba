"""A client made of gRPC and the generated messages alone, as one in another language would be."""

import socket
from contextlib import suppress
from itertools import count
from queue import SimpleQueue

import grpc
import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from grpc_reflection.v1alpha.reflection_pb2 import ServerReflectionRequest
from grpc_reflection.v1alpha.reflection_pb2_grpc import ServerReflectionStub

from mlupool_proto.encoding.frames import frame
from mlupool_proto.v1 import mluop_service_pb2
from mlupool_proto.v1.pool_pb2 import AttachRequest, AttachResponse, Claim
from tests.support import raw_direct

ATTACH = "/mlupool.v1.PoolService/Attach"
OPEN = AttachRequest(open={"protocol_version": 1}).SerializeToString()
A, B, C = ((1 << 56) + (index << 40) for index in range(3))
"""Addresses that a context may allocate at."""


def channel_to(server, *more_options):
    options = {"grpc.enable_http_proxy": 0, "grpc.max_receive_message_length": -1}
    return grpc.insecure_channel(server.address, [*options.items(), *more_options])


def attach_channel(server, carrier, *grpc_options):
    """A channel for Attach calls on one of `STREAM_CARRIERS`."""
    return raw_direct.Channel(server) if carrier == "direct" else channel_to(server, *grpc_options)


def serializer(name):
    return lambda fields: getattr(mluop_service_pb2, f"{name}Request")(**fields).SerializeToString()


def packed(array):
    return {"dims": array.shape, "data": array.tobytes()}


def methods(channel, services, metadata):
    """The paths of the services' methods, by reflection."""
    requests = (ServerReflectionRequest(file_containing_symbol=service) for service in services)
    responses = ServerReflectionStub(channel).ServerReflectionInfo(requests, metadata=metadata)
    files = {one for response in responses for one in response.file_descriptor_response.file_descriptor_proto}
    return [
        f"/{file.package}.{service.name}/{method.name}"
        for file in map(FileDescriptorProto.FromString, files)
        for service in file.service
        for method in service.method
    ]


def one_shot(channel, name):
    """A function from an operator's request to its response."""
    return channel.unary_unary(
        f"/mlupool.v1.MluOpService/{name}",
        serializer(name),
        getattr(mluop_service_pb2, f"{name}Response").FromString,
    )


def refusal(call, *arguments):
    """The code and the sentence with which a call ends."""
    with pytest.raises(grpc.RpcError) as caught:
        call(*arguments)
    return caught.value.code(), caught.value.details()


def floats(*dims):
    return {"layout": "MLUOP_LAYOUT_ARRAY", "dtype": "MLUOP_DTYPE_FLOAT", "dims": dims}


def abs_launch(x, y, length=4):
    return {"abs": {"x_desc": floats(length), "x": x, "y_desc": floats(length), "y": y}}


def region(address, size):
    return {"region": {"address": address, "size": size}}


def deduced(operator, outputs, settings=(), **inputs):
    """A deduced call. An input is its address, with its dtype and dims unless the device knows those."""
    given = {name: one if isinstance(one, tuple) else (one, 0, ()) for name, one in inputs.items()}
    described = [{"name": name, "dtype": dtype, "dims": dims} for name, (_, dtype, dims) in given.items()]
    operands = [{"address": address} for address in (*(one[0] for one in given.values()), *outputs)]
    return {
        "call": {
            "deduce": {"operator": operator, "inputs": described, "settings": settings},
            "operands": operands,
        }
    }


def read_array(address, most=1 << 20):
    return {"read": {**region(address, most), "array": {"most": most}}}


def claim(welcome, secret, device=0):
    """The local socket, after a claim has been sent on it."""
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(20)
    connection.connect(f"\0{welcome.local_socket}")
    connection.sendall(frame(Claim(secret=secret, device=device).SerializeToString()))
    return connection


class Context:
    """Commands are dictionaries of their fields."""

    def __init__(self, channel, metadata=(), welcomed=True, **opening):
        self.requests = SimpleQueue()
        self.send(open={"protocol_version": 1, **opening})
        attach = channel.stream_stream(ATTACH, response_deserializer=AttachResponse.FromString)
        self.responses = attach(iter(self.requests.get, None), timeout=120, metadata=metadata)
        self.results = {}
        self._tickets = count(1 << 32)
        try:
            self.welcome = next(self.responses).welcome if welcomed else None
        except grpc.RpcError:
            self.half_close()
            raise

    def send(self, *commands, **envelope):
        self.requests.put(AttachRequest(commands=commands, **envelope).SerializeToString())

    def result(self, ticket):
        while ticket not in self.results:
            response = next(self.responses)
            assert not response.HasField("lost"), response
            self.results.update({result.ticket: result for result in response.results})
        return self.results.pop(ticket)

    def ask(self, device=0, **command):
        self.send({**command, "ticket": (ticket := next(self._tickets))}, device=device)
        return self.result(ticket)

    def do(self, **command):
        result = self.ask(**command)
        assert not result.HasField("error"), result
        return result

    def read(self, address, size, **fields):
        return self.do(read=region(address, size), **fields).data[0]

    def half_close(self):
        self.requests.put(None)

    def finish(self):
        """Returns when the context has ended."""
        self.half_close()
        list(self.responses)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.responses.cancel()
        self.half_close()


def ending(call):
    """The code of a stream, once all of it has been read."""
    with suppress(grpc.RpcError):
        list(call)
    return call.code()
