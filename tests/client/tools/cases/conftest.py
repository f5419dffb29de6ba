from contextlib import closing

import pytest

from mlupool import mluop
from mlupool.tools.cases import runner
from mlupool.transport.channels import Target
from mlupool.transport.connection import Connection


@pytest.fixture
def capture(tmp_path, monkeypatch):
    """Sets a mode and variables, and gives a function that takes the case files written since its last call."""
    seen = set()

    def new_cases():
        found = sorted(set(tmp_path.glob("gen_case/*/*.prototxt")) - seen)
        seen.update(found)
        return found

    def capture(mode, **variables):
        for name, value in {"DIR": tmp_path, **variables}.items():
            monkeypatch.setenv(f"MLUOP_GEN_CASE_{name}", str(value))
        mluop.mluOpSetGenCaseMode(mode)
        return new_cases

    yield capture
    mluop.mluOpSetGenCaseMode(0)


@pytest.fixture
def run_case(server, tmp_path):
    """Runs a case, given as a path or as text."""

    def run_case(case, limit=1 << 30):
        if isinstance(case, str):
            (tmp_path / "case.prototxt").write_bytes(case.encode())
            case = tmp_path / "case.prototxt"
        with closing(Connection(Target.from_environment(server.address))) as connection:
            return runner.run(case, connection.link(0), limit)

    return run_case
