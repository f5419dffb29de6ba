import csv
import json
import os
import re
import subprocess
import tempfile
from html import escape
from pathlib import Path

import pytest

from tests.support.outside import program

HOSTILE = '=1+1,"</script><img src=x onerror=document.write(6*7)>[bold]'
CHROMIUM = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--enable-logging=stderr",
    "--dump-dom",
]


def opened(page):
    """The page's body once its scripts have run, less those scripts."""
    flags = [*CHROMIUM, f"--user-data-dir={page.parent / 'profile'}", *["--no-sandbox"] * (os.geteuid() == 0)]
    done = subprocess.run(
        [program("chromium"), *flags, page.as_uri()], capture_output=True, text=True, check=True
    )
    # The page's policy forbids every request, so one that it tried would be logged here, like any exception.
    assert [line for line in done.stderr.splitlines() if ":CONSOLE" in line] == []
    return done.stdout[done.stdout.index("<body>") : done.stdout.index("</main>")]


def test_two_runs_in_a_browser_a_spreadsheet_and_a_terminal(load, server, tmp_path):
    Path("mix.toml").write_text(f"[[request]]\nname = '{HOSTILE}'\nsteps = [{{ operator = 'abs' }}]")
    old = load("mix.toml --rate 50,100 --check 0", server).report
    new = json.loads(json.dumps(old))
    new["stages"][-1]["throughput"] = 2 * old["stages"][-1]["throughput"]
    new["stages"][0]["failures"] = [{"kind": "INTERNAL", "count": 1, "example": f"\x1b[2J{HOSTILE}"}]
    Path("old.json").write_text(json.dumps(old), "utf-8-sig")
    Path("new.json").write_text(json.dumps(new))

    ran = load("--show new.json --compare old.json --html r.html --csv r.csv")
    assert ran.report == new
    assert HOSTILE in ran.output and "\x1b" not in ran.output
    assert re.search(r"throughput /s .* \+100%", ran.output)
    assert list(csv.reader(Path("r.csv").read_text().splitlines()))[2][2] == f"'{HOSTILE}"

    page = opened(tmp_path / "r.html")
    cards = {re.search("<h2>(.*?)</h2>", card)[1]: card for card in page.split("<section")[1:]}
    drawn = {title: len(re.findall('class="trace (?:scatter|bars)', card)) for title, card in cards.items()}
    assert drawn == {
        "Latency against throughput": 4,
        "Percentiles": 2,
        "Latency over time": 4,
        "Throughput and errors over time": 6,
        "Where the time went": 4,
        "Utilization": 2,
        **dict.fromkeys(["Compared with the baseline", "Stages", "Requests at 100/s", "Errors"], 0),
    }
    assert "+100%" in cards["Compared with the baseline"]
    assert page.count(escape(HOSTILE, quote=False)) == 2 and "<img" not in page


def test_a_full_disk_loses_no_figures(load, server, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    ran = load("abs --check 0 --json /dev/full --csv r.csv", server)
    assert ran.status == 1 and "/dev/full cannot be written: No space left on device" in ran.output
    again = load(re.search(r"`mlupool load (.*)`", ran.output)[1] + " --csv again.csv")
    assert again.stage["requests"] == 30 and Path("again.csv").read_text() == Path("r.csv").read_text()


def test_a_report_goes_where_a_link_points(load, server):
    Path("latest.csv").symlink_to("today.csv")
    load("abs --check 0 --csv latest.csv", server)
    assert Path("latest.csv").is_symlink() and Path("today.csv").read_text().startswith("stage,")


@pytest.mark.parametrize("text", ["", "{}", '{"format": 2}', "[" * 100_000, "\xff"], ids=len)
def test_another_file_is_no_baseline(load, text):
    Path("old.json").write_bytes(text.encode("latin-1"))
    ran = load("--compare old.json")
    assert ran.status == 1 and "old.json is not a report that --json wrote" in ran.output
