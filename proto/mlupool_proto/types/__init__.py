"""The values that both ends speak of: element types, enums, tensors, regions, device models, errors and limits."""
