"""A detection chain whose shapes change with every frame, beside torch RPC running torchvision."""
