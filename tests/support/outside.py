"""Files and programs that are not part of the project. Without one a test skips, except in CI."""

import os
import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared"


def lacking(what):
    if os.getenv("CI"):
        pytest.fail(f"CI must have {what}")
    pytest.skip(f"needs {what}")


def shared(name):
    return path if (path := SHARED / name).exists() else lacking(f"../shared/{name}")


def read_header(name):
    """A vendor's header, without its comments."""
    return re.sub(r"/\*.*?\*/|//[^\n]*", "", shared(f"headers/{name}").read_text(), flags=re.S)


def program(name):
    path = os.pathsep.join([str(ROOT / ".tools/bin"), os.environ["PATH"]])
    return shutil.which(name, path=path) or lacking(f"the program {name}")
