"""The functions of mmcv's compiled extension on the pool, by family, with the parameters that mmcv gives them."""
