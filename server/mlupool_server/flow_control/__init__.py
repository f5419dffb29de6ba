"""Bounds the memory and the time on the event loop that each tenant's requests and responses take in the front."""
