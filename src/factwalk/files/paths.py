"""Paths as users type them."""

import os
from pathlib import Path


def user_path(typed: str | os.PathLike[str]) -> Path:
    """With "~" expanded. Unlike `Path.expanduser`, this leaves an unknown user's "~name" as it is."""
    return Path(os.path.expanduser(typed))  # noqa: PTH111


def extension(file: Path | str) -> str:
    """The extension that tells the format: ".ttl" for "a.TTL.gz"."""
    return Path(str(file).lower().removesuffix(".gz")).suffix
