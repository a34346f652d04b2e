"""The formats of a SQLite file, and the way from each to the next."""

import sqlite3
from collections.abc import Callable, Mapping
from pathlib import Path

from factwalk.errors import InputError
from factwalk.files.sqlite import back_up, beside

# By the format that each one leads to, in order. The first fills an empty file.
Migrations = Mapping[int, Callable[[sqlite3.Connection], None]]


def format_version(db: sqlite3.Connection) -> int:
    """0 for an empty file."""
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def check_format(db: sqlite3.Connection, path: Path, migrations: Migrations) -> int:
    """The file's format, if the migrations know it."""
    version = format_version(db)
    if version > max(migrations):
        raise InputError(
            f"{path} was written by a newer factwalk (format {version}; this one reads up to "
            f"{max(migrations)}). Upgrade factwalk to use it."
        )
    if 0 < version < min(migrations):
        raise InputError(
            f"{path} has format {version}, from before factwalk's first release, and cannot be read. "
            "Move it away and make it again."
        )
    return version


def backup_of(path: Path, version: int) -> Path:
    return beside(path, f".v{version}.bak")


def upgrade(db: sqlite3.Connection, path: Path, migrations: Migrations) -> None:
    """Back an older file up, and migrate it. The caller's transaction keeps other writers out."""
    version = check_format(db, path, migrations)
    if 0 < version < max(migrations):
        back_up(path, backup_of(path, version))
    migrate(db, migrations)


def migrate(db: sqlite3.Connection, migrations: Migrations) -> None:
    """Apply those that are missing, within the caller's transaction."""
    version = format_version(db)
    for reached, migration in migrations.items():
        if reached > version:
            migration(db)
    db.execute(f"PRAGMA user_version = {max(migrations)}")
