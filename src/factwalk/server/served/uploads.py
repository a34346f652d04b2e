"""Files that are dropped on the page. Each drop is a folder in the home, and a graph that can be asked."""

import asyncio
import json
import secrets
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path, PureWindowsPath
from typing import BinaryIO

from factwalk.errors import InputError, ServiceError
from factwalk.files.paths import extension
from factwalk.formats.imports.folders import NotData
from factwalk.formats.imports.importer import import_files, undeclared_warning
from factwalk.formats.imports.input_files import GRAPH_EXTENSIONS, Listed, check_file
from factwalk.formats.imports.recognition import recognise
from factwalk.formats.options import ReadOptions
from factwalk.formats.tables.table_mapping import TableMapping, describe
from factwalk.graphs.overlay import Overlay
from factwalk.graphs.overlay.notices import discreet, without_hidden
from factwalk.progress import Progress
from factwalk.researching.extraction.job import Extractor
from factwalk.researching.extraction.material import open_material
from factwalk.researching.extraction.pieces import Wanted
from factwalk.researching.runs import RunOptions
from factwalk.server.database import now
from factwalk.server.failures import Json, NotFound, without_folders
from factwalk.server.jobs import Job, WaitingLine
from factwalk.server.served.graphs import ServedGraph
from factwalk.server.served.places import without_paths
from factwalk.server.served.service import Service
from factwalk.settings import Settings
from factwalk.sources.orphans import tidy_home
from factwalk.sources.readers import format_of
from factwalk.text import printable

_RECORD = "upload.json"
_WAITING = 4


class _UploadJob(Job):
    """Tables and graph files are imported as by `import`, and documents are read as by `extract`."""

    def __init__(
        self,
        uploads: "Uploads",
        folder: Path,
        files: list[Path],
        settings: Settings,
        loop: asyncio.AbstractEventLoop,
    ) -> None:
        super().__init__(loop)
        self._uploads, self._folder, self._files, self._settings = uploads, folder, files, settings
        self._overlay = Overlay.of(settings)
        self._report: list[str] = []

    def run(self) -> Json:
        if (last := super().run())["event"] == "error":
            self.dropped()
        return last

    def dropped(self) -> None:
        self._uploads.remove(self._folder)

    def work(self) -> Json:
        documents = [f for f in self._files if format_of(f.name) and extension(f) not in GRAPH_EXTENSIONS]
        store = self._import(documents)
        if documents:
            store = self._extract(documents, store)
        if self.ending:
            raise self.ending
        names = [file.name for file in self._files]
        record = {
            "label": names[0] + (f" and {len(names) - 1} more" if names[1:] else ""),
            "files": names,
            "report": [without_hidden(without_folders(line), self._overlay) for line in self._report],
            "added": now(),
            "store": store and store.name,
        }
        return {"event": "answer", **self._uploads.keep(self._folder, record)}

    def _import(self, documents: list[Path]) -> Path | None:
        """Only its content tells whether a text file is prose, which then joins the documents."""
        store, mappings = self._folder / "data.db", list[TableMapping]()
        options = ReadOptions.of(self._settings)
        while files := [file for file in self._files if file not in documents]:
            try:
                added = import_files(
                    files,
                    store,
                    options=options,
                    progress=discreet(self._note, self._overlay),
                    on_mappings=mappings.extend,
                )
            except NotData:
                if not (prose := [file for file in files if _is_prose(file, options)]):
                    raise
                documents += prose
                continue
            self._report += describe(mappings)
            self._report += [undeclared_warning(added.undeclared)] if added.undeclared.count else []
            return store
        return None

    def _extract(self, documents: list[Path], data: Path | None) -> Path:
        path, model = self._folder / "documents.db", self._uploads.service.model().ready(self._note)
        options = RunOptions(path, threads=model.concurrency, cancel=self.cancel, progress=self._note)
        with open_material(self._settings, self._note, docs=documents, graph=data, run=path) as material:
            skipped = [f"Skipped {entry}" for entry in material.skipped()]
            if not (material.corpus and material.corpus.documents()):
                raise InputError(" ".join(skipped) or "The documents hold no text.")
            result = Extractor(material, self._settings, model, Wanted(), options).run()
        if result.status.failed:
            raise ServiceError("The model failed on a part of the documents, so nothing was kept. Try again.")
        self._report += [str(result), *skipped, *result.notes]
        return path

    def _note(self, progress: Progress) -> None:
        if self.ending:
            raise self.ending
        if progress.unit:
            self.emit({"event": "progress", **without_paths(asdict(progress))})
        elif not progress.task.startswith("Loading"):
            self._report.append(progress.task)


class Uploads:
    """`scope` keeps apart what was dropped on different servers of one home."""

    def __init__(self, service: Service, scope: str) -> None:
        self.service = service
        self._folder = service.settings.home / "uploads" / scope
        self._settings = replace(service.settings, name=None, map=None)
        self._line = WaitingLine(_WAITING, lambda: 1)
        self._records: dict[str, Json] = {}
        for folder in self._folder.glob("*/"):
            try:
                self._register(folder, json.loads((folder / _RECORD).read_text("utf-8")))
            except FileNotFoundError:
                self.remove(folder)  # a crash cut it off

    def latest(self) -> list[Json]:
        return sorted(self._records.values(), key=lambda record: record["added"], reverse=True)

    def start(
        self, files: Sequence[tuple[str, BinaryIO]], reading: Json, loop: asyncio.AbstractEventLoop
    ) -> Job:
        """`reading` holds the settings that say how files are read."""
        settings = replace(self._settings, **reading)
        ReadOptions.of(settings)
        names = [_file_name(name) for name, _ in files]
        if len({name.casefold() for name in names}) < len(names):
            raise InputError("Two of the files have the same name. Rename one.")
        folder = self._folder / secrets.token_hex(6)
        paths = [folder / "files" / name for name in names]
        try:
            self._folder.parent.mkdir(0o700, parents=True, exist_ok=True)
            (folder / "files").mkdir(parents=True)
            for path, (_, content) in zip(paths, files, strict=True):
                with path.open("wb") as file:
                    shutil.copyfileobj(content, file)
            return self._line.admit(lambda: _UploadJob(self, folder, paths, settings, loop))
        except BaseException:
            self.remove(folder)
            raise

    def keep(self, folder: Path, record: Json) -> Json:
        self._register(folder, record).current()
        (draft := folder / "draft.json").write_text(json.dumps(record), "utf-8")
        draft.replace(folder / _RECORD)
        return self._records[folder.name]

    def delete(self, id: str) -> None:
        if id not in self._records:
            raise NotFound("There are no such files. They may have been deleted.")
        self.remove(self._folder / id)

    def remove(self, folder: Path) -> None:
        self._records.pop(folder.name, None)
        if graph := self.service.found.pop(folder.name, None):
            graph.close()
        shutil.rmtree(folder, ignore_errors=True)
        for empty in (self._folder, self._folder.parent):
            with suppress(OSError):
                empty.rmdir()
        tidy_home(self._settings.home)

    def close(self) -> None:
        self._line.close()

    def _register(self, folder: Path, record: Json) -> ServedGraph:
        graph = ServedGraph(folder / record["store"], self._settings)
        graph.id, graph.label = folder.name, record["label"]
        self.service.found[graph.id] = graph
        self._records[graph.id] = {"id": graph.id, **{k: v for k, v in record.items() if k != "store"}}
        return graph


def _is_prose(file: Path, options: ReadOptions) -> bool:
    try:
        if extension(file) == ".txt":
            recognise([check_file(Listed(file), options)])
    except InputError as error:
        # Any other fault is for the import to judge, which sees the files together.
        return isinstance(error, NotData)
    return False


def _file_name(given: str) -> str:
    """Without the folders that a client may send."""
    name = PureWindowsPath(printable(given)).name.replace("\n", " ").strip()
    if not name.strip(".") or len(name.encode("utf-8", "replace")) > 200:
        raise InputError("A file has no name, or one of more than 200 bytes. Rename it.")
    return name
