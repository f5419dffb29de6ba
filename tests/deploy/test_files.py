"""The Compose file and the systemd unit, read by the programs that they are for."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from mlupool_server.configuration.config import Config
from tests.docs.examples import run
from tests.support.outside import ROOT, program

pytestmark = pytest.mark.acceptance

DEPLOY = ROOT / "deploy"


def test_compose():
    project = json.loads(run([program("docker-compose"), "config", "--format=json"], DEPLOY))
    server, proxy = project["services"]["server"], project["services"]["proxy"]
    dockerfile = Path(server["build"]["context"], server["build"]["dockerfile"]).read_text()
    assert f'"--config", "{server["secrets"][0]["target"]}"' in dockerfile
    assert Path(project["configs"]["haproxy"]["file"]).exists()
    assert int(server["stop_grace_period"].removesuffix("s")) > Config().drain_seconds
    assert "ports" not in server
    assert all(project["networks"][name]["internal"] for name in server["networks"])
    assert server["networks"].keys() <= proxy["networks"].keys()


def test_systemd_unit(tmp_path):
    text, unit = (DEPLOY / "systemd/mlupool.service").read_text(), tmp_path / "mlupool.service"
    unit.write_text(text.replace("/opt/mlupool", sys.prefix))
    done = subprocess.run([program("systemd-analyze"), "verify", unit], capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")
    assert int(re.search(r"TimeoutStopSec=(\d+)", text)[1]) > Config().drain_seconds
