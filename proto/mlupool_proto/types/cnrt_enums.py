"""The enums of cnrt.h, with its names and numbers."""

from enum import IntEnum


class cnrtRet_t(IntEnum):
    """How a call ended."""

    cnrtSuccess = 0
    cnrtErrorNotReady = 1
    cnrtErrorInit = 100002
    cnrtErrorNoDevice = 100004
    cnrtErrorDeviceInvalid = 100005
    cnrtErrorArgsInvalid = 100006
    cnrtErrorSys = 100007
    cnrtErrorSysNoMem = 100010
    cnrtErrorInvalidResourceHandle = 100014
    cnrtErrorIllegalState = 100015
    cnrtErrorNotSupport = 100050
    cnrtErrorOpsNotPermitted = 100051
    cnrtErrorQueue = 100060
    cnrtErrorNoMem = 100100
    cnrtErrorAssert = 100128
    cnrtErrorKernelTrap = 100132
    cnrtErrorKernelUserTrap = 100133
    cnrtErrorNotFound = 100301
    cnrtErrorInvalidKernel = 100302
    cnrtErrorUnsupportedKernelVersion = 100303
    cnrtErrorNoKernel = 101312
    cnrtErrorNoModule = 101315
    cnrtErrorSetOnActiveProcess = 632002
    cnrtErrorDevice = 632006
    cnrtErrorNoAttribute = 632009
    cnrtErrorMemcpyDirectionInvalid = 632013
    cnrtErrorBusy = 632014
    cnrtErrorCndrvFuncCall = 632015
    cnrtErrorCndevFuncCall = 632017
    cnrtErrorNoCnrtContext = 632019
    cnrtErrorCndrvFuncNotFound = 632020
    cnrtErrorInvalidSymbol = 632100
    cnrtErrorUnknown = 999991


class cnrtMemTransDir_t(IntEnum):
    """The direction of a copy."""

    cnrtMemcpyHostToDev = 0
    cnrtMemcpyDevToDev = 1
    cnrtMemcpyDevToHost = 2
    cnrtMemcpyHostToHost = 3
    cnrtMemcpyPeerToPeer = 4
    cnrtMemcpyNoDirection = 5


class cnrtDeviceFlags_t(IntEnum):
    """How a host thread waits for the device. Here it always blocks."""

    cnrtDeviceScheduleSpin = 0
    cnrtDeviceScheduleBlock = 1
    cnrtDeviceScheduleYield = 2
    cnrtDeviceScheduleAuto = 3


class cnrtNotifierFlags_t(IntEnum):
    """What a notifier records."""

    CNRT_NOTIFIER_DEFAULT = 0
    CNRT_NOTIFIER_DISABLE_TIMING_SW = 2
    CNRT_NOTIFIER_DISABLE_TIMING_ALL = 4
    CNRT_NOTIFIER_INTERPROCESS = 8


class cnrtMemType_t(IntEnum):
    """Where a pointer points."""

    cnrtMemTypeUnregistered = 0
    cnrtMemTypeHost = 1
    cnrtMemTypeDevice = 2


class cnrtComputeMode_t(IntEnum):
    """Whether processes can share a device."""

    cnrtComputeModeDefault = 0
    cnrtComputeModeExclusiveProcess = 1


class cnrtFunctionType_t(IntEnum):
    """How many cores a kernel takes."""

    cnrtFuncTypeBlock = 1
    cnrtFuncTypeUnion1 = 4
    cnrtFuncTypeUnion2 = 8
    cnrtFuncTypeUnion4 = 16
    cnrtFuncTypeUnion8 = 32
    cnrtFuncTypeUnion16 = 64


class cnrtDataType_V2_t(IntEnum):
    """The types that cnrtCastDataType_V2 converts."""

    cnrtUnknown = 0
    cnrtDouble = 1
    cnrtFloat = 2
    cnrtHalf = 3
    cnrtBfloat = 4
    cnrtUlonglong = 0x11
    cnrtUint = 0x12
    cnrtUshort = 0x13
    cnrtUchar = 0x14
    cnrtLonglong = 0x21
    cnrtInt = 0x22
    cnrtShort = 0x23
    cnrtChar = 0x24
    cnrtBoolean = 0x31


class cnrtRoundingMode_t(IntEnum):
    """To nearest even, towards zero, down, up, away from zero, and to nearest with halves away from zero."""

    cnrtRounding_rn = 0
    cnrtRounding_rz = 1
    cnrtRounding_rd = 2
    cnrtRounding_ru = 3
    cnrtRounding_ro = 4
    cnrtRounding_rm = 5


class cnrtDeviceAttr_t(IntEnum):
    """The facts that cnrtDeviceGetAttribute gives."""

    cnrtAttrComputeCapabilityMajor = 0x1
    cnrtAttrComputeCapabilityMinor = 0x2
    cnrtAttrSparseComputingSupported = 0x3
    cnrtAttrFP16ComputingSupported = 0x4
    cnrtAttrINT4ComputingSupported = 0x5
    cnrtAttrINT8ComputingSupported = 0x6
    cnrtAttrBF16ComputingSupported = 0x7
    cnrtAttrTF32ComputingSupported = 0x8
    cnrtAttrComputeMode = 0x9
    cnrtAttrQueueSize = 0x101
    cnrtAttrNotifierSize = 0x102
    cnrtAttrSupportQueuePriorities = 0x103
    cnrtAttrTinyCoreSupported = 0x104
    cnrtAttrCodecJPEGSupported = 0x105
    cnrtAttrCodecH264Supported = 0x106
    cnrtAttrCodecH265Supported = 0x107
    cnrtAttrAIIspCoreSupported = 0x108
    cnrtAttrMultiCtxNotifierWaitSupported = 0x109
    cnrtAttrIPCNotifierSupported = 0x10A
    cnrtAttrMaxDimX = 0x201
    cnrtAttrMaxDimY = 0x202
    cnrtAttrMaxDimZ = 0x203
    cnrtAttrMaxClusterCountPerUnionTask = 0x204
    cnrtAttrClusterCount = 0x205
    cnrtAttrMcorePerCluster = 0x206
    cnrtAttrMaxQuadrantCount = 0x207
    cnrtAttrMaxUnionTypePerQuadrant = 0x208
    cnrtAttrMaxClusterPerUnionLimitTask = 0x209
    cnrtAttrISAVersion = 0x20A
    cnrtAttrIsMultipleTensorProcessor = 0x20B
    cnrtAttrMaxL2CacheSize = 0x301
    cnrtAttrNramSizePerMcore = 0x302
    cnrtAttrWramSizePerMcore = 0x303
    cnrtAttrTotalConstMemorySize = 0x304
    cnrtAttrLmemSizePerMcore = 0x305
    cnrtAttrSramSizePerMcore = 0x306
    cnrtAttrGlobalMemoryNodeCount = 0x307
    cnrtAttrMaxPersistingL2CacheSize = 0x309
    cnrtAttrAvailableGlobalMemorySize = 0x312
    cnrtAttrEccEnable = 0x401
    cnrtAttrIpuClockRate = 0x402
    cnrtAttrMemClockRate = 0x403
    cnrtAttrGmemBusWidth = 0x404
    cnrtAttrTotalMemSize = 0x405
    cnrtAttrPciBusID = 0x406
    cnrtAttrPciDeviceID = 0x407
    cnrtAttrPciDomainID = 0x408
    cnrtAttrMDRMemorySize = 0x409
