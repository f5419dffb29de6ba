"""The operations of device arrays, by family."""
