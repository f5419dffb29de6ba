import json

import pytest

from tests.support.commands import invoke
from tests.support.servers import disconnect_runtime


@pytest.fixture
def tapped(runtime, monkeypatch, tmp_path):
    """Makes both APIs' next contexts write to a file, and gives its path. Calling it with nothing ends that."""

    def tapped(variable=None, name="run.rec", **others):
        disconnect_runtime()
        for one in "RECORD", "TRACE":
            monkeypatch.delenv(f"MLUPOOL_{one}", raising=False)
        for one, value in ({variable: tmp_path / name, **others} if variable else {}).items():
            monkeypatch.setenv(f"MLUPOOL_{one}", str(value))
        return tmp_path / name

    yield tapped
    tapped()


@pytest.fixture
def replay(server, tmp_path):
    """Runs `mlupool replay`, and gives its output with the JSON report of a recording."""

    def replay(*arguments, status=0, report=True):
        path = tmp_path / "report.json"
        path.unlink(missing_ok=True)
        options = ["--json", path] if report else []
        result = invoke("replay", *arguments, *options, MLUPOOL_ADDRESS=server.address)
        assert result.exit_code == status, result.output
        result.report = json.loads(path.read_text()) if path.exists() else None
        return result

    return replay
