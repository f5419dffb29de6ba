"""Finds and runs the examples in the manual.

A `python` block is a program, and a `text` block right after it is its output. A `console` block has commands
after `$ `, which may have a here-document up to `END`, and their output, where `0x...` stands for any address.
A `python` block that starts with a path in a comment is a file of the project.
"""

import os
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

from tests.support.outside import ROOT, program
from tests.support.servers import Server

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
_ADDRESS, _METRICS = "127.0.0.1:50051", "127.0.0.1:9464"
_COMMAND = re.compile(r"^\$ (.*<<END.*\n(?:.*\n)*?END|.*)\n((?:(?!\$ ).*\n)*)", re.M)
_OUTSIDE = re.compile(r"(?:^|\| )(cc|cmake|curl|grpcurl|jq|openssl) ")


def blocks(page, language):
    """Each block's text, and that of the `text` block which follows it."""
    pattern = rf"^```{language}\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?"
    return re.findall(pattern, page.read_text(), re.M | re.S)


def broken_links(page):
    """Those to a file that is not there, or to a heading that their page lacks."""

    def leads_somewhere(file, anchor):
        target = page.parent / file if file else page
        if not (anchor and target.exists()):
            return target.exists()
        headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
        return anchor in (re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings)

    links = re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text())
    return [link for link in links if not leads_somewhere(*link)]


def file_named(source):
    return (found := re.match(r"# (\S+\.py)\n", source)) and found[1]


def needs_torch(source):
    """tests/client/torch runs such an example."""
    return "mlupool.torch" in source


def run(command, folder, **options):
    done = subprocess.run(command, cwd=folder, text=True, capture_output=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def run_program(source, folder, server):
    return run([sys.executable, "-c", source.replace(_ADDRESS, server.address)], folder)


def run_console(text, folder, programs=None):
    """A server that the example starts gets free ports, which then stand in for those on the page."""
    path = [str(programs or Path(sys.executable).parent), os.environ["PATH"]]
    address = metrics = "127.0.0.1:0"
    exports = []
    with ExitStack() as stack:
        for written, expected in _COMMAND.findall(text):
            command = written.replace(_ADDRESS, address).replace(_METRICS, metrics)
            if command.startswith("mlupool serve"):
                server = stack.enter_context(Server("--no-warm-up", *shlex.split(command)[2:-1], cwd=folder))
                address, metrics = server.address, urlsplit(server.http or "").netloc
            elif command.startswith("export "):
                exports.append(command)
            else:
                path[1:1] = (str(Path(program(name)).parent) for name in _OUTSIDE.findall(command))
                env = {**os.environ, "PATH": os.pathsep.join(path)}
                printed = run("\n".join([*exports, command]), folder, shell=True, env=env)
                assert re.sub(r"0x[0-9a-f]{12,}", "0x...", printed) == expected, f"{written}\n{printed}"
