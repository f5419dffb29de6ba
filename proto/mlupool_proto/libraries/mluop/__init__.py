"""The operators of mlu_op.h, by family."""
