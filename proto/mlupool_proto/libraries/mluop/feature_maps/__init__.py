"""Sampling and rearranging of feature maps."""
