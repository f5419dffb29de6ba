import subprocess
import sys

SOURCE = """
import sys
from mlupool_proto.libraries import catalog
from mlupool_proto.types import dtypes
from mlupool_proto.declare.arrays import array_form
from mlupool_proto.types.models import MLU590
from mlupool_proto.protocol.plans import Plan

Plan(array_form(catalog.find("abs")).deduce({"x": (dtypes.BFLOAT16, (4,))}, {}, MLU590))
print("ml_dtypes" in sys.modules)
"""


def test_a_bfloat16_call_does_not_make_a_device_wait_for_an_import():
    assert subprocess.check_output([sys.executable, "-c", SOURCE], text=True) == "False\n"
