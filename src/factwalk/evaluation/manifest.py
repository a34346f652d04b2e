"""What a run was made from, so that it can be repeated and is never resumed as another."""

import hashlib
import json
import os
import platform
import re
import sqlite3
import tempfile
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

from factwalk.addresses import graph_path
from factwalk.errors import InputError, ServiceError
from factwalk.evaluation import intervals
from factwalk.evaluation.folder import Folder, Result
from factwalk.evaluation.questions import Case
from factwalk.formats.listing import list_files
from factwalk.outputs import no_room_advice
from factwalk.settings import Settings, load_settings

_PACKAGES = ("factwalk", "onnxruntime", "onnxruntime-genai", "tokenizers", "numpy", "rapidfuzz")


@dataclass(frozen=True)
class RunSettings:
    """Everything but the graph and the questions that decides a run's results. Each is a flag of `eval`."""

    methods: tuple[str, ...]
    models: tuple[str, ...]
    name: str | None = None
    depth: int = 3
    width: int = 3
    strict: bool = False
    use_seeds: bool = False
    repeats: int = 1
    limit: int | None = None
    docs: tuple[str, ...] | None = None
    dates: str | None = None
    decimal: str | None = None
    map: str | None = None
    encoding: str | None = None

    def for_graph(self, address: str) -> Settings:
        """The settings in force, with this run's way of reading the graph."""
        reading = {"name": self.name, "dates": self.dates, "decimal": self.decimal, "map": self.map}
        return replace(load_settings(**reading, encoding=self.encoding), graph=address)


def describe(
    settings: RunSettings, questions: Path, cases: Sequence[Case], graph: str, documents: str | None = None
) -> dict[str, Any]:
    """`documents` is the fingerprint of what --docs names."""
    versions = {"python": platform.python_version(), "sqlite": sqlite3.sqlite_version}
    for package in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    digest = _hash_json([_hashed(case) for case in cases])
    return {
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": versions,
        "machine": {"system": platform.platform(), "cores": os.cpu_count()},
        "settings": {key: list(v) if isinstance(v, tuple) else v for key, v in asdict(settings).items()},
        "graph": describe_graph(graph),
        "graphs": [describe_graph(own) for own in dict.fromkeys(case.graph for case in cases) if own],
        "documents": documents,
        # Only its hash, since what an overlay hides should not be written down.
        "overlay": _hash_json(overlay) if (overlay := load_settings().overlay) else None,
        "questions": {"file": str(questions), "count": len(cases), "sha256": digest},
        "bootstrap": {"resamples": intervals.RESAMPLES, "seed": intervals.SEED},
    }


def require_same_run(
    old: dict[str, Any], new: dict[str, Any], results: Sequence[Result], folder: Folder
) -> None:
    """Refuse to add to `results` unless they are what the new run would have produced."""
    before, now = old["settings"], new["settings"]
    changed = {key for key in now if before.get(key) != now[key]}
    count = new["questions"]["count"]
    if min(now["limit"] or count, count) >= min(before.get("limit") or count, count):
        changed.discard("limit")
    # A misspelt second model shows only after the first has run.
    used = {result["model"] for result in results}
    if len(before.get("models", ())) == len(now["models"]) and used <= set(now["models"]):
        changed.discard("models")
    differences = [
        f"{_flag(key)} was {_shown(before.get(key))} and is now {_shown(now[key])}"
        for key in now
        if key in changed
    ]
    for was, is_now in zip(
        [old["graph"], *old.get("graphs", ())], [new["graph"], *new["graphs"]], strict=False
    ):
        if (was.get("sha256") or was.get("address")) != (is_now["sha256"] or is_now["address"]):
            differences.append(f"the graph differs from {was.get('address')} as it was then")
    if "docs" not in changed and old.get("documents") != new["documents"]:
        differences.append("the documents have changed")
    if old.get("overlay") != new["overlay"]:
        differences.append("the overlay in factwalk.toml differs")
    if old["questions"].get("sha256") != new["questions"]["sha256"]:
        differences.append(f"the questions differ from {old['questions'].get('file')} as it was then")
    if (version := old["versions"].get("factwalk")) != new["versions"].get("factwalk"):
        differences.append(f"it was made by factwalk {version}")
    if differences:
        raise InputError(
            f"{folder.path} holds a run with other settings: {'; '.join(differences)}. "
            "Use the same settings to resume it, or give another --out."
        )


def _hashed(case: Case) -> dict[str, Any]:
    # Left out so that runs made before they were read can be resumed. The graphs have their own hashes.
    parts = {key: value for key, value in asdict(case).items() if key not in ("support", "rows", "graph")}
    return parts | ({"graph": Path(case.graph).name} if case.graph else {})


def _hash_json(value: object) -> str:
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()


def _flag(setting: str) -> str:
    return "--" + {"methods": "method", "models": "model"}.get(setting, setting).replace("_", "-")


def _shown(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(value)
    if isinstance(value, bool):
        return "on" if value else "off"
    return "not given" if value is None else str(value)


def describe_graph(address: str) -> dict[str, Any]:
    if not (path := graph_path(address)):
        # A server's content cannot be hashed, and its address may hold a password or a key.
        return {"address": re.sub(r"(?<=//).*@|\?.*", "", address), "sha256": None}
    try:
        return {"address": address, "sha256": _hash_graph(path)}
    except (OSError, sqlite3.Error) as error:
        advice = no_room_advice("Check it, and that the temporary folder has room for a copy of a store.")
        raise ServiceError(f"Cannot hash {address}: {error}. {advice}") from error


def _hash_graph(path: Path) -> str:
    if path.is_dir():
        files = (entry.path for entry in list_files([path]))
        return hashlib.sha256("".join(_hash_file(file) for file in files).encode()).hexdigest()
    if path.suffix.lower() != ".db":
        return _hash_file(path)
    # A store's latest pages may still be in its log, and its header counts checkpoints.
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "copy.db")
        uri = f"{path.absolute().as_uri()}?mode=ro"
        with closing(sqlite3.connect(uri, uri=True)) as store, closing(sqlite3.connect(copy)) as target:
            store.backup(target)
        return _hash_file(copy, skip=100)


def _hash_file(path: Path, skip: int = 0) -> str:
    with path.open("rb") as file:
        file.seek(skip)
        return hashlib.file_digest(file, "sha256").hexdigest()
