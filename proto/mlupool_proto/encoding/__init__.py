"""Protobuf's bytes, where building or parsing a whole message would cost too much, and their framing on a socket."""
