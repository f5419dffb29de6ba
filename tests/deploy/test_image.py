"""The Dockerfile's steps, run on this host with a scratch folder for its root."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

import pytest

import mlupool
from mlupool_devices.kernels import binding
from mlupool_proto.protocol import tokens
from tests.deploy.fleet import new_host, probe, running
from tests.support.outside import ROOT, lacking
from tests.support.servers import eventually
from tests.support.tenants import token_of

pytestmark = pytest.mark.acceptance

# Stands for the base image's. Unlike the one that runs the tests, any user can reach it.
PYTHON = Path("/usr/bin/python3")

LOAD_EVERY_KERNEL = """
import importlib, os
from mlupool_devices.compiling import cache_folders, kernel_cache
from mlupool_devices.kernels import binding
with cache_folders.folder() as cache:
    os.environ[cache_folders.VARIABLE] = str(cache)
    for module in binding.every_module():
        assert kernel_cache.is_compiled(module)
        importlib.import_module(module)
    print(len(list(cache.glob("*.nbc"))))
"""
HAS_KERNELS = "from mlupool_devices.compiling import cache_folders; print(cache_folders.installed().exists())"


class Image:
    def __init__(self, root):
        self.root = root
        (root / "bin").mkdir()
        (root / "bin/python").symlink_to(PYTHON)
        self.variables = {"PATH": f"{root}/bin:{os.defpath}"}
        self.settings = {}

    def rooted(self, text):
        return re.sub(r'(?<=[ ="])/(?=opt/|src|etc/)', f"{self.root}/", text)

    def build(self):
        arguments, text = {}, self.rooted((ROOT / "deploy/Dockerfile").read_text())
        for instruction, rest in re.findall(r"^([A-Z]+) (.*)", text, re.M):
            match instruction, *shlex.split(rest):
                case ("ARG" | "ENV", *pairs):
                    known = arguments | self.variables
                    values = dict(Template(pair).substitute(known).split("=", 1) for pair in pairs)
                    (arguments if instruction == "ARG" else self.variables).update(values)
                case ("COPY", ".", target):
                    self._copy_context(Path(target))
                case ("COPY", "--from=build", source, target):
                    assert source == target
                    self._keep_only(Path(source))
                case ("RUN", *_):
                    builder = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
                    subprocess.run(rest, shell=True, check=True, cwd=self.root, env=builder | self.variables)
                case ("USER" | "ENTRYPOINT" | "CMD", *_):
                    self.settings[instruction] = rest
                case _:
                    assert instruction in ("FROM", "EXPOSE")

    def as_its_user(self):
        """Popen's options. The user has no home, and owns nothing under the root."""
        user, group = map(int, self.settings["USER"].split(":"))
        assert user != 0
        return {
            "user": user,
            "group": group,
            "extra_groups": [],
            "cwd": "/",
            "env": {**self.variables, "HOME": "/"},
        }

    def _copy_context(self, target):
        target.mkdir()
        for name in re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.M):
            subprocess.run(["cp", "-r", ROOT / name, target], check=True)

    def _keep_only(self, folder):
        """A layer keeps a file's time to the second."""
        shutil.rmtree(self.root / "src")
        for path in folder.rglob("*"):
            os.utime(path, (int(path.lstat().st_mtime),) * 2, follow_symlinks=False)


@pytest.fixture(scope="module")
def image():
    if os.geteuid() or not PYTHON.exists():
        lacking(f"root, to become the image's user, and {PYTHON}")
    with TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        (image := Image(Path(folder))).build()
        yield image


def test_every_kernel_is_there_and_is_not_for_the_builders_processor(image):
    done = subprocess.run(
        ["python", "-c", LOAD_EVERY_KERNEL], capture_output=True, text=True, **image.as_its_user()
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout == "0\n", "it compiled kernels"
    assert len(list(image.root.glob("opt/mlupool/share/**/*.nbc"))) > len(binding.every_module())

    # Without the image's variables, Numba targets this host, and that must not be what the kernels are for.
    for_the_host = image.as_its_user()
    for_the_host["env"] = {name: text for name, text in for_the_host["env"].items() if "NUMBA" not in name}
    assert subprocess.check_output(["python", "-c", HAS_KERNELS], text=True, **for_the_host) == "False\n"


def test_its_command_serves_our_file_with_no_compiling(image, capfd):
    host, file = new_host(), image.root / "etc/mlupool/pool.toml"
    file.parent.mkdir(parents=True)
    text = (ROOT / "deploy/server/pool.toml").read_text().replace("0.0.0.0", host)
    file.write_text(f'{text}tokens = ["{tokens.digest(token_of("team"))}"]\n')
    command = json.loads(image.settings["ENTRYPOINT"]) + json.loads(image.settings["CMD"])
    with running(*command, **image.as_its_user()) as server:
        eventually(lambda: probe(host, "/ready")[0] == 200, 60)
        with mlupool.connect(f"{host}:50051", token=token_of("team")) as pool:
            boxes = [[0, 0, 10, 10], [1, 1, 10, 10], [20, 20, 30, 30]]
            assert list(pool.ops.nms(boxes, [0.8, 0.9, 0.7], iou_threshold=0.5)) == [1, 2]
            assert pool._memory.welcome.direct.port == 50052, "that is where the proxy looks for it"
        server.terminate()
        assert server.wait(30) == 0
    assert "compiling" not in capfd.readouterr().err
