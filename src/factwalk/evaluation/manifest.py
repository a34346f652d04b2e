"""What a run was made from, so that it can be repeated and is never resumed as another."""

import hashlib
import json
import os
import platform
import re
import sqlite3
import tempfile
from collections.abc import Collection, Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from importlib import metadata
from itertools import product
from pathlib import Path
from typing import Any

from factwalk.addresses.graph_paths import graph_path
from factwalk.errors import InputError, ServiceError
from factwalk.evaluation import intervals
from factwalk.evaluation.folder import Folder, Result
from factwalk.evaluation.questions import Case, Entry
from factwalk.evaluation.variants import Variant
from factwalk.external.secrets import without_secrets
from factwalk.files.write_failures import no_room_advice
from factwalk.formats.imports.input_files import list_files
from factwalk.settings import Settings, load_settings

_PACKAGES = ("factwalk", "onnxruntime", "onnxruntime-genai", "tokenizers", "numpy", "rapidfuzz")


@dataclass(frozen=True)
class RunSettings:
    """Everything but the graph and the questions that decides a run's results. Each is a flag of `eval`."""

    methods: tuple[str, ...]
    models: tuple[str, ...]
    name: str | None = None
    depth: int | tuple[int, ...] = 3
    width: int | tuple[int, ...] = 3
    strict: bool = False
    use_seeds: bool = False
    repeats: int = 1
    limit: int | None = None
    docs: tuple[str, ...] | None = None
    dates: str | None = None
    decimal: str | None = None
    map: str | None = None
    encoding: str | None = None
    range: str | None = None
    no_history: bool = False

    @property
    def searches(self) -> list[tuple[int, int]]:
        """Each depth with each width."""
        depths, widths = ((n,) if isinstance(n, int) else n for n in (self.depth, self.width))
        return list(product(depths, widths))

    @property
    def variants(self) -> list[Variant]:
        grid = product(self.models, self.methods, self.searches)
        every = (Variant(method, model, *search, not self.no_history) for model, method, search in grid)
        return list(dict.fromkeys(Variant.of(variant._asdict()) for variant in every))

    def chosen(self, entries: Sequence[Entry]) -> Sequence[Entry]:
        """Those of the range, and of them the first `limit`."""
        if self.range is not None:
            ends = re.fullmatch(r"(\d{1,9})(?:-(\d{0,9}))?", self.range.strip())
            first = int(ends[1]) if ends else 0
            last = first if not ends or ends[2] is None else int(ends[2] or len(entries))
            if not 1 <= first <= min(last, len(entries)):
                raise InputError(
                    f"--range is {self.range!r}. Give the first and the last question, "
                    f"such as 1-{len(entries)}, which is all that there are."
                )
            entries = entries[first - 1 : last]
        return entries[: self.limit]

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


def expected_results(manifest: dict[str, Any]) -> int:
    if "expected" in manifest:
        return int(manifest["expected"])
    # The release did not write it down.
    settings, count = manifest["settings"], manifest["questions"]["count"]
    ways = len(settings["methods"]) * len(settings["models"]) * settings["repeats"]
    return int(ways * min(settings["limit"] or count, count))


def require_same_run(
    old: dict[str, Any], new: dict[str, Any], results: Sequence[Result], ids: Collection[str], folder: Folder
) -> None:
    """Refuse to add to `results` unless they are what the new run, which asks `ids`, would have produced."""
    if "runs" in old:
        raise InputError(f"{folder.path} holds merged runs, which cannot be resumed. Give another --out.")
    before, now = old["settings"], new["settings"]
    free = {"limit", "range"} if all(result["id"] in ids for result in results) else set()
    # A misspelt second model shows only after the first has run.
    used = {result["model"] for result in results}
    if len(before.get("models", ())) == len(now["models"]) and used <= set(now["models"]):
        free.add("models")
    differences = setting_differences(old, new, (key for key in now if key not in free))
    differences += input_differences(old, new)
    if old["questions"].get("sha256") != new["questions"]["sha256"]:
        differences.append(f"the questions differ from {old['questions'].get('file')} as it was then")
    if (version := old["versions"].get("factwalk")) != new["versions"].get("factwalk"):
        differences.append(f"it was made by factwalk {version}")
    if differences:
        raise InputError(
            f"{folder.path} holds a run with other settings: {'; '.join(differences)}. "
            "Use the same settings to resume it, or give another --out."
        )


def setting_differences(old: dict[str, Any], new: dict[str, Any], keys: Iterable[str]) -> list[str]:
    # A setting that came later had its default then.
    before, now = (asdict(RunSettings((), ())) | manifest["settings"] for manifest in (old, new))
    return [
        f"{_flag(key)} was {_shown(before[key])} and is now {_shown(now[key])}"
        for key in keys
        if before[key] != now[key]
    ]


def input_differences(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    """How the graphs, the documents and the overlay differ."""
    graphs = ([manifest["graph"], *manifest.get("graphs", ())] for manifest in (old, new))
    differences = [
        f"the graph differs from {was.get('address')} as it was then"
        for was, is_now in zip(*graphs, strict=False)
        if (was.get("sha256") or was.get("address")) != (is_now["sha256"] or is_now["address"])
    ]
    if len({old.get("documents"), new.get("documents")} - {None}) > 1:
        differences.append("the documents have changed")
    if old.get("overlay") != new.get("overlay"):
        differences.append("the overlay in factwalk.toml differs")
    return differences


def _hashed(case: Case) -> dict[str, Any]:
    # Left out so that runs made before they were read can be resumed. The graphs have their own hashes.
    later = ("support", "rows", "graph", "conversation", "turn")
    parts = {key: value for key, value in asdict(case).items() if key not in later}
    return parts | ({"graph": Path(case.graph).name} if case.graph else {})


def _hash_json(value: object) -> str:
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()


def _flag(setting: str) -> str:
    return "--" + {"methods": "method", "models": "model"}.get(setting, setting).replace("_", "-")


def _shown(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(str, value))
    if isinstance(value, bool):
        return "on" if value else "off"
    return "not given" if value is None else str(value)


def describe_graph(address: str) -> dict[str, Any]:
    if not (path := graph_path(address)):
        # A server's content cannot be hashed, and its address may hold a password or a key.
        return {"address": without_secrets(address), "sha256": None}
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
