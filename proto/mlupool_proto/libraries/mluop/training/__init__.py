"""Normalization, losses and optimizers."""
