"""A server on loopback, and the carriers by which a client can reach it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

from tests.support.tenants import Authority, Configured

SAME_HOST, GRPC, TLS = CARRIERS = "same host", "gRPC", "gRPC with TLS"


@contextmanager
def serving(carrier: str, *options: str) -> Iterator[Configured]:
    """Runs a server, and makes it the one that this process and its children use."""
    with TemporaryDirectory() as folder:
        authority = Authority(Path(folder))
        keys = {"tls": authority.issue("127.0.0.1")} if carrier == TLS else {}
        trust = {"MLUPOOL_CA": str(authority.file)} if keys else {}
        with (
            Configured(*options, **keys) as server,
            mock.patch.dict(os.environ, trust),
            server.as_default(local=carrier == SAME_HOST),
        ):
            yield server
