"""The operators of megdnn_general.h, by family."""
