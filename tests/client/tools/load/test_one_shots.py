"""The session that uses a private part of grpcio, where a mistake is a crash and no exception."""

import pytest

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
