"""The sockets under gRPC: binding them, counting their bytes, and telling whether their clients are alive."""
