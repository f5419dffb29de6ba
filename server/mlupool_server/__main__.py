"""The server's command line, which `mlupool serve` hands its arguments to.

Most imports are deferred, so that the first device's process starts first and loads its code while the front does.
"""

import argparse
import os
import resource
import signal
import sys
from pathlib import Path
from typing import Any

from mlupool_devices import logs
from mlupool_devices.device_process import first_process
from mlupool_server.configuration.errors import BadConfig


class _Once(argparse.Action):
    """Refuses a second value, where argparse's own action would drop the first in silence."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: str | None = None) -> None:
        if getattr(namespace, self.dest) is not None:
            raise argparse.ArgumentError(self, "is given twice, but takes one value; give it once")
        setattr(namespace, self.dest, values)


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "mlupool serve",
        description="Serves a pool of simulated MLU devices. Options take the place of the file's keys.",
    )
    parser.register("action", None, _Once)
    add = parser.add_argument
    add("--config", type=Path, metavar="FILE", help="a TOML file of devices, tenants and limits")
    add("--listen", metavar="ADDRESS", help="host:port or unix:path (127.0.0.1:50051)")
    add("--metrics", metavar="ADDRESS", help="host:port for /metrics, /ready and /live over HTTP (none)")
    add("--log-format", choices=["json", "text"], help="text on a terminal, and else json")
    add("--devices", type=int, metavar="N", help="how many (1)")
    add("--model", help="their model: MLU590, the default, MLU370-X4, or one that the file defines")
    add("--timing", metavar="MODE", help="host (the default), modelled, or only, which runs no kernels")
    add("--inject", metavar="FAULTS", help="such as 'failed-launch nth=3; latency seconds=0.1 rate=0.5'")
    add("--threads", type=int, metavar="N", help="for each kernel (CPUs / devices)")
    add("--time-limit", type=float, metavar="SECONDS", help="the longest that one kernel may run (60)")
    add("--no-warm-up", action="store_true", help="compile each kernel only when it is first called")
    add("--check", action="store_true", help="check the configuration, and exit")
    add("--precompile", action="store_true", help="compile every kernel into the installation, and exit")
    # For the server that a client starts: a private socket, and an exit when standard input ends.
    add("--embedded", action="store_true", help=argparse.SUPPRESS)
    return parser.parse_args()


def _overrides(options: argparse.Namespace) -> dict[str, Any]:
    """The configuration keys that the command line sets."""
    group = _given(count=options.devices, model=options.model)
    return _given(
        listen=options.listen,
        metrics=options.metrics,
        devices=[group] if group else None,
        threads=options.threads,
        timing=options.timing,
        inject=[text for text in options.inject.split(";") if text.strip()] if options.inject else None,
        time_limit=options.time_limit,
        warm_up=False if options.no_warm_up or options.embedded else None,
        idle_seconds=0 if options.embedded else None,
    )


def _given(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def _serve(options: argparse.Namespace) -> None:
    with first_process() as first:
        if options.config:  # SIGHUP would end the process until the Reloader takes it over.
            signal.signal(signal.SIGHUP, signal.SIG_IGN)
        import uvloop

        from mlupool_server import lifetime

        uvloop.run(lifetime.serve(first, options.config, _overrides(options), options.embedded))


def _check(options: argparse.Namespace) -> None:
    from mlupool_server.configuration import addresses, certificates, config

    settings = config.load(options.config, _overrides(options))
    addresses.check_address(settings)
    if settings.tls:
        certificates.read(settings.tls)


def _precompile() -> None:
    from mlupool_devices import warm_up

    try:
        print(f"compiled into {warm_up.precompile()}")
    except OSError as error:
        sys.exit(f"mlupool serve: cannot write {error.filename}: {error.strerror}")


def main() -> None:
    # A context takes two descriptors, and two more for each device: above the usual soft limit of 1,024 in all.
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    options = _parse()
    style: logs.Style = options.log_format or ("text" if sys.stderr.isatty() else "json")
    os.environ.setdefault("GRPC_VERBOSITY", "ERROR")  # Otherwise gRPC logs each failed handshake.
    logs.start("embedded" if options.embedded else style)
    try:
        if options.check:
            _check(options)
        elif options.precompile:
            _precompile()
        else:
            _serve(options)
    except BadConfig as error:
        sys.exit(f"mlupool serve: {error}")


if __name__ == "__main__":
    main()
