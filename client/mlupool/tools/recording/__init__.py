"""Writes what passes between a program and its devices, below every API: as a recording, or as a timeline."""
