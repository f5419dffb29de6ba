"""Adapters for torchvision's operators, which `dispatch` puts in place."""
