"""What the key of a compiled kernel covers."""

import ast
from importlib.util import find_spec
from pathlib import Path

import pytest

from mlupool_devices.compiling import sources
from mlupool_devices.kernels import binding


@pytest.mark.parametrize("name", sources.NUMBA_VARIABLES)
def test_each_of_numba_s_settings_has_its_own_kernels(monkeypatch, name):
    usual = sources.toolchain_digest()
    monkeypatch.setenv(name, "1")
    assert sources.toolchain_digest() != usual


def imported_by(module):
    """A module's imports as `ast` finds them, to compare with the regular expression's."""
    for node in ast.walk(ast.parse(Path(find_spec(module).origin).read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name.startswith("mlupool"))
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            if node.module.startswith("mlupool"):
                yield node.module
                if find_spec(node.module).submodule_search_locations:
                    yield from filter(find_spec, (f"{node.module}.{alias.name}" for alias in node.names))


def test_no_import_escapes_the_key():
    for module in {one for kernels in binding.every_module() for one in sources.dependencies(kernels)}:
        assert set(imported_by(module)) <= set(sources.dependencies(module))


def test_an_operator_s_key_leaves_out_other_operators():
    found = sources.dependencies("mlupool_devices.kernels.mluop.boxes.nms")
    assert {"mlupool_proto.libraries.mluop.boxes.nms", "mlupool_proto.types.dtypes"} <= set(found)
    assert not [name for name in found if "regions" in name.split(".")[2:] or "megdnn" in name]
