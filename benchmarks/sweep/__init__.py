"""Every operator and runtime call, along one axis at a time, beside the physical limits."""
