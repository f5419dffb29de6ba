"""What all benchmarks share: servers, child processes, taking turns, verdicts, tables and the command line.

A benchmark is a package of parts. A part is a module whose `run(options)` yields named blocks of Markdown.
Each block is printed, and with `--write` it also replaces the block of that name in the manual.
"""

import argparse
import os
import pickle
import platform
import re
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module, metadata
from pathlib import Path
from pkgutil import resolve_name
from statistics import median
from tempfile import NamedTemporaryFile, TemporaryDirectory, TemporaryFile
from typing import IO, Any, TypeVar
from unittest import mock

from mlupool import admin
from mlupool.transport.channels import Target
from tests.support.servers import eventually
from tests.support.tenants import Authority, Configured

K = TypeVar("K")
T = TypeVar("T")

Row = list[str]
Blocks = Iterator[tuple[str, str]]
"""The name of each block in the manual, and its Markdown."""

ROOT = Path(__file__).parents[1]
CORES = len(os.sched_getaffinity(0))
HOST, RELAY_HOST = "127.0.0.1", "127.0.0.2"
SAME_HOST, DIRECT, GRPC = "same host", "direct socket", "gRPC"
CARRIERS = {SAME_HOST: "local", DIRECT: "direct", GRPC: "grpc"}
"""For the title of each path to a server, its name in `Server.as_default`."""
KEEP_PAGES = {"MALLOC_ARENA_MAX": "1", "MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(1 << 30)}
"""For a peer that allocates each tensor that it receives: glibc then reuses the pages of the last one."""

_CHILD_SECONDS = 900
_BLOCK = r"(?s)(<!-- bench: {} -->\n).*?(<!-- end -->)"


class RunFailed(Exception):
    """A child process could not start, failed or ran out of time."""


@contextmanager
def serving(carrier: str, *, tls: bool = False, **config: Any) -> Iterator[Configured]:
    """Runs a server on loopback, and makes it the one that this process and its children use."""
    with TemporaryDirectory() as folder:
        trust = {}
        if tls:
            authority = Authority(Path(folder))
            config["tls"], trust["MLUPOOL_CA"] = authority.issue(HOST), str(authority.file)
        with (
            Configured(drain_seconds=0, **config) as server,
            mock.patch.dict(os.environ, trust),
            server.as_default(CARRIERS[carrier]),
        ):
            yield server


def wait_for_carrier(carrier: str) -> None:
    """Returns when all contexts on the default server use the carrier, as each opens on gRPC and moves later."""

    def in_use() -> set[str]:
        contexts = admin.status(Target.from_environment()).contexts
        return {"local" if context.local else context.carrier for context in contexts}

    eventually(lambda: in_use() == {CARRIERS[carrier]})


@contextmanager
def started(*command: str | Path, env: Mapping[str, str] = {}) -> Iterator[IO[str]]:
    """Starts a program and yields its output. Leaving the block waits for its exit. Raises RunFailed.

    The program has a process group of its own, which is killed at the end, so it leaves no server behind.
    """
    with TemporaryFile("w+") as log:
        pipes = {"stdout": subprocess.PIPE, "stderr": log, "text": True}
        try:
            child = subprocess.Popen(command, cwd=ROOT, env={**os.environ, **env}, process_group=0, **pipes)
        except OSError as error:
            raise RunFailed(str(error)) from error

        def kill() -> None:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)

        watchdog = threading.Timer(_CHILD_SECONDS, kill)
        with child:
            watchdog.start()
            try:
                yield child.stdout
                child.wait()
            finally:
                watchdog.cancel()
                kill()
        if child.returncode:
            log.seek(0)
            raise RunFailed(f"exit status {child.returncode}\n{''.join(log.readlines()[-20:])}")


def in_child(
    function: str,
    *arguments: Any,
    python: Sequence[str | Path] = (sys.executable,),
    env: Mapping[str, str] = {},
) -> Any:
    """Calls "module:function" in a fresh process, and returns its result. `python` is the command to start."""
    with NamedTemporaryFile() as file:
        Path(file.name).write_bytes(pickle.dumps((function, arguments)))
        with started(*python, "-m", __spec__.name, file.name, env=env) as output:
            output.read()
        return pickle.load(file)


def take_turns(jobs: Mapping[K, Callable[[], T]], rounds: int) -> dict[K, list[T]]:
    """Runs each job once in each round, so that a slow spell of the machine hits them all. Gives their results."""
    turns = [{name: job() for name, job in jobs.items()} for _ in range(rounds)]
    return {name: [turn[name] for turn in turns] for name in jobs}


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def with_range(samples: Sequence[float]) -> str:
    """The median, and then the lowest and the highest."""
    return f"{median(samples):,.0f} ({min(samples):,.0f} to {max(samples):,.0f})" if samples else "-"


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def at_least(ratio: float, target: float) -> Row:
    return [f"{ratio:.2f}x", f"at least {target:g}x, {verdict(ratio >= target)}"]


def at_most(ratio: float, target: float) -> Row:
    return [f"{ratio:.2f}x", f"at most {target:g}x, {verdict(ratio <= target)}"]


def table(header: Row, body: Iterable[Row]) -> str:
    """Empty if there are no rows."""
    rows = list(body)
    lines = [header, ["---"] * len(header), *rows] if rows else []
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def setup(*packages: str) -> str:
    """The machine, and the versions of those of the packages that are installed."""
    versions = {name: found.version for name in packages for found in metadata.distributions(name=name)}
    machine = f"{CORES} {platform.machine()} cores, Python {platform.python_version()}"
    return ", ".join([machine, *map(" ".join, versions.items())])


def write_block(name: str, text: str, folder: Path = ROOT / "docs") -> None:
    """Replaces what lies between `<!-- bench: NAME -->` and `<!-- end -->`, on whichever page has them."""
    pattern = re.compile(_BLOCK.format(re.escape(name)))
    pages = [page for page in folder.glob("*.md") if pattern.search(page.read_text())]
    if not pages:
        raise LookupError(f"no page in {folder} has a block named {name!r}")
    for page in pages:
        page.write_text(pattern.sub(lambda found: f"{found[1]}\n{text}\n\n{found[2]}", page.read_text()))


def main(
    package: str,
    description: str,
    parts: Sequence[str],
    narrowed: Mapping[str, Sequence[str]] = {},
    **filters: dict[str, Any],
) -> None:
    """Runs the parts that the command line names, or else all of them.

    Each of `filters` is an option that leaves rows out. `narrowed` lists them for each part that they apply to.
    Given a filter and no part, only its parts run.
    """
    parser = argparse.ArgumentParser(prog=f"python -m {package}", description=description)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)} (all)")
    parser.add_argument("--rounds", type=int, default=3, help="how often to take each figure (%(default)s)")
    parser.add_argument("--write", action="store_true", help="also put the tables into the pages in docs/")
    for name, keywords in filters.items():
        parser.add_argument(f"--{name}", **keywords)
    options = parser.parse_args()
    if unknown := [part for part in options.parts if part not in parts]:
        parser.error(f"{unknown[0]!r} is none of {', '.join(parts)}")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    filtered = [part for part, names in narrowed.items() if any(getattr(options, name) for name in names)]
    if options.write and filtered:
        parser.error("--write takes whole parts, so that no row of the manual is lost")

    # No load may reach a pool that the user's environment names, or leave through a proxy.
    for name in [name for name in os.environ if name.startswith("MLUPOOL_") and name != "MLUPOOL_CACHE"]:
        del os.environ[name]
    os.environ["no_grpc_proxy"] = f"{HOST},{RELAY_HOST}"  # noqa: SIM112 (gRPC's spelling)

    failed = []
    for part in options.parts or filtered or parts:
        try:
            blocks = {}
            for name, text in import_module(f"{package}.{part}").run(options):
                if text:
                    blocks[name] = text
                    print(f"<!-- bench: {name} -->\n\n{text}\n\n<!-- end -->\n", flush=True)
            for name in blocks if options.write else ():
                write_block(name, blocks[name])
        except Exception:  # The other parts still run.
            traceback.print_exc()
            failed.append(part)
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


def _answer_parent(file: Path) -> None:
    """The child's side of `in_child`: replaces the call in the file with its result."""
    function, arguments = pickle.loads(file.read_bytes())
    file.write_bytes(pickle.dumps(resolve_name(function)(*arguments)))


if __name__ == "__main__":
    _answer_parent(Path(sys.argv[1]))
