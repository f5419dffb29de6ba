"""Puts PyTorch's OpenMP threads to sleep while the pool works on the same host.

After each of PyTorch's parallel operators, the threads of LLVM's and Intel's runtimes spin for 200 ms, and so take
the cores from our kernels. Those of GCC's runtime stop by themselves within milliseconds.
"""

import ctypes

import torch

# A library's symbols include those of the libraries that it links, so this finds PyTorch's own runtime.
_runtime = ctypes.CDLL(torch._C.__file__)
_SPINS = hasattr(_runtime, "kmp_set_blocktime") and hasattr(_runtime, "GOMP_parallel")


def stop_spinning() -> None:
    """Takes microseconds, and leaves every setting as it was. PyTorch's next parallel operator wakes the threads."""
    if _SPINS and (threads := torch.get_num_threads()) > 1:
        # A thread learns for how long to spin at the end of each parallel region. So run one that does nothing.
        milliseconds = _runtime.kmp_get_blocktime()
        try:
            _runtime.kmp_set_blocktime(0)
            _runtime.GOMP_parallel(_runtime.omp_get_thread_num, None, threads, 0)
        finally:
            _runtime.kmp_set_blocktime(milliseconds)
