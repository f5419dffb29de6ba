"""What every subcommand's options have in common."""

from collections import Counter
from typing import Any

from typer.core import TyperCommand


class Command(TyperCommand):
    """Refuses a second value for an option that takes one. Typer alone would drop the first in silence."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            # To repeat a flag loses nothing, unless it has an opposite.
            is_plain_flag = getattr(option, "is_flag", False) and not option.secondary_opts
            if times > 1 and not (option.multiple or is_plain_flag):
                names = "/".join(option.opts + option.secondary_opts)
                ctx.fail(f"Option '{names}' is given {times} times, but takes one value; give it once.")
        return super().parse_args(ctx, args)
