"""What an operator's speed must be, as a multiple of its fastest peer's."""

AHEAD, LEVEL = 2, 0.9
AT_MEMORY_LIMIT = 0.8
"""From this share of a plain copy's bytes per second, a peer is limited by memory, and being level is enough."""

GEOMETRIC_FAMILIES = "boxes", "regions", "feature_maps", "point_clouds"
GEOMETRIC_MEAN = 10


def target(is_mluop: bool, share_of_copy: float) -> float:
    """The other libraries' operators need only be level, whatever their peers' bandwidth."""
    return AHEAD if is_mluop and share_of_copy < AT_MEMORY_LIMIT else LEVEL
