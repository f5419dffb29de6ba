"""The session of one-shot calls: how it ends, and which thread hears of an answer."""

from contextlib import closing
from queue import SimpleQueue
from threading import get_ident
from types import SimpleNamespace

import grpc
import pytest

from mlupool.tools.load import scenario
from mlupool.tools.load.sessions.one_shots import OneShots
from mlupool.tools.load.variants import Variants
from mlupool.transport.channels import Target
from tests.support import programs

SESSIONS = """
    from queue import SimpleQueue
    from mlupool.tools.load import scenario
    from mlupool.tools.load.sessions.one_shots import OneShots
    from mlupool.tools.load.variants import Variants
    from mlupool.transport.channels import Target
    from tests.support.servers import eventually

    variants = Variants(0, None, data=True).of(scenario.find("abs", {{"S": 8}}))
    for _ in range(100):
        session, outcomes = OneShots(variants, {{None: Target.from_environment()}}, False), SimpleQueue()
        for _ in range({calls}):
            session.start(0, False, outcomes.put)
        assert outcomes.get().failure is None
        session.close()
        session.start(0, False, outcomes.put)
    eventually(lambda: threading.active_count() == 1)
"""


@pytest.mark.parametrize("calls", [1, 8], ids=["idle", "with calls under way"])
def test_a_session_closes_and_leaves_no_thread(server, calls):
    assert programs.run(SESSIONS.format(calls=calls), **server.environment()) == ([], "")


class SlowToReturn(grpc.UnaryUnaryClientInterceptor):
    """Gives the caller its future only when the call has ended, as happens to a caller that loses its core."""

    def intercept_unary_unary(self, continuation, details, request):
        rpc = continuation(details, request)
        rpc.exception()
        return rpc


def test_a_call_that_ends_before_start_returns_is_reported_from_another_thread(server):
    channel = grpc.intercept_channel(Target.from_environment(server.address).channel(), SlowToReturn())
    target = SimpleNamespace(channel=lambda options: channel, metadata=())
    variants, reports = Variants(0, None, data=True).of(scenario.find("abs", {"S": 8})), SimpleQueue()
    with closing(OneShots(variants, {None: target}, False)) as session:
        session.start(0, False, lambda outcome: reports.put((outcome, get_ident())))
        outcome, thread = reports.get()
    assert outcome.failure is None
    assert thread != get_ident()
