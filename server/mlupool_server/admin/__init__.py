"""The services by which a pool is run: status, eviction, draining and injected faults."""
