"""torchvision and mmcv with `mlupool.torch.install()`, beside their stock CPU operators."""
