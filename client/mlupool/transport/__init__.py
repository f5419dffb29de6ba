"""How commands reach a device and results come back, for every API.

A `Connection` is one context on a pool. It has a `Link` to each device, which batches commands and hands them to a
`Carrier`: a Unix socket on the server's host, and otherwise the context's `Stream`. That rides on one `Attachment`
at a time: a gRPC call, or a direct socket.

Signal handlers shape much of this code, as Ctrl-C must lose no command and no result. CPython runs a handler on
entering a function, after calling a built-in and at the end of a loop's body, so a side effect and the line that
records it have none of those between them. Where the record needs a call's value, `map` makes the call: no handler
runs between an iterator's step and the next line.

A handler may also call mlupool itself, on the thread that it interrupted. So the locks are reentrant, and code that has
read shared state checks a counter before it acts, in case a handler changed that state in between.

Queues and plain locks are looked up in their modules at each use, as gevent may patch those after this is imported.
"""
