from pathlib import Path

import pytest

from benchmarks.transport.go_client import GO_PACKAGES
from tests.support.outside import lacking, program


@pytest.fixture(scope="session")
def go():
    program("go")
    if not Path(GO_PACKAGES, "src/google.golang.org/grpc").is_dir():
        lacking("the Debian packages for Go that .ci/run installs")
