"""What RDF/XML and JSON-LD need before the parser sees them. Nothing that they point to is ever fetched."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO
from xml.parsers import expat

from factwalk.formats.json_text import require_modest_json
from factwalk.formats.rdf.iris import JSON_LD_START
from factwalk.formats.textfile import MAX_LINE, TextFile
from factwalk.text import shorten

MAX_DEPTH = 100
MAX_ENTITY = 500  # characters that an XML entity may stand for

_CHARACTERS_AT_ONCE = 1 << 18
_DECLARATION = re.compile(r"\A\s*<\?xml\s[^>]*\?>")
_ENTITY = re.compile(r"""<!ENTITY\s+(\S+)\s+(?:"([^"]*)"|'([^']*)')?""")
_REFERENCE = re.compile(r"&([^;&\s]+);")

_SCHEMA_ORG = re.compile(r"https?://(?:www\.)?schema\.org/?(?:docs/jsonldcontext\.json(?:ld)?)?#?", re.I)
_SCHEMA_DATES = (
    "birthDate dateCreated dateIssued dateModified datePosted datePublished deathDate dissolutionDate "
    "endDate expires foundingDate orderDate previousStartDate priceValidUntil releaseDate startDate "
    "uploadDate validFrom validThrough validUntil"
)
# schema.org's context, as far as it bears on facts. Addresses such as `url` stay text.
_SCHEMA_CONTEXT = {
    "@vocab": "http://schema.org/",
    "schema": "http://schema.org/",
    "id": "@id",
    "type": "@type",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    **{name: {"@id": f"schema:{name}", "@type": "schema:Date"} for name in _SCHEMA_DATES.split()},
}


def rdf_xml_input(file: TextFile, stream: TextIO) -> str:
    """The start of the stream, without a declaration of the encoding that it no longer has.

    The whole file is checked first, since the RDF parser takes one that is cut off for complete.
    """
    lengths: dict[str, int] = {}
    checker = expat.ParserCreate()
    with file.open(0.0, 0.0) as whole:
        try:
            while text := whole.read(MAX_LINE) + whole.readline(MAX_LINE):
                _require_short_entities(file, text, lengths)
                checker.Parse(text)
            checker.Parse("", True)
        except expat.ExpatError as error:
            problem = f"the XML is malformed ({expat.ErrorString(error.code)})"
            advice = "Correct it, or copy the file again if it is cut off."
            raise file.error(f"{problem}. {advice}", error.lineno) from error
    return _DECLARATION.sub("", stream.read(1000))


def _require_short_entities(file: TextFile, text: str, lengths: dict[str, int]) -> None:
    """Ontologies abbreviate namespaces with entities, so short ones are allowed."""
    for entity in _ENTITY.finditer(text):
        name, value = entity[1], entity[2] or entity[3] or ""
        if entity.lastindex == 1:
            raise file.error(f"the XML entity {name!r} is not fetched or expanded. Write its text out.")
        lengths[name] = len(value) + sum(lengths.get(inner, 0) for inner in _REFERENCE.findall(value))
        if lengths[name] > MAX_ENTITY:
            limit = f"the limit of {MAX_ENTITY} characters"
            raise file.error(f"the XML entity {name!r} is longer than {limit}. Write its text out.")


def json_ld_inputs(file: TextFile, stream: TextIO) -> Iterator[str]:
    """Documents that together say what the file does: one, unless it is an export of ours."""
    start, line = "", 0
    if file.head.startswith(JSON_LD_START):
        start = stream.readline()
        lines = stream.readlines(_CHARACTERS_AT_ONCE)
        while more := stream.readlines(_CHARACTERS_AT_ONCE):
            if not all(text.startswith('{"@id"') and text.endswith("},\n") for text in lines):
                break
            yield _json_ld(file, start + "".join(lines).removesuffix(",\n") + "]}", line)
            lines, line = more, line + len(lines)
        start += "".join(lines + more)
    yield _json_ld(file, start + stream.read(), line)


def _json_ld(file: TextFile, text: str, lines_left_out: int) -> str:
    """The document, with schema.org's context written out in place of its address."""
    require_modest_json(file, text)
    try:
        return json.dumps(_offline(file, json.loads(text), 0))
    except json.JSONDecodeError as error:
        problem = (
            f"this is not valid JSON ({error.msg}). Correct it, or copy the file again if it is cut off."
        )
        raise file.error(problem, error.lineno + lines_left_out) from error
    except RecursionError as error:
        raise _too_deep(file) from error
    except ValueError as error:
        raise file.error("a number has thousands of digits. Write it as a string.") from error


def _offline(file: TextFile, value: Any, depth: int) -> Any:
    if depth > MAX_DEPTH:
        raise _too_deep(file)
    if isinstance(value, list):
        return [_offline(file, item, depth + 1) for item in value]
    if not isinstance(value, dict):
        return value
    members = {key: _offline(file, item, depth + 1) for key, item in value.items()}
    if "@context" in members:
        contexts = members["@context"] if isinstance(members["@context"], list) else [members["@context"]]
        members["@context"] = [_context(file, context) for context in contexts]
    return members


def _context(file: TextFile, context: Any) -> Any:
    if isinstance(context, dict) and isinstance(context.get("@import"), str):
        return _context(file, context.pop("@import")) | context
    if not isinstance(context, str):
        return context
    if _SCHEMA_ORG.fullmatch(context):
        return _SCHEMA_CONTEXT
    raise file.error(
        f"its @context is kept at {shorten(context, 120)}, and factwalk fetches no context (schema.org's is "
        "built in). Put that document's @context in place of the address, or export the graph as Turtle."
    )


def _too_deep(file: TextFile) -> Exception:
    return file.error(f"the JSON is nested beyond the limit of {MAX_DEPTH}. Flatten it.")
