"""The sheets of a workbook (xlsx, xls or ods), as grids of text."""

import re
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from factwalk.errors import FactwalkError
from factwalk.formats.text_checks import MAX_PACKING
from factwalk.formats.textfile import TextFile

if TYPE_CHECKING:
    from factwalk.formats.tables.grid import Grid
    from factwalk.formats.tables.workbook.sheet import RawSheet

WORKBOOK_EXTENSIONS = (".xlsx", ".xlsm", ".xls", ".ods")
MAX_UNPACKED = 2_000_000_000  # bytes of XML in a workbook
_ALWAYS_UNPACKED = 100_000_000
_OLE = b"\xd0\xcf\x11\xe0"


def is_workbook(path: Path) -> bool:
    return bool(_kind(path))


def _kind(path: Path) -> str:
    with path.open("rb") as stream:
        start = stream.read(len(_OLE))
    if start == _OLE:
        return "xls" if path.suffix.lower() == ".xls" else ""
    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist() if start.startswith(b"PK") else []
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return ""
    if any(re.fullmatch(r"xl/workbook\w*\.xml", name) for name in names):
        return "xlsx"
    return "ods" if "content.xml" in names and path.suffix.lower() not in (".odt", ".odp") else ""


def read_sheets(file: TextFile) -> list[tuple[TextFile, "Grid"]]:
    """Each visible sheet that holds something."""
    from factwalk.formats.tables.workbook import ods, xls, xlsx

    readers: dict[str, Callable[[TextFile], Iterator[RawSheet]]] = {
        "xlsx": xlsx.read,
        "xls": xls.read,
        "ods": ods.read,
    }
    try:
        if (kind := _kind(file.path)) != "xls":
            _require_modest(file)
        found = [sheet.finished() for sheet in readers[kind](file)]
    except (FactwalkError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except (
        BaseException
    ) as error:  # the libraries let through what zipfile and XML parsers raise, and Rust's panics
        problem = f"the workbook is damaged or has a password ({type(error).__name__})"
        raise file.error(f"{problem}. Open it and save it again as xlsx or CSV.") from error
    return list(filter(None, found))


def _require_modest(file: TextFile) -> None:
    with zipfile.ZipFile(file.path) as archive:
        unpacked = sum(entry.file_size for entry in archive.infolist())
    if unpacked > min(MAX_UNPACKED, max(_ALWAYS_UNPACKED, file.size * MAX_PACKING)):
        limits = f"{MAX_PACKING} times its size or {MAX_UNPACKED // 10**9} GB"
        raise file.error(f"the workbook unpacks to over the limit of {limits}. Save its sheets as CSV.")
