"""Every function of `cnrt.h` and `mlu_op.h` that belongs to no operator, with arguments chosen by their names."""

import ctypes
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from benchmarks.sweep.c_style import Call, Caller, Python
from mlupool import cnrt, mluop
from mlupool.sdk.prototypes import signatures
from mlupool.sdk.signatures import Signature
from mlupool_proto.libraries import catalog
from tests.support.c_style import ok

_SIDE = 32
_BYTES = 4 * _SIDE**2
_RESET = "cnrtDeviceReset"
_HOST_FUNCTION = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: None)

_NUMBERS = {
    "ordinal peerOrdinal device srcDev dstDev flags flag error value priority status mode": 0,
    "round_mode atomics_mode pointer_mode position offset seqLengthArraySize": 0,
    "scale setDimNb desc_num rank": 1,
    "dimNb": 2,
    "len": 16,
    "width height count": _SIDE,
    "spitch dpitch": 4 * _SIDE,
    "bytes": _BYTES,
    "size_in_bytes": 4,
    "dimSize group_dimSize": (_SIDE, _SIDE),
    "dimStride": (_SIDE, 1),
    "setDimSize": (1,),
    "tensorIndex": (0,),
    "group_dimNb": (2,),
    "n": (_SIDE,),
    "userData param seqLengthArray paddingFill": None,
    "layout": mluop.MLUOP_LAYOUT_ARRAY,
    "group_layout": (mluop.MLUOP_LAYOUT_ARRAY,),
    "dtype data_type onchip_dtype": mluop.MLUOP_DTYPE_FLOAT,
    "group_dtype": (mluop.MLUOP_DTYPE_FLOAT,),
    "dir direction": cnrt.cnrtMemcpyHostToDev,
    "srcDataType dstDataType": cnrt.cnrtFloat,
    "roundingMode": cnrt.cnrtRounding_rn,
}


def _belongs_to_no_operator() -> list[Signature]:
    """Without cnrtSetDeviceFlag, which a device in use refuses."""
    others = {"cnrtSetDeviceFlag"} | {descriptor.setter for descriptor in catalog.descriptors().values()}
    for operator in catalog.operators().values():
        others |= {operator.c_name, *(one.c_name for one in (*operator.spellings, *operator.queries))}
        others |= {query.old_name for query in operator.queries}
    return sorted(
        (one for one in signatures().values() if one.name not in others), key=lambda one: one.name == _RESET
    )


class RuntimeCalls(Caller):
    """The last call resets the device."""

    def __init__(self, api: Any) -> None:
        super().__init__(api)
        host, other = np.zeros((2, _BYTES), np.uint8)
        self._named = {name: value for names, value in _NUMBERS.items() for name in names.split()} | {
            "queue": self.queue,
            "handle": self.handle,
            "src": host,
            "buf": host,
            **{name: self.allocate(_BYTES) for name in ("dst", "ptr", "data", "reservespace")},
            "fn": (lambda _: None)
            if isinstance(api, Python)
            else ctypes.cast(_HOST_FUNCTION, ctypes.c_void_p).value,
        }
        self._special = {
            "cnrtDeviceGetAttribute": {"attr": cnrt.cnrtAttrClusterCount},
            "cnrtCastDataType_V2": {"dst": other},
            "mluOpSetAdamWDescAttr": {"attr": mluop.MLUOP_ADAMW_WEIGHT_DECAY},
            "mluOpSetSeqDataDescriptor_v2": {"layout": mluop.MLUOP_SEQDATA_NC},
        }

    def __iter__(self) -> Iterator[tuple[str, Callable[[], Call]]]:
        """Each function's name, and what makes one call of it ready on objects of its own."""
        for signature in _belongs_to_no_operator():
            yield signature.name, partial(self._ready, signature)

    def _ready(self, signature: Signature) -> Call:
        values = self._values(signature)
        ok(self.sync() if signature.name != _RESET else 0)
        call: Call = self.api.ready(signature.name, *values)
        return call

    def _values(self, signature: Signature, **given: Any) -> list[Any]:
        name, api = signature.name, self.api
        named = self._named | self._special.get(name, {}) | given
        if name in ("cnrtQueueDestroy", "mluOpDestroy"):
            named |= {"queue": ok(api.cnrtQueueCreate()), "handle": ok(api.mluOpCreate())}
        elif name in ("cnrtFree", "cnrtFreeHost"):
            named["ptr"] = ok((api.cnrtMalloc if name == "cnrtFree" else api.cnrtHostMalloc)(_BYTES))
        elif "Peer" in name:
            named["src"] = named["data"]
        taken = [one for one in signature.parameters if not one.is_out]
        return [named[one.name] if one.name in named else self._object(one.name, one.type) for one in taken]

    def _call(self, name: str, **given: Any) -> Any:
        return ok(getattr(self.api, name)(*self._values(signatures()[name], **given)))

    def _object(self, name: str, c_type: str) -> Any:
        if c_type == "cnrtNotifier_t":
            notifier = self._call("cnrtNotifierCreate")
            self._call("cnrtPlaceNotifier", notifier=notifier)
            return notifier
        kind = c_type.removeprefix("mluOp").removesuffix("_t")
        made = self._call(f"mluOpCreate{kind}")
        if kind == "TensorDescriptor":
            shape = {"dtype": mluop.MLUOP_DTYPE_COMPLEX_FLOAT} if name.endswith("put_desc") else {}
            self._call("mluOpSetTensorDescriptor", desc=made, **shape)
            self._call("mluOpSetTensorDescriptorOnchipDataType", desc=made)
        elif kind == "TensorSetDescriptor":
            self._call("mluOpInitTensorSetMemberDescriptor", tensorSetDesc=made)
        return [made] if name == "group_desc" else made
