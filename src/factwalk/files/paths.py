"""Paths as users type them."""

import os
from pathlib import Path


def user_path(typed: str | os.PathLike[str]) -> Path:
    """With "~" expanded. Unlike `Path.expanduser`, this leaves an unknown user's "~name" as it is."""
    return Path(os.path.expanduser(typed))  # noqa: PTH111
