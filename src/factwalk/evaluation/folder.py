"""A run's folder: one process at a time, and files that survive a kill."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from factwalk.errors import InputError
from factwalk.evaluation.variants import Variant
from factwalk.files.write_failures import write_errors
from factwalk.outputs import write_output

# One line of results.jsonl.
Result = dict[str, Any]

MANIFEST, RESULTS, SUMMARY, REPORT = "manifest.json", "results.jsonl", "summary.json", "report.html"
PROMPTS = "prompts.jsonl"
_KEYS = {"id", "method", "model", "repeat", "gold", "scores", "error", "usage", "events"}


class Folder:
    def __init__(self, path: Path, sources: Sequence[Path] = ()) -> None:
        """Its files are no more readable than `sources`."""
        self.path, self._sources = path, sources

    @contextmanager
    def locked(self) -> Iterator[None]:
        lock = FileLock(self.path / ".lock")
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire(timeout=0)
        except Timeout:
            raise InputError(
                f"Another eval is writing to {self.path}. Wait for it, or give another --out."
            ) from None
        except OSError as error:
            raise InputError(
                f"Cannot use {self.path} as a folder: {error.strerror}. Give another --out."
            ) from error
        try:
            yield
        finally:
            lock.release()

    def manifest(self) -> dict[str, Any] | None:
        """The manifest of the run that is here already, if there is one. A merged one has `runs`."""
        content = self._read(MANIFEST)
        if content is None:
            if foreign := [
                name for name in (RESULTS, SUMMARY, REPORT, PROMPTS) if (self.path / name).exists()
            ]:
                raise InputError(f"{self.path} has a {foreign[0]} but no {MANIFEST}. Give another --out.")
            return None
        try:
            manifest: dict[str, Any] = json.loads(content)
            parts = ("versions", "settings", "graph", "questions")
            if all(isinstance(run[key], dict) for run in manifest.get("runs", [manifest]) for key in parts):
                return manifest
        except (ValueError, TypeError, KeyError, AttributeError):
            pass
        raise InputError(f"{self.path / MANIFEST} is damaged or not from an eval. Give another --out.")

    def results(self) -> list[Result]:
        """The results so far, without a last line that a kill cut short."""
        lines = (self._read(RESULTS) or b"").rstrip().split(b"\n")
        results = []
        for number, line in enumerate(lines, 1):
            try:
                result = json.loads(line)
            except ValueError:
                result = None
            if isinstance(result, dict) and result.keys() >= _KEYS:
                results.append(result)
            elif line.strip() and number < len(lines):
                raise InputError(
                    f"{self.path / RESULTS}, line {number} is damaged. Delete that line to resume."
                )
        if any("depth" not in result for result in results):
            # The release had one depth and width for a run, and only its manifest says which.
            settings = {**(self.manifest() or {}).get("settings", {}), "history": True}
            results = [result | Variant.of(settings | result)._asdict() for result in results]
        return results

    def keep_only(self, results: Sequence[Result]) -> None:
        self.write(RESULTS, "".join(json.dumps(result) + "\n" for result in results))

    def append(self, name: str, records: Iterable[dict[str, Any]]) -> None:
        path = self.path / name
        with write_errors(path), path.open("ab") as file:
            file.writelines(json.dumps(record).encode() + b"\n" for record in records)
            file.flush()
            os.fsync(file.fileno())

    def write_json(self, name: str, value: object) -> None:
        self.write(name, json.dumps(value, indent=2) + "\n")

    def write(self, name: str, text: str) -> None:
        # The manifest has shown that these files are ours.
        write_output(self.path / name, text, self._sources, force=True)

    def _read(self, name: str) -> bytes | None:
        try:
            return (self.path / name).read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise InputError(
                f"Cannot read {self.path / name}: {error.strerror}. Give another --out."
            ) from error
