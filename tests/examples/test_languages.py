"""Clients in other languages, generated from the protos alone."""

import json
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import mlupool
from tests.docs.examples import run
from tests.support.outside import ROOT, lacking, program

EXAMPLES = ROOT / "examples"
DEBIAN_GO = Path("/usr/share/gocode")


def generated(example, folder):
    """A copy of an example, with the code that its generators write."""
    shutil.copytree(
        EXAMPLES / example, folder, ignore=shutil.ignore_patterns("gen", "node_modules"), dirs_exist_ok=True
    )
    run([sys.executable, "-m", "mlupool", "protos", "protos"], folder)
    run([program("buf"), "generate", "protos"], folder)
    return folder


@pytest.fixture(scope="module")
def go(tmp_path_factory, server):
    if not all((DEBIAN_GO / "src/google.golang.org" / name).is_dir() for name in ("grpc", "protobuf")):
        lacking("the Debian packages for Go that .ci/run installs")
    compiler, *_ = map(program, ("go", "protoc-gen-go", "protoc-gen-go-grpc"))
    path = tmp_path_factory.mktemp("go")
    folder = generated("go", path / "src/example")
    environment = {**os.environ, "GO111MODULE": "off", "GOPATH": f"{path}:{DEBIAN_GO}", "CGO_ENABLED": "0"}
    return lambda name: run([compiler, "run", f"./{name}", server.address], folder, env=environment)


def test_go_one_shot(go):
    assert go("oneshot") == "kept [1 2]\n600000 powers up to 1000\n"


def test_go_context(go):
    assert go("context") == "MLU590 gave [1 2 3]\n"


@pytest.fixture(scope="module")
def node(tmp_path_factory, server):
    if not (packages := EXAMPLES / "node/node_modules").is_dir():
        lacking("`npm install` in examples/node")
    folder = tmp_path_factory.mktemp("node")
    (folder / "node_modules").symlink_to(packages)
    generated("node", folder)
    return lambda name: run([program("node"), f"{name}.js", server.address], folder)


@pytest.fixture(scope="module")
def grpcurl(server):
    folders = (str(Path(program(name)).parent) for name in ("grpcurl", "jq"))
    environment = {**os.environ, "PATH": os.pathsep.join([*folders, os.environ["PATH"]])}
    return lambda name: run([f"./{name}.sh", server.address], EXAMPLES / "grpcurl", env=environment)


def test_node(node):
    assert node("oneshot") == "kept [ 1, 2 ]\n2000000 roots of 3\n"


def test_grpcurl(grpcurl):
    printed = grpcurl("oneshot")
    kept, powers = json.loads("[" + printed.replace("}\n{", "},{") + "]")
    assert kept["output"]["values"] == [1, 2]
    values = powers["res"]["values"]
    assert (len(values), values[-1]) == (600_000, 1000)


@pytest.mark.parametrize("language", ["go", "node", "grpcurl"])
def test_the_detection_chain_gives_what_the_numpy_api_does(language, request, server):
    frames = map(json.loads, request.getfixturevalue(language)("detection").splitlines())
    features = np.float32(np.arange(32 * 32 * 2) % 251).reshape(1, 32, 32, 2)
    regions = np.float32([[0, 0, 0, 10, 10], [0, 1, 1, 10, 10], [0, 20, 20, 30, 30]])
    with mlupool.connect(server.address) as pool:
        for found, scores in zip(frames, np.float32([[0.8, 0.9, 0.7], [0.6, 0.5, 0.7]]), strict=True):
            keep = pool.ops.nms(regions[:, 1:], scores)
            means = pool.ops.roi_align_forward(features, regions[keep]).mean(axis=(1, 2))
            assert found["keep"] == keep.tolist()
            assert found["means"] == pytest.approx(means.ravel(), rel=1e-5)
