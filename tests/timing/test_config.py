import tomllib

import pytest

from mlupool_proto.types.models import MLU370_X4
from mlupool_server.configuration import config
from mlupool_server.configuration.errors import BadConfig
from tests.docs.examples import blocks
from tests.support.outside import ROOT


def test_a_model_takes_what_it_leaves_out_from_another():
    keys = {
        "models": {"x": {"like": "mlu370-x4", "memory": "1 GiB", "vector_flops": 5}},
        "devices": [{"model": "X"}],
    }
    (settings,) = config.load(None, keys).device_settings()
    assert vars(settings.model) == {**vars(MLU370_X4), "name": "X", "memory": 1 << 30, "vector_flops": 5}


def test_the_manual_s_model_is_valid():
    ((text, _),) = blocks(ROOT / "docs/timing.md", "toml")
    assert [one.model.name for one in config.load(None, tomllib.loads(text)).device_settings()] == [
        "NEXT"
    ] * 64


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"timing": "modeled"}, "timing: .*'modelled'"),
        ({"models": {"mlu590": {}}}, "models.MLU590: that model is built in"),
        ({"models": {"x": {"like": "y"}}}, "models.x.like: "),
        ({"models": {"x": {"memory_bandwidth": 0}}}, "models.x.memory_bandwidth: "),
        ({"models": {"x": {"memory": "1 TiB"}}}, "models.x.memory: "),
        ({"models": {"x": {"memory": "1 KiB"}}}, "models.x.memory: "),
        ({"inject": ["latency"]}, r"inject\[0\]: latency needs seconds"),
        ({"inject": ["device-loss device=1"]}, r"inject\[0\]: device is 1"),
    ],
)
def test_a_mistake_is_named(keys, reason):
    with pytest.raises(BadConfig, match=reason):
        config.load(None, keys)
