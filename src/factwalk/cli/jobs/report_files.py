"""The files that --out names in the research commands."""

from collections.abc import Callable, Sequence
from pathlib import Path

from factwalk.cli.display.terminal import console, plain
from factwalk.outputs import check_output, write_output
from factwalk.researching.pages import report_format


class Reports:
    """They are checked before any work, and again once the inputs are known."""

    def __init__(
        self, paths: Sequence[Path] | None, force: bool, formats: Sequence[str] = ("md", "html")
    ) -> None:
        self._force = force
        self._formats = {path: report_format(path, formats) for path in paths or ()}
        self._inputs: Sequence[Path] = ()
        for path in self._formats:
            check_output(path, force=True)

    def check(self, inputs: Callable[[], Sequence[Path]]) -> None:
        self._inputs = inputs() if self._formats else ()
        for path in self._formats:
            check_output(path, self._inputs, force=self._force)

    def write(self, report: Callable[[str], bytes]) -> None:
        """`report` gives the content in a format."""
        for path, format in self._formats.items():
            write_output(path, report(format), self._inputs, force=self._force)
            console(stderr=True).print(plain(f"Report: {path}", "dim"), soft_wrap=True)
