"""The manual's examples give what it says. Those that need a fresh clone are in tests/acceptance."""

import re

import pytest

from tests.docs.examples import PAGES, blocks, broken_links, file_named, needs_torch, run_console, run_program
from tests.support.outside import ROOT

pytestmark = pytest.mark.usefixtures("no_address")


def examples(language):
    found = [
        pytest.param(*block, id=f"{page.stem}-{number}")
        for page in PAGES
        if not any(file_named(source) for source, _ in blocks(page, "python"))
        for number, block in enumerate(blocks(page, language), 1)
        if not needs_torch(block[0])
    ]
    assert found
    return pytest.mark.parametrize(("text", "output"), found)


@examples("python")
def test_program(text, output, tmp_path, server):
    assert run_program(text, tmp_path, server) == output


@examples("console")
def test_commands(text, output, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    run_console(text, tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_files_and_headings(page):
    assert broken_links(page) == []


def test_every_page_is_in_the_readme_or_linked_from_one_that_is():
    readme, *pages = PAGES
    reachable = (
        "".join(page.read_text() for page in [readme, *pages] if page.name in readme.read_text())
        + readme.read_text()
    )
    assert [page.name for page in pages if f"{page.name})" not in reachable] == []


def test_every_path_on_the_architecture_page_exists():
    named = re.findall(r"`([\w/]+(?:/|\.py|\.c))`", (ROOT / "docs/architecture.md").read_text())
    folders = "client", "codegen", "device_pool", "proto", "server", "tests"
    paths = [path for folder in folders for path in [ROOT / folder, *(ROOT / folder).rglob("*")]]
    assert len(named) > 50
    assert [name for name in named if not any(path.match(name) for path in paths)] == []
