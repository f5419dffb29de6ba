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


def host_file(service, path):
    """The file that a container has at a path. It must be there through its folder, or a new one is not seen."""
    (mount,) = [one for one in service["volumes"] if Path(one["target"]) == Path(path).parent]
    assert mount["type"] == "bind" and mount["read_only"]
    return Path(mount["source"], Path(path).name)


def test_compose():
    project = json.loads(run([program("docker-compose"), "config", "--format=json"], DEPLOY))
    server, proxy = project["services"]["server"], project["services"]["proxy"]
    dockerfile = Path(server["build"]["context"], server["build"]["dockerfile"]).read_text()
    assert host_file(server, re.search(r'"--config", "(.*?)"', dockerfile)[1]).is_file()
    config = host_file(proxy, proxy["command"][-1])
    assert all(config.with_name(name).is_file() for name in ("certificate.lua", "stores.lua"))
    key = host_file(proxy, proxy["environment"]["MLUPOOL_PEM"])
    assert not any(key.is_relative_to(mount["source"]) for mount in server["volumes"])
    assert not project.keys() & {"secrets", "configs"}, "each of these is the mount of a single file"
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
