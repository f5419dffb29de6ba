"""The kernels of array operations. They make views, and hand them to the loops that MegDNN's kernels use."""
