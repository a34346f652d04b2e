"""The file that holds one graph's corrections, synonyms and lessons. It is the user's data, and no cache."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path
from typing import Any

from factwalk.errors import InputError
from factwalk.files.locks import taking_turns
from factwalk.files.write_failures import write_errors
from factwalk.progress import OnProgress, Progress

SUFFIX = ".factwalk"
FORMAT = 1
_CREDENTIALS = re.compile(r"(?<=//)[^/]*@|[?&][^=&]*(?:key|token|password|pwd|secret)=[^&]*", re.IGNORECASE)

Entry = dict[str, Any]


class Curation:
    """Numbered entries of several kinds. Any number of threads and processes may share the file.

    `graph` is the file or folder that the entries are about, which they are no more readable than.
    """

    def __init__(self, path: Path, home: Path, graph: Path | None = None) -> None:
        self.path, self._folder, self._graph = path, home / "curation", graph
        self._read: tuple[object, dict[str, Any]] = None, {}

    @classmethod
    def of_file(cls, graph: Path, home: Path, progress: OnProgress) -> "Curation":
        """Beside the file or in the folder, so that both can be copied. If that is read-only, in the home."""
        graph = graph.resolve()
        beside = graph / SUFFIX if graph.is_dir() else graph.with_name(graph.name + SUFFIX)
        in_home = cls.of_address(str(graph), home).path
        at_home = in_home.exists() or not (beside.exists() or os.access(beside.parent, os.W_OK))
        curation = cls(in_home if at_home else beside, home, graph)
        if graph.is_file():
            with suppress(OSError, ValueError):  # a read-only home keeps no track of moves
                curation._track(graph, progress)
        return curation

    @classmethod
    def of_address(cls, address: str, home: Path) -> "Curation":
        """In the home. A new password leaves it the same graph."""
        name = hashlib.sha256(os.fsencode(_CREDENTIALS.sub("", address).rstrip("/"))).hexdigest()[:16]
        return cls(home / "curation" / f"{name}{SUFFIX}", home)

    def content(self) -> Mapping[str, Any]:
        """The same object for as long as the file stays as it is."""
        stamp = None
        try:
            with suppress(FileNotFoundError, NotADirectoryError):
                status = self.path.stat()
                stamp = status.st_ino, status.st_size, status.st_mtime_ns
            if stamp != self._read[0]:
                self._read = stamp, self._parsed(self.path.read_bytes()) if stamp else {}
        except OSError as error:
            raise InputError(f"Cannot read {self.path}: {error.strerror}. Check its permissions.") from error
        return self._read[1]

    def entries(self, kind: str) -> list[Entry]:
        """Oldest first. Each has a `number`, which is never given again, and the day it was `made`."""
        return list(self.content().get(kind, ()))

    def add(self, kind: str, entry: Entry, replacing: int | None = None) -> Entry:
        with self._changing() as content:
            number = content["last"][kind] = content["last"].get(kind, 0) + 1
            entry = {"number": number, "made": date.today().isoformat(), **entry}
            content[kind] = [*(old for old in content.get(kind, ()) if old["number"] != replacing), entry]
        return entry

    def remove(self, kind: str, number: int) -> Entry:
        with self._changing() as content:
            found = [entry for entry in content.get(kind, ()) if entry["number"] == number]
            if not found:
                raise InputError(f"None of this graph's {kind} has the number {number}. List them to see.")
            content[kind].remove(found[0])
        return dict(found[0])

    @contextmanager
    def explained(self) -> Iterator[None]:
        """For code that reads entries, which someone may have edited."""
        try:
            yield
        except (KeyError, TypeError, ValueError, AttributeError, RecursionError) as error:
            raise InputError(f"{self.path} is damaged. Restore it, or move it away to start anew.") from error

    def _parsed(self, data: bytes) -> dict[str, Any]:
        with self.explained():
            content = dict(json.loads(data))
            if content["format"] > FORMAT:
                raise InputError(f"{self.path} was written by a newer factwalk. Upgrade factwalk to use it.")
            for kind in content["last"]:
                content[kind] = sorted(content[kind], key=lambda entry: entry["number"])
        return content

    @contextmanager
    def _changing(self) -> Iterator[dict[str, Any]]:
        from factwalk.outputs import replacing_all

        with write_errors(self.path), taking_turns(self._folder / "lock", lambda: None):
            if self.path.exists() and not os.access(self.path.parent, os.W_OK):
                raise InputError(f"The folder of {self.path} is read-only. Allow writing to it.")
            known = self.path.exists()
            content = self._parsed(self.path.read_bytes()) if known else {"format": FORMAT, "last": {}}
            yield content
            with replacing_all([self.path], force=True, sources=[self._graph or self._folder]) as (file,):
                file.write(json.dumps(content, indent=1, ensure_ascii=False).encode("utf-8", "replace"))
            if self._graph and self._graph.is_file():
                self._note(self._graph)

    def _track(self, graph: Path, progress: OnProgress) -> None:
        """Notes where the graph is, or fetches the entries that it has left behind in moving."""
        if self.path.exists():
            self._note(graph)
            return
        now = _whereabouts(graph, self.path)
        for note in self._folder.glob("*.place"):
            was = json.loads(note.read_bytes())
            is_same = was["content"] == now["content"] or was["file"] == now["file"]
            if is_same and not Path(was["graph"]).exists() and Path(was["entries"]).exists():
                from shutil import move

                move(was["entries"], self.path)
                note.unlink()
                progress(Progress(f"{was['graph']} has moved, so its corrections are now in {self.path}."))
                self._note(graph)
                return

    def _note(self, graph: Path) -> None:
        note = self.of_address(str(graph), self._folder.parent).path.with_suffix(".place")
        text = json.dumps(_whereabouts(graph, self.path))
        if not note.exists() or note.read_text("ascii") != text:
            note.parent.mkdir(0o700, exist_ok=True)
            note.write_text(text, "ascii")


def _whereabouts(graph: Path, entries: Path) -> dict[str, str]:
    """A move keeps a file's size and time. Its inode alone proves nothing, since the next file may get it."""
    status = graph.stat()
    return {
        "graph": str(graph),
        "entries": str(entries),
        "content": f"{status.st_size} {status.st_mtime_ns}",
        "file": f"{status.st_dev} {status.st_ino} {graph.name}",
    }
