"""What the operators on regions of feature maps share."""

from mlupool_proto.declare import Option

MAPS_SHAPE = (
    Option(int, "The number of feature maps.", default=1),
    Option(int, "The rows of a feature map."),
    Option(int, "The columns of a feature map."),
)
"""`batch`, `height` and `width`, for a backward operator that has no input of the maps' shape."""

# The sizes of a typical call, as a forward and a backward operator name them.
FORWARD_SIZES = {"B": 1, "H": 38, "W": 50, "C": 64, "R": 64}
BACKWARD_SIZES = {"batch": 1, "height": 38, "width": 50, "C": 64, "R": 64}
