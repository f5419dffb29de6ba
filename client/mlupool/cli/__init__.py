"""The `mlupool` command. What only one subcommand needs is loaded when that runs, so that the others start fast."""

import io
import os
import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from mlupool.cli import admin, documents, load, replay, run, status
from mlupool.cli.parsing import Command
from mlupool.errors import CommandError
from mlupool.transport.embedded import SERVER_COMMAND
from mlupool_proto.host.terminals import printable
from mlupool_proto.protocol import tokens
from mlupool_proto.types.errors import Error


class _Commands(TyperGroup):
    def main(self, *arguments: Any, **options: Any) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # To escape what cannot be encoded, as stderr does.
            sys.stdout.reconfigure(errors="backslashreplace")
        return super().main(*arguments, **options)

    def invoke(self, ctx: Any) -> Any:
        """Exits with an expected failure's message and no traceback. It is escaped, as it may quote a server."""
        try:
            return super().invoke(ctx)
        except (CommandError, Error, OSError) as error:
            sys.exit("\n".join(map(printable, f"mlupool: {error}".split("\n"))))


app = typer.Typer(
    cls=_Commands,
    help="Runs MLU-OPS operators on a pool of simulated Cambricon MLU devices.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": run.HELP_FLAGS},
)
_command = partial(app.command, cls=Command)

_OWN_OPTIONS = {"allow_extra_args": True, "ignore_unknown_options": True, "help_option_names": []}


def _show_version(asked: bool) -> None:
    if asked:
        from importlib import metadata

        print(f"mlupool {metadata.version('mlupool')}")
        raise typer.Exit


@app.callback()
def _main(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version and exit.", callback=_show_version)
    ] = False,
) -> None:
    pass


@_command("demo")
def _demo() -> None:
    """Runs and times NMS and RoiAlign through both Python APIs."""
    from mlupool.cli import demo

    demo.main()


@_command("run", context_settings=_OWN_OPTIONS)
def _run(context: typer.Context) -> None:
    """Runs one operator on arrays in files."""
    run.main(context.args)


@_command("serve", context_settings=_OWN_OPTIONS)
def _serve(context: typer.Context) -> None:
    """Serves a pool of devices."""
    if sys.platform != "linux":
        raise CommandError("the server needs Linux")
    os.execv(SERVER_COMMAND[0], [*SERVER_COMMAND, *context.args])


@_command("sdk")
def _sdk(folder: Annotated[Path, typer.Argument(metavar="DIR", help="Serves as NEUWARE_HOME.")]) -> None:
    """Writes the headers and libraries for C and C++ programs."""
    from mlupool.sdk.install import install

    install(folder)


_command("protos")(documents.protos)
_command("manual")(documents.manual)
_command("load")(load.command)
_command("replay")(replay.command)
_command("status")(status.command)
_command("evict")(admin.evict)
_command("drain")(admin.drain)
_command("inject")(admin.inject)


@_command("token")
def _token() -> None:
    """Makes a tenant's token, and the hash of it for the server's configuration."""
    token = tokens.create()
    print(f'MLUPOOL_TOKEN={token}\ntokens = ["{tokens.digest(token)}"]')
