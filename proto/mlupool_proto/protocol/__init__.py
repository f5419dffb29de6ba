"""The rules of the protocol that the `.proto` files cannot express, and that both ends must apply alike."""
