import dataclasses
from uuid import UUID

import numpy as np
import pytest

from mlupool import cnrt, mluop
from tests.support.c_style import (
    describe,
    download,
    fails,
    held,
    in_thread,
    ok,
    placed,
    queue_on,
    upload,
    upload_to,
)
from tests.support.servers import Server, disconnect_runtime

pytestmark = pytest.mark.usefixtures("runtime")

MIB = 1 << 20
INVALID = cnrt.cnrtErrorDeviceInvalid


@pytest.fixture
def restart(runtime):
    """Sets environment variables, as if the program had started with them."""
    with pytest.MonkeyPatch.context() as patch:

        def with_variables(**variables):
            for name, value in variables.items():
                patch.setenv(name, value)
            disconnect_runtime()

        yield with_variables
    disconnect_runtime()


def uuids():
    return [ok(cnrt.cnrtGetDeviceProperties(device)).uuid for device in range(cnrt.cnrtGetDeviceCount()[1])]


def device_of(pointer):
    return ok(cnrt.cnrtPointerGetAttributes(pointer)).device


def test_versions():
    assert cnrt.cnrtGetLibVersion() == cnrt.cnrtDriverGetVersion() == (cnrt.cnrtSuccess, 6, 14, 1)


def test_the_current_device_is_per_thread_and_starts_at_0():
    assert ok(cnrt.cnrtGetDeviceCount()) == 2
    ok(cnrt.cnrtSetDevice(1))
    assert in_thread(lambda: (ok(cnrt.cnrtGetDevice()), device_of(ok(cnrt.cnrtMalloc(4))))) == (0, 0)
    assert (ok(cnrt.cnrtGetDevice()), device_of(ok(cnrt.cnrtMalloc(4)))) == (1, 1)


@pytest.mark.parametrize("ordinal", [-1, 2])
def test_a_bad_ordinal_changes_nothing(ordinal):
    ok(cnrt.cnrtSetDevice(1))
    fails(cnrt.cnrtSetDevice(ordinal), INVALID, f"ordinal is {ordinal}")
    fails(cnrt.cnrtGetDeviceProperties(ordinal), INVALID, f"device is {ordinal}")
    fails(cnrt.cnrtDeviceGetAttribute(cnrt.cnrtAttrClusterCount, ordinal), INVALID)
    fails(cnrt.cnrtDeviceGetPCIBusId(20, ordinal), INVALID)
    fails(cnrt.cnrtGetPeerAccessibility(0, ordinal), INVALID, "peerOrdinal")
    assert ok(cnrt.cnrtGetDevice()) == 1


def test_different_devices_are_peers():
    assert [ok(cnrt.cnrtGetPeerAccessibility(*pair)) for pair in [(0, 1), (1, 0), (0, 0)]] == [1, 1, 0]


def test_the_flag_is_set_before_the_device_is_used(restart):
    restart()
    assert ok(cnrt.cnrtGetDeviceFlag()) == cnrt.cnrtDeviceScheduleSpin
    fails(cnrt.cnrtSetDeviceFlag(4), cnrt.cnrtErrorArgsInvalid, "flags is 4")
    ok(cnrt.cnrtSetDeviceFlag(cnrt.cnrtDeviceScheduleYield))
    ok(cnrt.cnrtMalloc(4))
    fails(cnrt.cnrtSetDeviceFlag(cnrt.cnrtDeviceScheduleBlock), cnrt.cnrtErrorSetOnActiveProcess)
    assert ok(cnrt.cnrtGetDeviceFlag()) == cnrt.cnrtDeviceScheduleYield
    ok(cnrt.cnrtDeviceReset())
    ok(cnrt.cnrtSetDeviceFlag(cnrt.cnrtDeviceScheduleBlock))


def test_properties_have_the_fields_of_the_struct():
    names = """name totalMem maxDim ipuClockRate memClockRate totalConstMem major minor ECCEnabled pciBusID
        pciDeviceID pciDomainID maxL2CacheSize persistingL2CacheMaxSize queuePrioritiesSupported
        sparseComputingSupported FP16ComputingSupported INT4ComputingSupported INT8ComputingSupported
        BF16ComputingSupported TF32ComputingSupported maxQueueSize maxNotifierSize tinyCoreSupported
        codecJPEGSupported codecH264Supported codecH265Supported maxClusterCountPerUnionTask clusterCount
        McorePerCluster maxQuadrantCount maxUnionTypePerQuadrant maxClusterPerUnionLimitTask ISAVersion
        isMultipleTensorProcessor NramSizePerMcore WramSizePerMcore LmemSizePerMcore SramSizePerMcore
        globalMemoryNodeCount cacheSize GmemBusWidth computeMode MDRMemorySize availableGlobalMemorySize
        uuid totalGlobalMemSize"""
    assert list(dataclasses.asdict(ok(cnrt.cnrtGetDeviceProperties_V3(0)))) == names.split()


def check_model(name, mib, major, clusters, isa, nram_kib, bfloat16):
    found = ok(cnrt.cnrtGetDeviceProperties(0))
    assert (found.name, found.totalGlobalMemSize, ok(cnrt.cnrtMemGetInfo())[1]) == (
        name,
        mib * MIB,
        mib * MIB,
    )
    for attribute, field, value in [
        (cnrt.cnrtAttrTotalMemSize, found.totalMem, mib),
        (cnrt.cnrtAttrComputeCapabilityMajor, found.major, major),
        (cnrt.cnrtAttrClusterCount, found.clusterCount, clusters),
        (cnrt.cnrtAttrMcorePerCluster, found.McorePerCluster, 4),
        (cnrt.cnrtAttrISAVersion, found.ISAVersion, isa),
        (cnrt.cnrtAttrNramSizePerMcore, found.NramSizePerMcore, nram_kib * 1024),
        (cnrt.cnrtAttrBF16ComputingSupported, found.BF16ComputingSupported, bfloat16),
        (cnrt.cnrtAttrMaxDimZ, found.maxDim[2], 65535),
    ]:
        assert ok(cnrt.cnrtDeviceGetAttribute(attribute, 0)) == field == value


def gated_statuses():
    """Of calls that only some architectures take. Sizes of allocations play no part in a status."""
    handle, pointer = ok(mluop.mluOpCreate()), ok(cnrt.cnrtMalloc(8))
    bfloats, huge, boxes = (
        describe([4], mluop.MLUOP_DTYPE_BFLOAT16),
        describe([2**31]),
        describe([10**7 + 1, 5]),
    )
    return [
        mluop.mluOpAbs(handle, bfloats, pointer, bfloats, pointer),
        mluop.mluOpSqrt(handle, mluop.MLUOP_COMPUTATION_FAST, bfloats, pointer, bfloats, pointer),
        mluop.mluOpAbs(handle, huge, pointer, huge, pointer),
        mluop.mluOpBoxIouRotated(
            handle, 0, True, boxes, pointer, boxes, pointer, describe([10**7 + 1]), pointer
        ),
    ]


def test_an_mlu590_is_the_default():
    check_model("MLU590", 81920, 5, 12, 592, 512, 1)
    assert gated_statuses() == [mluop.MLUOP_STATUS_SUCCESS] * 4


def test_an_mlu370_has_its_own_figures_and_gates(carrier):
    with Server("--model", "MLU370-X4") as server, server.as_default(carrier):
        check_model("MLU370-X4", 23308, 3, 8, 372, 768, 0)
        assert gated_statuses() == [mluop.MLUOP_STATUS_BAD_PARAM] * 2 + [mluop.MLUOP_STATUS_NOT_SUPPORTED] * 2


def test_every_attribute_is_a_c_int():
    assert all(0 <= ok(cnrt.cnrtDeviceGetAttribute(attr, 1)) < 2**31 for attr in cnrt.cnrtDeviceAttr_t)
    assert ok(cnrt.cnrtDeviceGetAttribute(cnrt.cnrtAttrMultiCtxNotifierWaitSupported, 1)) == 1
    fails(cnrt.cnrtDeviceGetAttribute(0x308, 0), cnrt.cnrtErrorNoAttribute, "attr is 776")


def test_each_device_has_its_own_bus_id_and_uuid():
    assert [ok(cnrt.cnrtDeviceGetPCIBusId(13, device)) for device in (0, 1)] == [
        "0000:00:00.0",
        "0000:01:00.0",
    ]
    assert ok(cnrt.cnrtDeviceGetPCIBusId(5, 0)) == "0000"
    fails(cnrt.cnrtDeviceGetPCIBusId(0, 0), cnrt.cnrtErrorArgsInvalid, "len is 0")
    assert [len(uuid) for uuid in set(uuids())] == [16, 16]


@pytest.mark.parametrize(
    ("listed", "seen"),
    [
        ("1", [1]),
        ("1,0", [1, 0]),
        (" 0 , 1 ", [0, 1]),
        ("", []),
        ("1,x,0", [1]),
        ("0,2,1", [0]),
        ("-1,0", []),
        ("0,1,0", []),
        ("{1},{0}", [1, 0]),
        ("MLU-{1}", [1]),
    ],
)
def test_visible_devices_are_renumbered_in_list_order(restart, listed, seen):
    every = uuids()
    restart(MLU_VISIBLE_DEVICES=listed.format(*(UUID(bytes=uuid) for uuid in every)))
    assert uuids() == [every[ordinal] for ordinal in seen]


def test_cn_visible_devices_wins(restart):
    every = uuids()
    restart(MLU_VISIBLE_DEVICES="0", CN_VISIBLE_DEVICES="1")
    assert uuids() == every[1:]
    assert download(upload(np.float32([5])), 1) == 5
    fails(cnrt.cnrtSetDevice(1), INVALID)


def test_with_every_device_hidden_there_is_no_device(restart):
    restart(MLU_VISIBLE_DEVICES="")
    for reply in (
        cnrt.cnrtGetDeviceCount(),
        cnrt.cnrtSetDevice(0),
        cnrt.cnrtMalloc(4),
        cnrt.cnrtQueueCreate(),
    ):
        fails(reply, cnrt.cnrtErrorNoDevice, "MLU_VISIBLE_DEVICES")
    fails(mluop.mluOpCreate(), mluop.MLUOP_STATUS_NOT_INITIALIZED, "MLU_VISIBLE_DEVICES")


def test_every_thread_starts_on_the_default_device(restart):
    restart(CNRT_DEFAULT_DEVICE="1")
    assert ok(cnrt.cnrtGetDevice()) == device_of(in_thread(lambda: ok(cnrt.cnrtMalloc(4)))) == 1


@pytest.mark.parametrize("default", ["2", "-1", "first"])
def test_a_bad_default_device_is_named_until_another_is_chosen(restart, default):
    restart(CNRT_DEFAULT_DEVICE=default)
    fails(cnrt.cnrtMalloc(4), INVALID, "CNRT_DEFAULT_DEVICE")
    ok(cnrt.cnrtSetDevice(0))
    ok(cnrt.cnrtMalloc(4))


def test_syncing_a_device_waits_for_all_of_its_queues_and_no_other_devices():
    queues, elsewhere, ran = [ok(cnrt.cnrtQueueCreate()), None, cnrt.cnrtQueuePerThread], queue_on(1), []
    with held(elsewhere):
        for index, queue in enumerate(queues * 20):
            ok(cnrt.cnrtInvokeHostFunc(queue, ran.append, index))
        ok(cnrt.cnrtSyncDevice())
        assert sorted(ran) == list(range(60))


def test_a_reset_drops_all_that_is_on_one_device():
    queue, pointer, kept, ran = queue_on(0), upload(np.float32([1])), upload_to(1, np.float32([2])), []
    with held(queue):
        ok(cnrt.cnrtInvokeHostFunc(queue, ran.append, "dropped"))
        notifier = placed(queue)
        ok(cnrt.cnrtDeviceReset())
    fails(cnrt.cnrtFree(pointer), cnrt.cnrtErrorCndrvFuncCall)
    fails(cnrt.cnrtQueueSync(queue), cnrt.cnrtErrorInvalidResourceHandle, "reset")
    fails(cnrt.cnrtWaitNotifier(notifier), cnrt.cnrtErrorInvalidResourceHandle, "reset")
    assert upload(np.float32([3])) != pointer
    assert download(kept, 1) == 2
    assert not ran


def test_the_memory_that_a_reset_drops_can_be_allocated_at_once():
    for _ in range(10):
        queue = ok(cnrt.cnrtQueueCreate())
        ok(cnrt.cnrtMalloc(60 << 30))
        with held(queue):
            ok(cnrt.cnrtDeviceReset())


def test_a_dead_server_is_an_error_until_a_reset_finds_a_live_one(carrier):
    with Server() as server, server.as_default(carrier):
        queue, pointer = ok(cnrt.cnrtQueueCreate()), upload(np.float32([1]))
        server.process.kill()
        server.process.wait()
        fails(cnrt.cnrtQueueSync(queue), cnrt.cnrtErrorNoDevice)
        fails(cnrt.cnrtMemset(pointer, 0, 4), cnrt.cnrtErrorNoDevice)
        fails(mluop.mluOpCreate(), mluop.MLUOP_STATUS_NOT_INITIALIZED)
        with Server(listen=server.address):
            fails(cnrt.cnrtMalloc(4), cnrt.cnrtErrorNoDevice)
            ok(cnrt.cnrtDeviceReset())
            assert download(upload(np.float32([5])), 1) == 5
            fails(cnrt.cnrtQueueSync(queue), cnrt.cnrtErrorInvalidResourceHandle)
