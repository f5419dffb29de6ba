"""Locust's gRPC user, in the form that BENCHMARK_FORM names.

"usual" is the form that Locust documents: gevent, and an interceptor that reports each call. "lean" has no
interceptor, and encodes its request once. "blocking" also leaves gevent out, so only one call is ever under way.
The first line of output is the calls per second, and per second of this process's CPU.
"""

import json
import os
import time
from collections.abc import Callable
from typing import Any

import gevent
import grpc
import grpc.experimental.gevent
from locust import User, events, task
from locust.env import Environment

from mlupool_proto.v1.mluop_service_pb2 import AbsRequest, AbsResponse

FORM = os.environ["BENCHMARK_FORM"]
METHOD = "/mlupool.v1.MluOpService/Abs"
REQUEST = AbsRequest(x={"data": bytes(4 * int(os.environ["BENCHMARK_FLOATS"]))})
ENCODED = REQUEST.SerializeToString()

if FORM != "blocking":
    grpc.experimental.gevent.init_gevent()
channel = grpc.insecure_channel(
    os.environ["BENCHMARK_ADDRESS"],
    [("grpc.enable_http_proxy", 0), ("grpc.enable_retries", 0), ("grpc.enable_channelz", 0)],
)


def report(start: float, response: AbsResponse) -> None:
    failure = RuntimeError(response.reason) if response.status else None
    milliseconds = 1000 * (time.perf_counter() - start)
    events.request.fire(
        request_type="grpc", name="Abs", response_time=milliseconds, response_length=0, exception=failure
    )


class Reporter(grpc.UnaryUnaryClientInterceptor):
    def intercept_unary_unary(self, continuation: Callable[..., Any], details: Any, request: Any) -> Any:
        start = time.perf_counter()
        call = continuation(details, request)
        report(start, call.result())
        return call


usual = grpc.intercept_channel(channel, Reporter()).unary_unary(
    METHOD, AbsRequest.SerializeToString, AbsResponse.FromString, _registered_method=True
)
lean = channel.unary_unary(METHOD, None, AbsResponse.FromString, _registered_method=True)


class AbsUser(User):
    @task
    def calls(self) -> None:
        for _ in range(50):
            if FORM == "usual":
                usual(REQUEST)
            else:
                report(time.perf_counter(), lean(ENCODED))
        gevent.sleep(0.0001)  # Or calls that block would starve Locust's own timers.


@events.test_start.add_listener
def start_measuring(environment: Environment) -> None:
    def reading() -> tuple[int, float, float]:
        assert not environment.stats.total.num_failures
        return environment.stats.total.num_requests, time.perf_counter(), time.process_time()

    def measure() -> None:
        gevent.sleep(0.5)
        before = reading()
        gevent.sleep(float(os.environ["BENCHMARK_SECONDS"]))
        calls, seconds, cpu = (new - old for new, old in zip(reading(), before, strict=True))
        print(json.dumps([calls / seconds, calls / cpu]), flush=True)
        environment.runner.quit()

    gevent.spawn(measure)
