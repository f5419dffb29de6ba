"""cvimath's product of bytes, which has a kernel and a peer of its own."""

import numpy as np
import torch

from benchmarks.operators.families.cvimath import in_torch
from benchmarks.operators.jobs import Job, benchmark


@benchmark
def gemm(full: bool) -> Job:
    """NumPy multiplies integers without BLAS, so torch is the only peer."""
    side = 2048 if full else 8
    lhs, rhs = np.random.default_rng(0).integers(-128, 128, (2, side, side), np.int8)
    peers = {"torch": in_torch(torch._int_mm, lhs, rhs)}
    return Job("int8, 2048 cubed", {"lhs_gaddr": lhs, "rhs_gaddr": rhs}, peers, mismatch=0)
