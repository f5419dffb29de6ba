"""Every function of the two libraries. Those of operators and their descriptors follow from the declarations."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

from mlupool.sdk.signatures import Parameter, Signature, parameter, parse
from mlupool_proto.declare import Descriptor, Input, Operator, Overwrites, prose, values
from mlupool_proto.declare.parameters import Field
from mlupool_proto.libraries import catalog
from mlupool_proto.types.enums import Status

_RUNTIME = """
GetDeviceCount(unsigned int *pCount);
SetDevice(int ordinal);
GetDevice(int *pOrdinal);
SyncDevice();
DeviceReset();
DeviceGetAttribute(int *pValue, cnrtDeviceAttr_t attr, int device);
GetDeviceProperties(cnrtDeviceProp_t *prop, int device);
GetDeviceProperties_V3(cnrtDeviceProp_t *prop, int device);
DeviceGetPCIBusId(char pciBusId[], int len, int device);
GetPeerAccessibility(unsigned int *canAccess, int ordinal, int peerOrdinal);
SetDeviceFlag(uint32_t flags);
GetDeviceFlag(uint32_t *pFlags);
GetLibVersion(int *major, int *minor, int *patch);
DriverGetVersion(int *major, int *minor, int *patch);

GetLastError();
PeekAtLastError();
const char * GetErrorName(cnrtRet_t error);
const char * GetErrorStr(cnrtRet_t error);

Malloc(void **pPtr, size_t bytes);
Free(void *ptr);
HostMalloc(host **pPtr, size_t bytes);
FreeHost(host *ptr);
MemGetInfo(size_t *free, size_t *total);
PointerGetAttributes(cnrtPointerAttributes_t *attr, const host *ptr);
Memcpy(host *dst, host *src, size_t bytes, cnrtMemTransDir_t dir);
MemcpyAsync(host *dst, host *src, size_t bytes, cnrtQueue_t queue, cnrtMemTransDir_t dir);
MemcpyAsync_V2(host *dst, host *src, size_t bytes, cnrtQueue_t queue, cnrtMemTransDir_t dir);
MemcpyAsync_V3(host *dst, host *src, size_t bytes, cnrtQueue_t queue, cnrtMemTransDir_t dir);
MemcpyPeer(void *dst, int dstDev, void *src, int srcDev, size_t bytes);
MemcpyPeerAsync(void *dst, int dstDev, void *src, int srcDev, size_t bytes, cnrtQueue_t queue);
Memcpy2D(host *dst, size_t dpitch, const host *src, size_t spitch, size_t width, size_t height,
    cnrtMemTransDir_t direction);
Memcpy2DAsync(host *dst, size_t dpitch, const host *src, size_t spitch, size_t width, size_t height,
    cnrtMemTransDir_t direction, cnrtQueue_t queue);
Memset(void *ptr, int value, size_t bytes);
MemsetAsync(void *ptr, int value, size_t bytes, cnrtQueue_t queue);
CastDataType_V2(const host *src, cnrtDataType_V2_t srcDataType, host *dst, cnrtDataType_V2_t dstDataType,
    int count, cnrtQuantizedParam_t param, cnrtRoundingMode_t roundingMode);

QueueCreate(cnrtQueue_t *pQueue);
QueueCreateWithPriority(cnrtQueue_t *pQueue, unsigned int flags, int priority);
QueueGetPriority(cnrtQueue_t queue, int *priority);
DeviceGetQueuePriorityRange(int *pMinPriority, int *pMaxPriority);
QueueSync(cnrtQueue_t queue);
QueueQuery(cnrtQueue_t queue);
QueueDestroy(cnrtQueue_t queue);
InvokeHostFunc(cnrtQueue_t queue, cnrtHostFn_t fn, void *userData);

NotifierCreate(cnrtNotifier_t *pNotifier);
NotifierCreateWithFlags(cnrtNotifier_t *pNotifier, unsigned int flags);
NotifierDestroy(cnrtNotifier_t notifier);
PlaceNotifier(cnrtNotifier_t notifier, cnrtQueue_t queue);
WaitNotifier(cnrtNotifier_t notifier);
QueryNotifier(cnrtNotifier_t notifier);
QueueWaitNotifier(cnrtNotifier_t notifier, cnrtQueue_t queue, unsigned int flag);
NotifierElapsedTime(cnrtNotifier_t start, cnrtNotifier_t end, float *ms);
NotifierDuration(cnrtNotifier_t start, cnrtNotifier_t end, float *us);
"""

_LIBRARY = """
const char * GetErrorString(Status status);
void GetLibVersion(int *major?, int *minor?, int *patch?);
GetSizeOfDataType(DataType data_type, size_t *size);
void SetGenCaseMode(int mode);

Create(Handle *handle);
Destroy(Handle handle);
UpdateContextInformation(Handle handle);
SetQueue(Handle handle, cnrtQueue_t queue);
GetQueue(Handle handle, cnrtQueue_t *queue);
SetQuantizeRoundMode(Handle handle, QuantizeRoundMode round_mode);
GetQuantizeRoundMode(Handle handle, QuantizeRoundMode *round_mode);
SetAtomicsMode(Handle handle, AtomicsMode atomics_mode);
GetAtomicsMode(Handle handle, AtomicsMode *atomics_mode);

CreateTensorDescriptor(TensorDescriptor *desc);
DestroyTensorDescriptor(TensorDescriptor desc);
ResetTensorDescriptor(TensorDescriptor desc);
SetTensorDescriptor(TensorDescriptor desc, TensorLayout layout, DataType dtype, int dimNb, const int dimSize[]);
SetTensorDescriptor_v2(TensorDescriptor desc, TensorLayout layout, DataType dtype, int dimNb,
    const int64_t dimSize[]);
SetTensorDescriptorEx(TensorDescriptor desc, TensorLayout layout, DataType dtype, int dimNb,
    const int dimSize[], const int dimStride[]);
SetTensorDescriptorEx_v2(TensorDescriptor desc, TensorLayout layout, DataType dtype, int dimNb,
    const int64_t dimSize[], const int64_t dimStride[]);
SetTensorDescriptorDim(TensorDescriptor desc, int dimNb, const int dimSize[]);
SetTensorDescriptorDim_v2(TensorDescriptor desc, int dimNb, const int64_t dimSize[]);
GetTensorDescriptor(TensorDescriptor desc, TensorLayout *layout?, DataType *dtype?, int *dimNb?, int dimSize[]?);
GetTensorDescriptor_v2(TensorDescriptor desc, TensorLayout *layout?, DataType *dtype?, int *dimNb?,
    int64_t dimSize[]?);
GetTensorDescriptorEx(TensorDescriptor desc, TensorLayout *layout, DataType *dtype, int *dimNb,
    int dimSize[], int dimStride[]);
GetTensorDescriptorEx_v2(TensorDescriptor desc, TensorLayout *layout, DataType *dtype, int *dimNb,
    int64_t dimSize[], int64_t dimStride[]);
size_t GetTensorElementNum(TensorDescriptor desc);
SetTensorDescriptorPointerMode(TensorDescriptor desc, PointerMode pointer_mode);
GetTensorDescriptorPointerMode(TensorDescriptor desc, PointerMode *pointer_mode);
SetTensorDescriptorOnchipDataType(TensorDescriptor desc, DataType onchip_dtype);
GetTensorDescriptorOnchipDataType(TensorDescriptor desc, DataType *onchip_dtype);
SetTensorDescriptorPosition(TensorDescriptor desc, int position);
GetTensorDescriptorPosition(TensorDescriptor desc, int *position);
SetTensorDescriptorPositionAndScale(TensorDescriptor desc, int position, float scale);
GetTensorDescriptorPositionAndScale(TensorDescriptor desc, int *position, float *scale);
SetTensorDescriptorPositionScaleAndOffset(TensorDescriptor desc, int position, float scale, int offset);
GetTensorDescriptorPositionScaleAndOffset(TensorDescriptor desc, int *position, float *scale, int *offset);

CreateGroupTensorDescriptors(TensorDescriptor *group_desc[], int desc_num);
DestroyGroupTensorDescriptors(TensorDescriptor *group_desc[], int desc_num);
SetGroupTensorDescriptors(TensorDescriptor *group_desc[], const TensorLayout group_layout[],
    const DataType group_dtype[], const int group_dimNb[], const int group_dimSize[], int desc_num);

CreateTensorSetDescriptor(TensorSetDescriptor *tensorSetDesc, int setDimNb, const int setDimSize[]);
DestroyTensorSetDescriptor(TensorSetDescriptor tensorSetDesc);
GetTensorSetDescriptor(TensorSetDescriptor tensorSetDesc, int *setDimNb, int setDimSize[]);
GetTensorSetDescriptorSize(TensorSetDescriptor tensorSetDesc, int *sizeInBytes);
InitTensorSetMemberDescriptor(TensorSetDescriptor tensorSetDesc, int setDimNb, const int tensorIndex[],
    TensorLayout layout, DataType dtype, int dimNb, const int dimSize[]);
InitTensorSetMemberDescriptorPositionAndScale(TensorSetDescriptor tensorSetDesc, int setDimNb,
    const int tensorIndex[], int position, float scale);
GetTensorAndDataFromTensorSet(TensorSetDescriptor tensorSetDesc, int setDimNb, const int tensorIndex[],
    void *data, TensorDescriptor *tensorDesc, void **dataAddrInDevice);

CreateSeqDataDescriptor(SeqDataDescriptor *seq_data_desc);
DestroySeqDataDescriptor(SeqDataDescriptor seq_data_desc);
SetSeqDataDescriptor_v2(SeqDataDescriptor seq_data_desc, SeqDataLayout layout, DataType dtype, int dimNb,
    const int64_t dimSize[], int seqLengthArraySize, const int seqLengthArray[], host *paddingFill);
GetSeqDataDescriptor_v2(SeqDataDescriptor seq_data_desc, SeqDataLayout *layout?, DataType *dtype?, int *dimNb?,
    int64_t dimSize[]?, int64_t *seqLengthArraySize?, int64_t seqLengthArray[]?, host *paddingFill?);
SetSeqDataDescriptorPositionAndScale(SeqDataDescriptor seq_data_desc, int position, float scale);

MakeFFTPlanMany(Handle handle, FFTPlan fft_plan, TensorDescriptor input_desc, TensorDescriptor output_desc,
    int rank, const int n[], size_t *reservespace_size, size_t *workspace_size);
SetFFTReserveArea(Handle handle, FFTPlan fft_plan, void *reservespace);
SetAdamWDescAttr(AdamWDescriptor adamw_desc, AdamWDescAttribute attr, const host *buf, size_t size_in_bytes);
GetSparseConvolutionNumActOut(SparseConvolutionDescriptor desc, int *num_act_out);
"""

_STATUS = "mluOpStatus_t"
_HANDLE, _SIZE = parameter("Handle handle"), parameter("size_t *workspace_size")
_FIELDS = {
    values.C_INT: "int {}",
    values.C_INT64: "int64_t {}",
    values.C_SIZE: "size_t {}",
    values.C_FLOAT: "float {}",
    values.C_BOOL: "bool {}",
    values.C_INTS: "const int {}[]",
    values.C_INT64S: "const int64_t {}[]",
    values.POINTER: "void *{}",
}


@cache
def signatures() -> dict[str, Signature]:
    found = [*parse("cnrt", "cnrtRet_t", _RUNTIME), *parse("mluOp", _STATUS, _LIBRARY)]
    for descriptor in catalog.descriptors().values():
        found += _of_descriptor(descriptor)
    for operator in catalog.operators().values():
        found += _of_operator(operator)
    by_name = {signature.name: signature for signature in found}
    count, plan = by_name["mluOpGetSparseConvolutionNumActOut"], by_name["mluOpMakeFFTPlanMany"]
    by_name[count.name] = replace(count, null_out=Status.MLUOP_STATUS_NOT_INITIALIZED)
    by_name[plan.name] = replace(plan, outs_after="fft_plan")
    return by_name


def _of_field(field: Field) -> Parameter:
    return parameter(_FIELDS.get(field.type, f"{field.type.proto} {{}}").format(field.name))


def _of_descriptor(declared: type[Descriptor]) -> Iterator[Signature]:
    kind, name = declared.__name__, declared.argument
    made, own = parameter(f"{kind} *{name}"), parameter(f"{kind} {name}")
    yield Signature(f"mluOpCreate{kind}", _STATUS, (made,), null_out=declared.create_null)
    destroyed = parameter(f"{kind} {declared.destroy_argument or name}")
    yield Signature(f"mluOpDestroy{kind}", _STATUS, (destroyed,))
    if declared.setter:
        yield Signature(declared.setter, _STATUS, (own, *map(_of_field, declared.fields)))


def _of_operator(operator: type[Operator]) -> Iterator[Signature]:
    def parameters(fields: Iterable[Field]) -> tuple[Parameter, ...]:
        return _HANDLE, *(_of_operator_field(operator, field) for field in fields)

    yield Signature(operator.c_name, _STATUS, parameters(operator.fields), prose.paragraphs(operator)[0])
    for spelling in operator.spellings:
        taken = parameters(operator.spelling_fields(spelling))
        yield Signature(spelling.c_name, _STATUS, taken, prose.stand_in(operator.c_name, spelling.deprecated))
    for query in operator.queries:
        taken = *parameters(operator.query_fields(query)), _SIZE
        yield Signature(query.c_name, _STATUS, taken, outs_last=query.checks_size_last)
        if query.old_name:
            old = query._replace(takes=query.old_takes or query.takes)
            taken = *parameters(operator.query_fields(old)), _SIZE
            yield Signature(query.old_name, _STATUS, taken, prose.stand_in(query.c_name))


def _of_operator_field(operator: type[Operator], field: Field) -> Parameter:
    """A tensor's pointer is const if the operator only reads through it."""
    found = _of_field(field)
    if field.type is not values.POINTER or not (tensor := operator.tensors.get(field.name)):
        return found
    overwritten = [one.input for one in operator.outputs.values() if isinstance(one, Overwrites)]
    usual = "const void" if isinstance(tensor, Input) and field.name not in overwritten else "void"
    return replace(found, declaration=f"{tensor.points_to or usual} *{field.name}")
