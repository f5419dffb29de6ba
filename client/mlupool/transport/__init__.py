"""How commands reach a device and results come back, for both Python APIs.

A signal handler that raises loses no command and no result. CPython runs a handler on entering a function, after
a call to a built-in and at the end of a loop's body, so a step and its record have none of those between them. Where
the record needs a call's value, `map` makes the call, as no signal is handled between an iterator's step and the
next line.

A handler may also make calls of its own, on the thread that it interrupted. So the locks are reentrant, and a step
that was worked out from shared state first checks that the state has not moved on.
"""

import os

# gRPC's own fork handlers write to standard error, and now and then abort the child. See `forks`.
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
