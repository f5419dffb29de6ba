"""Takes kernels from source to the disk cache, and from there into a process."""
