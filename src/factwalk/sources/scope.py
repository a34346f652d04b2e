"""Which of a site's pages are read, and how."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from factwalk.errors import InputError
from factwalk.settings import Settings

RENDERING = ("auto", "always", "never")


@dataclass(frozen=True)
class Scope:
    """`include` and `exclude` are paths. `allow_hosts` are private hosts that a page's scripts may ask."""

    pages: int = 1000
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    render: str = "auto"
    allow_hosts: Sequence[str] = ()

    @classmethod
    def of(cls, settings: Settings) -> "Scope":
        if settings.site_render not in RENDERING:
            with settings.naming_source("site_render"):
                raise InputError(f"--render is {settings.site_render!r}. Give auto, always or never.")
        paths = (tuple(map(_path, given)) for given in (settings.site_include, settings.site_exclude))
        return cls(settings.site_pages, next(paths), next(paths), settings.site_render, settings.allow_hosts)

    @property
    def key(self) -> list[str]:
        """What tells its index from that of the whole site."""
        parts = [*(f"+{path}" for path in self.include), *(f"-{path}" for path in self.exclude)]
        return sorted(parts) + [self.render] * (self.render != "auto")

    def has(self, path: str) -> bool:
        included = not self.include or any(_is_under(path, place) for place in self.include)
        return included and not any(_is_under(path, place) for place in self.exclude)


def _path(given: str) -> str:
    try:
        path = urlsplit(given).path if "://" in given else given
    except ValueError:
        path = "?"
    if "?" in given or "?" in path or "#" in path:
        raise InputError(f"{given!r} is not a path of a site. Give one such as /archive/, without a query.")
    return "/" + unquote(path).strip("/")


def _is_under(path: str, place: str) -> bool:
    """/news has /news, /news/ and /news/x, but not /newsletter. A star stands for anything."""
    pattern = ".*".join(map(re.escape, place.rstrip("/").split("*")))
    return re.match(f"{pattern}(?:/|$)", path) is not None
