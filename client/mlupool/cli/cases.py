"""`mlupool replay` on the case files of the vendor's test tool."""

from contextlib import closing
from pathlib import Path

from mlupool.errors import FileError
from mlupool.tools.cases import runner
from mlupool.tools.cases.folders import cases_in
from mlupool.transport import placement
from mlupool.transport.channels import Target
from mlupool.transport.connection import Connection
from mlupool_proto.host.terminals import printable
from mlupool_proto.types.errors import Error, Unavailable


def run(paths: list[Path], address: str | None, memory_limit: int) -> bool:
    """Prints a line for each case, and says whether none failed."""
    counts = dict.fromkeys(("passed", "ran", "failed"), 0)
    files = [file for path in paths for file in (cases_in(path) if path.is_dir() else [path])]
    for path in files:
        with closing(Connection(Target.from_environment(address), placement.request(count=1))) as connection:
            try:
                compared, mismatches = runner.run(path, connection.link(0), memory_limit)
            except Unavailable:
                raise
            except (Error, FileError, OSError) as error:
                compared, mismatches = False, [str(error)]
        outcome = "failed" if mismatches else "passed" if compared else "ran"
        counts[outcome] += 1
        print(
            printable(f"{outcome:<6} {path}" + (f": {'; '.join(mismatches)}" if mismatches else "")),
            flush=True,
        )
    print("{passed} passed, {ran} ran with no outputs to compare, {failed} failed".format(**counts))
    return not counts["failed"]
