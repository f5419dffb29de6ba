"""The operators of KneronOp_imp.h, by family."""
