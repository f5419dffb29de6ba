"""Times each operator beside its peers, in other shapes and precisions, and under the sanitizer."""

from benchmarks import harness

if __name__ == "__main__":
    harness.main(
        __package__,
        __doc__,
        ["peers", "shapes", "sanitizer"],
        narrowed={"peers": ["only"]},
        only={
            "nargs": "+",
            "metavar": "NAME",
            "help": "only these operators or libraries; in peers, also families",
        },
    )
