"""A scenario as a workload for one pool."""

import os
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from threading import Semaphore

import mlupool
from mlupool.tools.load import pools
from mlupool.tools.load.scenario import Scenario
from mlupool.tools.load.sessions.contexts import Contexts
from mlupool.tools.load.sessions.one_shots import OneShots
from mlupool.tools.load.sessions.programs import Programs
from mlupool.tools.load.steps import Launch, Variant
from mlupool.tools.load.variants import Variants
from mlupool.tools.load.workload import LoadError, Session, Subject
from mlupool.transport import embedded
from mlupool.transport.channels import Target
from mlupool.variables import pool_address, pool_name

_PRIMING_SECONDS = 180

CONTEXTS, ONE_SHOTS, PROGRAMS = "contexts", "one-shot calls", "programs"


@dataclass(frozen=True)
class Traffic:
    subject: Subject
    variants: Sequence[Variant]
    address: str
    tokens: dict[str | None, str | None] = field(repr=False)
    """Each tenant's token. None stands for the default tenant and its MLUPOOL_TOKEN."""
    shapes_only: bool
    stores: int
    """How many each worker has for each tenant, if it sends programs."""

    @property
    def mix(self) -> list[tuple[str, float]]:
        return [(variant.name, variant.weight) for variant in self.variants]

    def targets(self) -> dict[str | None, Target]:
        return {tenant: Target.from_environment(self.address, token) for tenant, token in self.tokens.items()}

    def open(self) -> Session:
        session: Session
        if self.subject.way == CONTEXTS:
            session = Contexts(self.variants, self.targets(), self.shapes_only)
        else:
            # The thread that waits for responses then reads the socket itself, which saves three wake-ups a call.
            os.environ.setdefault("GRPC_EXPERIMENTS", "-event_engine_client")
            if self.subject.way == PROGRAMS:
                session = Programs(self.variants, self.targets(), self.shapes_only, self.stores)
            else:
                session = OneShots(self.variants, self.targets(), self.shapes_only)
        if not self.shapes_only:
            self._prime(session)
        return session

    def _prime(self, session: Session) -> None:
        """Gives each device each request, so that no measured one waits for a kernel to be compiled or loaded."""
        ended, width = Semaphore(0), min(max(len(self.subject.devices), self.stores), session.capacity)
        for number, variant in enumerate(self.variants):
            for _ in range(width):
                session.start(number, False, lambda _: ended.release())
            if not all(ended.acquire(timeout=_PRIMING_SECONDS) for _ in range(width)):
                raise LoadError(f"the pool did not answer a first {variant.name!r} in {_PRIMING_SECONDS} s")


def prepare(
    name: str,
    scenario: Scenario,
    address: str | None,
    *,
    way: str | None,
    check: bool,
    seed: int,
    stores: int | None = None,
) -> Traffic:
    """Surveys the pool and draws the requests. With no address here or in MLUPOOL_ADDRESS, uses the embedded server.

    With no `way`, it is contexts, unless the scenario needs programs.
    """
    way = way or (PROGRAMS if scenario.needs_programs else CONTEXTS)
    if way != PROGRAMS and scenario.needs_programs:
        raise LoadError(f"{name} has steps with `inputs` or `stored`, which need programs and not {way}")
    if stores and not any(step.stored for request in scenario.request for step in request.steps):
        raise LoadError(f"--stores needs a step with `stored`, and {name} has none")
    tokens = {request.tenant: _token(scenario, request.tenant) for request in scenario.request}
    pool, address = pool_name(address), pool_address(address) or embedded.address()
    models, timing_only = pools.survey(Target.from_environment(address, token) for token in tokens.values())

    with ExitStack() as stack:
        if timing_only or not check:
            reference = None
            why = "the pool is timing-only" if timing_only else "--check is 0"
            checking = f"Results were not checked: {why}."
        else:
            trusted = stack.enter_context(embedded.unconfigured()) if sys.platform == "linux" else address
            token = next(iter(tokens.values())) if trusted == address else ""
            reference = stack.enter_context(mlupool.connect(trusted, token=token, model="", exclusive=False))
            whose = "the same server at rest" if trusted == address else "a private server on this host"
            checking = f"A sample of results was compared with those of {whose}."
        variants = Variants(seed, reference, data=way != CONTEXTS or not timing_only).of(scenario)

    if way != CONTEXTS:
        variants = [_without_copies(variant, way) for variant in variants]
    subject = Subject(name, pool, way, models, checking)
    return Traffic(subject, variants, address, tokens, timing_only, stores or len(models))


def _token(scenario: Scenario, tenant: str | None) -> str | None:
    if tenant is None:
        return None
    if not (token := os.getenv(scenario.tenants[tenant].token_env)):
        raise LoadError(f"the variable that token_env names for {tenant} is not set, and must hold its token")
    return token


def _without_copies(variant: Variant, way: str) -> Variant:
    if not (launches := [step for step in variant.steps if isinstance(step, Launch)]):
        raise LoadError(f"the request {variant.name!r} has only copies, which {way} cannot make")
    return replace(variant, steps=launches)
