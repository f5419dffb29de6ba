import pytest

from mlupool.torch.mmcv import extension
from tests.support.stock import stock


@pytest.fixture
def as_for_lite(installed, monkeypatch):
    """Also serves the functions that otherwise stay with compiled mmcv, so that the two can be compared."""
    with stock():
        monkeypatch.setattr(extension, "ADAPTERS", extension.ADAPTERS | extension.FOR_LITE)
