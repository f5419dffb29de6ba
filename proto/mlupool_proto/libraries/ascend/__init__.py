"""Ascend's operators for loss scaling."""
