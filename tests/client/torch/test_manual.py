"""The manual's PyTorch examples give what it says."""

import pytest

from tests.docs.examples import PAGES, blocks, needs_torch, run_program

EXAMPLES = [block for page in PAGES for block in blocks(page, "python") if needs_torch(block[0])]
assert EXAMPLES


@pytest.mark.parametrize(("text", "output"), EXAMPLES, ids=range(len(EXAMPLES)))
def test_program(text, output, tmp_path, server, monkeypatch):
    monkeypatch.setenv("MLUPOOL_ADDRESS", server.address)
    assert run_program(text, tmp_path, server) == output
