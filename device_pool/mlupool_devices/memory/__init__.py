"""A device's memory, from the host's RAM up to a context's allocations."""
