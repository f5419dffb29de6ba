"""The functions of cvimath_internal.h that run on a device, by family."""
