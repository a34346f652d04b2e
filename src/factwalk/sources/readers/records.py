"""JSON Lines, or a JSON array, of records with a `title` and a `text`."""

import json
from collections.abc import Iterator

from factwalk.formats.textfile import TextFile
from factwalk.sources.content import MAX_FILE, Content, FileReading, Unreadable, clean, one_line
from factwalk.sources.readers.plain import line_block, read_plain

_TEXT_KEYS = ("text", "content", "contents", "body")
_NAMED_PROBLEMS = 5


def read_records(file: TextFile) -> FileReading:
    contents: list[Content] = []
    problems: list[str] = []
    for place, record in _records(file):
        try:
            contents.append(_content(record))
        except ValueError as error:
            problems.append(f"{place} {error}.")
    if len(problems) > _NAMED_PROBLEMS:
        problems[_NAMED_PROBLEMS:] = [f"{len(problems) - _NAMED_PROBLEMS:,} more records cannot be used."]
    return FileReading(contents, problems, records=True)


def _records(file: TextFile) -> Iterator[tuple[str, object]]:
    """Where each record is, and its value: an exception for a line that is not JSON."""
    start = file.head.lstrip()
    with file.open() as stream:
        if start.startswith("[") or start.partition("\n")[0].strip() == "{":
            text = stream.read(MAX_FILE + 1)
            if len(text) > MAX_FILE:
                raise Unreadable(f"it is over {MAX_FILE // 1_000_000} MB. Save it as JSON Lines.")
            try:
                whole = json.loads(text, strict=False)
            except ValueError as error:
                raise Unreadable(f"it is not valid JSON: {error}.") from error
            for number, record in enumerate(whole if isinstance(whole, list) else [whole], 1):
                yield f"record {number}", record
            return
        file.require_short_lines()
        for number, line in enumerate(stream, 1):
            # Files that were joined have a byte-order mark where each began.
            if line := line.strip().lstrip("\ufeff"):
                try:
                    yield f"line {number}", json.loads(line, strict=False)
                except (ValueError, RecursionError) as error:
                    yield f"line {number}", error


def _content(record: object) -> Content:
    if isinstance(record, Exception):
        raise ValueError("is not valid JSON")
    values = {key.strip().lower(): value for key, value in record.items()} if isinstance(record, dict) else {}
    text = next((values[key] for key in _TEXT_KEYS if values.get(key)), None)
    if isinstance(text, list) and all(isinstance(part, str) for part in text):
        text = "\n".join(text)
    if not isinstance(text, str) or not (text := clean(text).strip()):
        raise ValueError('has no "text". A record looks like {"title": "…", "text": "…"}')
    content = read_plain(text, titled=True) if "\n" in text else Content("", [line_block(text)])
    title = values.get("title")
    for version in filter(None, (content, content.identity)):
        version.title = one_line(str(title)) if isinstance(title, str | int | float) else ""
    return content
