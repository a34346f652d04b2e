"""The addresses of databases on servers. A password is kept only for as long as it takes to connect."""

import re
from pathlib import Path

from factwalk.files.paths import user_path
from factwalk.formats.options import ReadOptions
from factwalk.formats.textfile import TextFile

_URL = re.compile(r"(?P<kind>[A-Za-z]\w+)(?:\+\w+)?://(?:.*@)?(?P<place>[^?]*)(?:\?.*)?", re.S)


def local_file(address: str) -> Path | None:
    """The file that a path or a URL such as sqlite:///shop.db names. None for a server."""
    if in_url := re.match(r"(?i)sqlite(?:\+\w+)?:///([^?]*)", address):
        return user_path(in_url[1])
    return None if _URL.fullmatch(address) else user_path(address)


def database_at(url: str, options: ReadOptions) -> TextFile:
    """Its `path`, such as postgresql:/host/shop, stands for it in messages and in the store."""
    match = _URL.fullmatch(url)
    assert match
    place = match["place"] if "@" not in url.partition("?")[2] else url.partition("?")[0].rpartition("/")[2]
    return TextFile(Path(f"{match['kind'].lower()}:/{place}"), size=1, options=options, url=url)
