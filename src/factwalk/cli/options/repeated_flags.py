"""What every command does with its arguments."""

import sys
from collections import Counter
from typing import Any

from typer.core import TyperCommand, TyperOption


class Command(TyperCommand):
    """Some commands take several graphs or models. The others must not drop one without a word."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for flag, times in Counter(given).items():
            if times > 1 and isinstance(flag, TyperOption) and not (flag.multiple or flag.is_flag):
                print(f"{self.name} takes one {flag.opts[0]}, so only the last counts.", file=sys.stderr)
        return super().parse_args(ctx, args)
