"""Times the public functions of torchvision and mmcv, and two whole models, on the pool and as they come."""

from benchmarks import harness

if __name__ == "__main__":
    harness.main(
        __package__,
        __doc__,
        ["functions", "models"],
        narrowed={"functions": ["only"]},
        only={
            "nargs": "+",
            "metavar": "NAME",
            "help": "only these functions or libraries, such as nms, mmcv or mmcv.nms",
        },
    )
