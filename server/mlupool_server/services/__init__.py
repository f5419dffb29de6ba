"""The handlers of each gRPC service."""
