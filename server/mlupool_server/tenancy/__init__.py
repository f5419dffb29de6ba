"""Tenants: identifying the caller of an RPC, the limits that the front enforces, and each tenant's log."""
