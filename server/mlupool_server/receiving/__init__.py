"""How requests get from gRPC to their handlers, within the limits of whoever sent them."""
