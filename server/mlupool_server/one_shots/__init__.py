"""One-shot calls: RPCs that run one operator on the tensors in their request, with no context of the caller's."""
