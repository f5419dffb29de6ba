"""The numbers that both ends of the protocol rely on."""

KIB = 1 << 10
MIB = 1 << 20

PROTOCOL_VERSION = 1

MAX_BATCH_BYTES = 4 * MIB
MAX_READ_BYTES = 2 * MIB
READ_AHEAD_BYTES = 64 * KIB  # An output of up to this size may be read whole, before its count is known.
MAX_ONE_SHOT_BYTES = 64 * MIB
MAX_RANK = 32
MAX_HOST_ARRAY = 8192
MAX_TENSOR_LIST = 1024
MAX_STRING = 256
MAX_FIELDS = 16_384  # Of a command or a one-shot request, at every depth. See parsing.py.

MAX_DEVICES = 256
MAX_CONTEXTS = 1024
MAX_TENANTS = 1024
MAX_WAIT_SECONDS = 86_400
MAX_UNCONFIRMED_BYTES = 32 * MIB

# For each context on each device.
MAX_QUEUES = 1024
MAX_ALLOCATIONS = 1 << 18
MAX_PREPARED = 8192
MAX_POSTPONED = 4096

LOCAL_SOCKET_PREFIX = "mlupool-"
STAGING_BYTES = 8 * MIB
FIRST_ADDRESS = 1 << 56
ALIGNMENT = 64
DEFAULT_QUEUE = 0
FIRST_QUEUE = 3  # CNRT gives 1 and 2 meanings of their own.
