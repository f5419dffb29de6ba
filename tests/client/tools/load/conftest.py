import json
from typing import NamedTuple

import pytest

from tests.support.commands import invoke


class Ran(NamedTuple):
    status: int
    output: str
    report: dict | None

    @property
    def stage(self):
        return self.report["stages"][-1]


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Runs `mlupool load` briefly, in this process and an empty folder."""
    monkeypatch.chdir(tmp_path)

    def load(line, on=None):
        written = tmp_path / "report.json"
        written.unlink(missing_ok=True)
        usual = [
            "--duration=0.3",
            "--warm-up=0",
            f"--json={written}",
            f"--address={on.address if on else ''}",
        ]
        given = {word.partition("=")[0] for word in line.split()}
        result = invoke("load", *(one for one in usual if one.partition("=")[0] not in given), *line.split())
        report = json.loads(written.read_text()) if written.exists() else None
        return Ran(result.exit_code, result.output, report)

    return load
