import re
import subprocess
import sys

from tests.docs.examples import blocks
from tests.support.outside import ROOT

PAGE = ROOT / "docs/load.md"


def test_the_manual_shows_the_example_files():
    files = (ROOT / "examples/load" / name for name in ("frames.toml", "regions.toml"))
    assert blocks(PAGE, "toml") == [(file.read_text(), "") for file in files]


def test_the_manuals_commands_run(tmp_path, server):
    """Briefly, and with room for a busy machine. The second block starts a pool of its own."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    brief = f'mlupool() {{ {sys.executable} -m mlupool "$@" --duration 0.2 --warm-up 0 --p99 9000; }}'
    first, second, third = (
        re.sub(r" --(duration|warm-up|p99) \S+", "", text) for text, _ in blocks(PAGE, "sh")
    )
    script = (
        f"{brief}\nexport MLUPOOL_ADDRESS={server.address}\n{first}{third}\nunset MLUPOOL_ADDRESS\n{second}"
    )
    done = subprocess.run(["bash", "-ec", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr + done.stdout
    assert done.stdout.count("Passed") == 4 and "5 x MLU370-X4" in done.stdout
    assert "Compared with the baseline" in (tmp_path / "both.html").read_text()
