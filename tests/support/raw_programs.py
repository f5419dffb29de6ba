"""ProgramService from gRPC and the generated messages alone, as a client in another language would call it."""

from functools import partial
from queue import SimpleQueue

import numpy as np

from mlupool_proto.types import dtypes
from mlupool_proto.v1 import program_pb2 as pb

SERVICE = "/mlupool.program.v1.ProgramService/"


def tensor(array):
    array = np.asarray(array)
    return {"dtype": dtypes.from_numpy(array.dtype), "dims": array.shape, "data": array.tobytes()}


def array(message):
    dtype = dtypes.to_numpy(message.dtype)
    flat = np.frombuffer(message.data, dtype) if message.data else np.array(message.values, dtype)
    return flat.reshape(message.dims)


def of(output, *dims):
    return {"result_of": output, "dims": dims}


def encoder(name):
    return lambda fields: getattr(pb, f"{name}Request")(**fields).SerializeToString()


class Programs:
    """Requests are dictionaries of their fields."""

    def __init__(self, channel, metadata=(), store=None):
        self.metadata = [*metadata, *[("mlupool-store", store)] * bool(store)]
        self._channel = channel
        self.run_call = self._method("unary_unary", "Run")

    def _method(self, kind, name):
        parse = getattr(pb, f"{name}Response").FromString
        return getattr(self._channel, kind)(SERVICE + name, encoder(name), parse)

    def run(self, *steps, **fields):
        return self.run_call({"steps": steps, **fields}, metadata=self.metadata, timeout=120)

    def start(self, *steps, **fields):
        return self.run_call.future({"steps": steps, **fields}, metadata=self.metadata)

    def arrays(self, *steps, outputs):
        response = self.run(*steps, outputs=outputs)
        assert not response.status, response.reason
        return [array(one) for one in response.outputs]

    def store(self, given, **fields):
        given = given if isinstance(given, dict) else tensor(given)
        return self._method("unary_unary", "Store")(
            {"tensor": given, **fields}, metadata=self.metadata
        ).tensor

    @property
    def store_in_pieces(self):
        return partial(self._method("stream_unary", "StoreInPieces").future, metadata=self.metadata)

    def release(self, *stored):
        request = {"stored": [one.stored for one in stored]}
        return self._method("unary_unary", "Release")(request, metadata=self.metadata).released

    def stream(self):
        return Stream(partial(self._method("stream_stream", "RunStream"), metadata=self.metadata))


class Stream:
    """Iterating gives the responses one by one."""

    def __init__(self, method):
        self._requests = SimpleQueue()
        self.call = method(iter(self._requests.get, None))
        self._responses = (one for message in self.call for one in message.responses)

    def send(self, *programs):
        self._requests.put({"requests": programs})

    def half_close(self):
        self._requests.put(None)

    def __iter__(self):
        return self

    def __next__(self):
        return next(self._responses)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.call.cancel()
        self.half_close()
