"""A client's state on one device: its socket, its commands and its queues."""
