"""Voxels, neighbours and boxes in point clouds."""
