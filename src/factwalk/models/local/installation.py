"""From a repository's name or a folder to a folder that a decoder can load, once."""

import hashlib
import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

from factwalk.errors import InputError, ServiceError
from factwalk.models.encoders.embedder import MiniLMFiles
from factwalk.models.local.chat import ChatFormat
from factwalk.models.local.converter import convert, converted_size, memory_needed
from factwalk.models.local.ready_made import SETTINGS_FILE as _READY
from factwalk.models.weights.checkpoint import Architecture, Weights, read_json
from factwalk.models.weights.downloads import Repository, announce, place, readable
from factwalk.models.weights.model_folder import build_once
from factwalk.models.weights.onnx_graph import DATA_FILE
from factwalk.progress import OnProgress, Progress, ignore_progress
from factwalk.settings import DEFAULT_MODEL, SMALLER_MODEL

# Part of a converted folder's name. Raise it when the converter's output changes.
_FORMAT = 3
_WEIGHTS = "model.safetensors"
_SHARDS = "model.safetensors.index.json"
_REQUIRED = ("config.json", "tokenizer.json", "tokenizer_config.json")
_OPTIONAL = ("generation_config.json", "chat_template.jinja", _SHARDS)
_REPOSITORY = re.compile(r"(?!.*(?:--|\.\.))(?:\w(?:[\w.-]{0,94}\w)?/)?\w(?:[\w.-]{0,94}\w)?", re.ASCII)


def install(source: str, home: Path, progress: OnProgress) -> Path:
    """The loadable folder for `source`, fetched and converted under `home` if it is not there yet."""
    try:
        local = Path(source).expanduser().resolve()
        if source and local.is_dir():
            return _install_folder(source, local, home, progress)
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"Cannot read the model in {source!r}: {error}. Check the path.") from error
    if not _REPOSITORY.fullmatch(source):
        raise InputError(
            f"{source!r} is neither a folder nor the name of a model on the hub. "
            f"Give one such as {DEFAULT_MODEL}."
        )
    embedder = MiniLMFiles(home)

    def build(draft: Path, downloads: Path) -> None:
        _Fetch(Repository(source), embedder, draft, downloads, progress).run()

    return build_once(_target(home, source, source), build, progress)


def awaits_download(source: str, home: Path) -> bool:
    """Whether `source` is a model on the hub that this machine lacks. Raises if the hub lacks it too."""
    if not _REPOSITORY.fullmatch(source) or Path(source).is_dir() or _target(home, source, source).is_dir():
        return False
    hub = Repository(source)
    return not _whole_in_cache(hub) and bool(hub.files)


def _install_folder(source: str, folder: Path, home: Path, progress: OnProgress) -> Path:
    if (folder / _READY).is_file() or (
        folder.name.endswith(f"-v{_FORMAT}") and (folder / DATA_FILE).is_file()
    ):
        return folder
    used = (".json", ".jinja", ".safetensors")
    files = {path.name: path for path in sorted(folder.iterdir()) if path.suffix in used and path.is_file()}
    shape = _architecture(source, list(files), files)

    def build(draft: Path, downloads: Path) -> None:
        _require_room(source, draft.parent, converted_size(shape), memory_needed(shape))
        _place_settings(source, files, draft)
        _convert(source, shape, files, draft, progress)

    # A checkpoint that has changed is converted again.
    stamps = [(name, path.stat().st_size, path.stat().st_mtime_ns) for name, path in files.items()]
    return build_once(_target(home, folder.name, f"{folder} {stamps}"), build, progress)


def _target(home: Path, name: str, identity: str) -> Path:
    digest = hashlib.sha256(identity.encode("utf-8", "replace")).hexdigest()[:8]
    return home / "models" / f"{re.sub(r'[^A-Za-z0-9._-]', '-', name)[-60:]}-{digest}-v{_FORMAT}"


class _Fetch:
    """The first use of a model on the hub."""

    def __init__(
        self, hub: Repository, embedder: MiniLMFiles, draft: Path, downloads: Path, progress: OnProgress
    ) -> None:
        self._hub, self._embedder, self._progress = hub, embedder, progress
        self._draft, self._downloads = draft, downloads

    def run(self) -> None:
        names = _whole_in_cache(self._hub) or list(self._hub.files)
        builds = [PurePosixPath(name).parent for name in names if PurePosixPath(name).name == _READY]
        if builds:
            self._ready_made(names, builds)
        else:
            self._checkpoint(names)

    def _checkpoint(self, names: Sequence[str]) -> None:
        source = self._hub.name
        # A few kilobytes say whether the gigabytes are worth fetching.
        settings = [name for name in ("config.json", _SHARDS) if name in names]
        files = self._hub.fetch(settings, self._downloads, ignore_progress)
        shape = _architecture(source, names, files)
        small, weights = [name for name in (*_REQUIRED, *_OPTIONAL) if name in names], _weight_files(files)
        self._prepare(small + weights, shape)
        files = self._hub.fetch(small, self._downloads, ignore_progress)
        _place_settings(source, files, self._draft)
        _convert(source, shape, files | self._fetch(weights), self._draft, self._progress)

    def _ready_made(self, names: Sequence[str], builds: list[PurePosixPath]) -> None:
        usable = [build for build in builds if not build.name or "cpu" in str(build).lower()]
        if not usable and len(builds) > 1:
            raise InputError(
                f"{self._hub.name} holds several builds and none is marked for the CPU. "
                "Download the one you want and give its folder."
            )
        build = min(usable or builds, key=lambda path: (len(path.parts), str(path)))
        paths = [path for path in map(PurePosixPath, names) if path.parent == build]
        wanted = [str(path) for path in paths if path.suffix not in (".safetensors", ".gguf", ".md")]
        self._prepare(wanted, None)
        for name, path in self._fetch(wanted).items():
            place(path, self._draft / PurePosixPath(name).name)
        ChatFormat(self._draft, self._hub.name)

    def _prepare(self, names: Sequence[str], shape: Architecture | None) -> None:
        """Check the room and announce the download. Without a shape to convert, the result is a copy."""
        own, embedder = (
            self._hub.bytes_to_download(names, self._downloads),
            self._embedder.bytes_to_download(),
        )
        kept, memory = (converted_size(shape), memory_needed(shape)) if shape else (own, own)
        folder = self._draft.parent
        _require_room(self._hub.name, folder, own + embedder + kept, memory)
        fetched = [name for name, size in ((self._hub.name, own), (self._embedder.name, embedder)) if size]
        announce(fetched, own + embedder, kept + embedder, folder, self._progress)

    def _fetch(self, names: Sequence[str]) -> dict[str, Path]:
        self._embedder.install(self._progress, announced=True)
        return self._hub.fetch(names, self._downloads, self._progress)


def _whole_in_cache(hub: Repository) -> list[str]:
    """The files of a checkpoint that needs no network, if the user's cache holds one."""
    found = {name: path for name in (*_REQUIRED, *_OPTIONAL) if (path := hub.cached(name))}
    if not all(name in found for name in _REQUIRED):
        return []
    templated = "chat_template.jinja" in found or "chat_template" in read_json(found[_REQUIRED[2]])
    weights = _weight_files(found)
    return [*found, *weights] if templated and all(map(hub.cached, weights)) else []


def _architecture(source: str, names: Sequence[str], files: Mapping[str, Path]) -> Architecture:
    missing = [name for name in (*_REQUIRED, *_weight_files(files)) if name not in names]
    if "config.json" in files:
        shape = Architecture.of(read_json(files["config.json"]), source)
        if not missing:
            return shape
    raise InputError(
        f"{source} has no {missing[0]}. Give a chat model's safetensors checkpoint or ONNX GenAI build."
    )


def _weight_files(files: Mapping[str, Path]) -> list[str]:
    shards = read_json(files[_SHARDS]).get("weight_map") if _SHARDS in files else None
    return sorted(set(map(str, shards.values()))) if shards and isinstance(shards, dict) else [_WEIGHTS]


def _place_settings(source: str, files: Mapping[str, Path], draft: Path) -> None:
    """Copy and check the tokenizer and chat template."""
    for name in (*_REQUIRED, *_OPTIONAL):
        if name in files and name != _SHARDS:
            place(files[name], draft / name)
    ChatFormat(draft, source)


def _convert(
    source: str,
    shape: Architecture,
    files: Mapping[str, Path],
    draft: Path,
    progress: OnProgress,
) -> None:
    weights = Weights([files[name] for name in _weight_files(files)], source)

    def done(layers: int) -> None:
        progress(Progress(f"Converting {source} to 8 bits", layers, shape.layers, "layers"))

    convert(shape, weights, draft, done)


def _require_room(source: str, folder: Path, disk: int, memory: int) -> None:
    import psutil

    smaller = "a smaller model" if f"local:{source}" == SMALLER_MODEL else f"the smaller {SMALLER_MODEL}"
    otherwise = f"use {smaller} (with --model or FACTWALK_MODEL)"
    if (installed := psutil.virtual_memory().total) < memory:
        raise ServiceError(
            f"{source} needs {readable(memory)} of memory, and this machine has {readable(installed)}. "
            f"Use a model on a server, or {otherwise}."
        )
    if (free := shutil.disk_usage(folder).free) < disk:
        raise ServiceError(
            f"Setting up {source} needs {readable(disk)} in {folder}, which has {readable(free)} free. "
            f"Free some space there, set FACTWALK_HOME to another folder, or {otherwise}."
        )
