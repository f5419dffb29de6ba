"""The kernels. Each operator's is at the same path here as its declaration is under `mlupool_proto.libraries`.

Terms: a *private* array is a copy outside device memory, which no client can change after it is checked. `vendor` asks
for the real library's result where that is wrong. `streamed` asks for non-temporal stores, which bypass the cache. A
function that returns a `Bound` does no work: it makes the callable that runs the launch.
"""
