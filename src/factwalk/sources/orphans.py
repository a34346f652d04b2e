"""Keeps the home private, and free of the copies of deleted files."""

from contextlib import closing, suppress
from pathlib import Path

from factwalk.errors import ServiceError
from factwalk.files.caches import Cache, is_gone, note_origin, remove_orphans
from factwalk.files.permissions import private_home


def tidy_home(home: Path) -> None:
    for cache in remove_orphans(private_home(home)):
        if index := cache.path(".sqlite"):
            # The next command tries again.
            with suppress(OSError, ServiceError):
                _drop_deleted(index, cache)


def _drop_deleted(path: Path, cache: Cache) -> None:
    """The rest of an index stays, since reading and embedding are slow."""
    from filelock import FileLock

    from factwalk.sources.files import shown
    from factwalk.sources.index import Index

    gone = set(filter(is_gone, cache.files))
    with FileLock(path.with_suffix(".lock"), timeout=0), closing(Index(path)) as index:
        index.drop(list(map(shown, gone)))
        left = [file for file in cache.files if file not in gone]
        note_origin(path.with_suffix(""), cache.sources, left, cache.fingerprint)
