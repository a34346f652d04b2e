"""What a folder's factwalk.toml may say only with the user's approval, since anyone can have written it."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from factwalk.errors import InputError, ServiceError
from factwalk.files.permissions import private_home

# Takes the place of a graph or a model that is not approved, since many commands open neither.
_WITHHELD = "unapproved:"


def holds(file: Path, home: Path, setting: str, value: str) -> bool:
    """Whether the user has approved this value in this file. `home` is never one that the file names."""
    try:
        return _digest(setting, value) in _record(file, home).read_text("ascii", "replace").split()
    except OSError:
        return False


def approve(file: Path, home: Path, values: Mapping[str, str]) -> None:
    """Replaces what was approved in this file before."""
    record = _record(file, private_home(home))
    try:
        record.parent.mkdir(0o700, exist_ok=True)
        record.write_text("\n".join(_digest(*pair) for pair in values.items()), "ascii")
    except OSError as error:
        raise ServiceError(f"Cannot write {record}: {error.strerror}. Set FACTWALK_HOME.") from error


def refusal(file: Path | str, setting: str) -> InputError:
    return InputError(
        f"{file} sets {setting}, which can send your keys or data elsewhere, or fetch from there. Read the "
        f"file, and if you trust it, run `factwalk approve`. Or set FACTWALK_{setting.upper()} yourself."
    )


def withheld(file: Path) -> str:
    return f"{_WITHHELD}{file}"


def refuse_withheld(address: str, setting: str) -> None:
    if address.startswith(_WITHHELD):
        raise refusal(address.removeprefix(_WITHHELD), setting)


def _record(file: Path, home: Path) -> Path:
    return home / "approved" / _digest(str(file))


def _digest(*parts: str) -> str:
    """An address may hold a password, so it is not kept."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()
