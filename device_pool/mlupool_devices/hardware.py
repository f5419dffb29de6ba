"""What the contexts on one device share."""

from mlupool_devices.clock import Clock
from mlupool_devices.compiling.compiler import Compiler
from mlupool_devices.injector import Injector
from mlupool_devices.ipc.polling import LoopPoller
from mlupool_devices.ipc.reports import Report
from mlupool_devices.launching.runners import Runners
from mlupool_devices.memory.arena import Arena, NoArena
from mlupool_devices.memory.host_memory import HostMemory
from mlupool_devices.settings import Settings
from mlupool_devices.sharing.engines import Engines
from mlupool_devices.sharing.ledger import Ledger
from mlupool_devices.sharing.slices import Slices
from mlupool_devices.sharing.tenants import Tenants
from mlupool_devices.sharing.usage import DeviceUsage
from mlupool_proto.v1.model_pb2 import TIMING_ONLY


class Hardware:
    """One simulated device: its memory, its schedulers, and the means to compile and run kernels."""

    def __init__(
        self, settings: Settings, ledger: Ledger, ordinal: int, injector: Injector, clock: Clock
    ) -> None:
        self.clock = clock
        self.model = settings.model
        self.timing, self.time_limit = settings.timing, settings.time_limit
        self.injector = injector
        self.engines = Engines(clock)
        kind = NoArena if self.timing == TIMING_ONLY else Arena
        self.arena = kind(self.model.memory, HostMemory(ledger.host_rows(), ordinal, settings.host_memory))
        self.tenants = Tenants(ledger, ordinal)
        self.slices = Slices(clock)
        self.usage = DeviceUsage(clock)
        self.poller = LoopPoller()
        self.compiler = Compiler()
        self.runners = Runners(settings, self.arena, self.slices)

    def report(self) -> Report:
        self.runners.settle()
        self.engines.cores.settle()
        busy_seconds, launches, contexts = self.usage.report()
        return Report(
            free_memory=self.arena.free,
            busy_seconds=busy_seconds,
            launches=launches,
            contexts=contexts,
            injections=self.injector.counts(),
        )

    def stop(self) -> None:
        self.compiler.stop()
        self.runners.stop()
