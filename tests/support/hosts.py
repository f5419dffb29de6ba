"""What a test may need of its host: IPv6, a second user, or a network of its own."""

import os
import socket
import subprocess
import sys

import pytest

from tests.support.outside import ROOT, program

OTHER_USER = 54321


def needs_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("the host has no ::1")


def needs_other_user():
    """A program then becomes that user with `os.setuid(OTHER_USER)`, once it has loaded its code."""
    trial = subprocess.run(
        [sys.executable, "-Sc", f"import os; os.setuid({OTHER_USER})"], capture_output=True
    )
    if os.geteuid() != 0 or trial.returncode:
        pytest.skip("only root can act as a second user")


def in_own_network(function):
    """Runs a function of a test module in a network namespace that has only a loopback interface."""
    unshare = [program("unshare"), "--net", "--map-root-user"]
    if subprocess.run([*unshare, program("ip"), "link", "set", "lo", "up"], capture_output=True).returncode:
        pytest.skip("this user cannot make a network namespace")
    path, name = function.__code__.co_filename, function.__name__
    source = f"import runpy; runpy.run_path({path!r})[{name!r}]()"
    subprocess.run([*unshare, sys.executable, "-c", source], cwd=ROOT, check=True)
