"""The way from a launch to its kernel, in the device's own process or in its runner."""
