"""Compiles kernel modules in processes of their own, so that no other launch waits on them."""

import asyncio
import subprocess
from collections.abc import Callable, Iterable
from importlib import import_module

from mlupool_devices.compiling import cache_folders, kernel_cache
from mlupool_devices.ipc import processes
from mlupool_proto.types.errors import Fault

# Each compiler takes about 250 MB that no limit counts, and a thread that waits for it.
_MOST_COMPILERS = 2


class Compiler:
    """Compiles kernel modules into the disk cache on demand, and loads them from there into this process."""

    def __init__(self) -> None:
        self.loaded: set[str] = set()
        """The modules whose kernels this process can call without delay."""
        self.compiled: set[str] = set()
        self._compiling: dict[str, asyncio.Future[int]] = {}
        self._processes: set[subprocess.Popen[bytes]] = set()
        self._slots = asyncio.Semaphore(_MOST_COMPILERS)

    async def compile(self, modules: Iterable[str], on_wait: Callable[[], None]) -> None:
        """Returns once the modules are in the disk cache. Calls `on_wait` for each that is not yet. Raises Fault."""
        for module in modules:
            if module not in self.compiled and not kernel_cache.is_compiled(module):
                on_wait()
                if module not in self._compiling:
                    self._compiling[module] = asyncio.create_task(self._run(module))
                if code := await asyncio.shield(self._compiling[module]):
                    raise Fault(f"the compiler of {module} {processes.describe_exit(code)}")
            self.compiled.add(module)

    def notice(self, operator: str) -> str:
        """What to tell a client whose launch waits for the compiler."""
        suffix = "; later runs will find them cached" if cache_folders.is_lasting() else ""
        return f"compiling the kernels of {operator}{suffix}"

    async def load(self, modules: Iterable[str]) -> None:
        """Imports compiled modules, on a thread so that the device keeps answering."""
        for module in modules:
            await asyncio.to_thread(import_module, module)
            self.loaded.add(module)

    def stop(self) -> None:
        for process in self._processes:
            process.kill()
            process.wait()

    async def _run(self, module: str) -> int:
        try:
            async with self._slots:
                self._processes.add(process := processes.spawn(__name__, module))
                code = await asyncio.to_thread(process.wait)
                self._processes.remove(process)
                return code
        finally:
            del self._compiling[module]


def compile_module(module: str) -> None:
    processes.volunteer_for_oom_killer()
    import_module(module)
    kernel_cache.write_index(module)


if __name__ == "__main__":
    compile_module(*processes.child_arguments())
