"""The direct socket: Attach without gRPC, whose hand-offs between threads cost more than a whole round trip."""
