"""reStructuredText, read through the HTML that it stands for."""

import re
from html import escape

from docutils import nodes

from factwalk.sources.content import FileReading, Unreadable, clean
from factwalk.sources.readers.markup import FULL_LINE, read_markup
from factwalk.sources.readers.plain import read_plain, runs_on
from factwalk.sources.readers.rst_parser import parse

_TAGS = {
    **dict.fromkeys(("paragraph", "line", "term", "attribution", "footnote", "citation"), "p"),
    **dict.fromkeys(("bullet_list", "enumerated_list"), "ul"),
    **dict.fromkeys(("literal_block", "doctest_block"), "pre"),
    **{name: name for name in ("strong", "table", "thead", "tbody")},
    "list_item": "li",
    "row": "tr",
    "superscript": "sup",
}
_LONGEST_CHAIN = 10  # of targets that name a target, and of substitutions within one
_MOST_SUBSTITUTED = 1_000_000  # characters
_ERROR = 3


def read_rst(text: str, base: str) -> FileReading:
    """A file whose structure cannot be made out is still text, and the reason is reported."""
    plain = read_plain(text)
    try:
        writer = _Writer(parse(clean(text)), is_local=base.startswith("file:"))
        content = read_markup(writer.html(writer.document), base, title_leads=True)
    except (Unreadable, RecursionError) as problem:
        reason = problem if isinstance(problem, Unreadable) else "it is nested too deeply."
        return FileReading([plain], [f"it is read as plain text, since {reason}"])
    content.title = writer.title or content.title
    content.labels, content.identity = sorted(writer.labels), plain.identity
    # Addresses that are only spelt out are among them, and must not be fetched.
    content.exits = []
    return FileReading([content])


class _Writer:
    """Resolves names itself, since docutils' transforms take more than linear time."""

    def __init__(self, document: nodes.document, *, is_local: bool) -> None:
        self.document, self.title = document, ""
        self._is_local = is_local
        targets = list(document.findall(nodes.target))
        self._targets = {name: t for t in targets[::-1] for name in t["names"]}
        self._anonymous = (target for target in targets if target.get("anonymous"))
        self.labels = {name for name, t in self._targets.items() if "refuri" not in t and "refname" not in t}
        self._substituting: list[str] = []
        self._substituted = 0

    def html(self, node: nodes.Node, depth: int = 0) -> str:
        if not isinstance(node, nodes.Element):
            return escape(node.astext())
        match node:
            case nodes.comment() | nodes.substitution_definition():
                return ""
            case nodes.system_message():
                return _unparsed(node)
            case nodes.section():
                return self._inside(node, depth + 1)
            case nodes.title():
                tag = f"h{min(depth, 6)}" if isinstance(node.parent, nodes.section) else "caption"
            case nodes.reference():
                address = self._address(node)
                return (
                    f'<a href="{escape(address)}">{self._inside(node)}</a>' if address else self._inside(node)
                )
            case nodes.substitution_reference():
                return self._substitution(node)
            case nodes.footnote_reference() | nodes.citation_reference():
                return f"[{escape(mark)}]" if (mark := node.astext() or node.get("refname")) else ""
            case nodes.footnote() | nodes.citation():
                return self._note(node)
            case nodes.field() | nodes.definition_list_item() | nodes.option_list_item():
                return self._entry(node)
            case nodes.option_group():
                return escape(node.astext())
            case nodes.entry():
                spans = f'colspan="{node.get("morecols", 0) + 1}" rowspan="{node.get("morerows", 0) + 1}"'
                return f"<td {spans}>{self._inside(node)}</td>"
            case _:
                tag = _TAGS.get(node.tagname, "")
        return f"<{tag}>{self._inside(node, depth)}</{tag}>" if tag else self._inside(node, depth)

    def _inside(self, node: nodes.Node, depth: int = 0) -> str:
        return "".join([self.html(child, depth) for child in node.children])

    def _address(self, reference: nodes.Element) -> str:
        if label := reference.get("label"):
            return label if self._is_local and label not in self.labels else ""
        node = next(self._anonymous, None) if reference.get("anonymous") else reference
        for _ in range(_LONGEST_CHAIN):
            if node is None or "refuri" in node:
                break
            node = self._targets.get(node.get("refname"))
        return str(node.get("refuri", "")) if node is not None else ""

    def _substitution(self, reference: nodes.Element) -> str:
        """One that is defined elsewhere, as Sphinx allows, keeps its name."""
        name = self.document.substitution_names.get(reference["refname"].lower())
        if name is None or name in self._substituting or len(self._substituting) > _LONGEST_CHAIN:
            return self._inside(reference)
        self._substituting.append(name)
        written = self._inside(self.document.substitution_defs[name])
        self._substituted += len(written) + len(self._substituting.pop())
        if self._substituted > _MOST_SUBSTITUTED:
            raise Unreadable("its substitutions grow too large.")
        return written

    def _note(self, note: nodes.Element) -> str:
        body = [child for child in note.children if not isinstance(child, nodes.label)]
        mark = note[0].astext() if len(body) < len(note) else "".join(note["names"])
        written = "".join(map(self.html, body))
        return written.replace("<p>", f"<p>[{escape(mark)}] ", 1) if mark else written

    def _entry(self, entry: nodes.Element) -> str:
        """A label and its value are one line. Lists and code under a label keep their own."""
        *terms, body = entry.children
        name, value = " ".join(term.astext() for term in terms), body.astext()
        label = " ".join(
            self.html(t) if isinstance(t, nodes.option_group) else self._inside(t) for t in terms
        )
        if "rfc2822" in entry.parent["classes"] and name.lower() == "title":
            self.title = " ".join(value.split())
        parts = [child for child in body.children if not isinstance(child, nodes.system_message)]
        if len(parts) > 1 or (parts and not isinstance(parts[0], nodes.paragraph)):
            return f"<p>{label}</p>{self._inside(body)}"
        written = self._inside(parts[0]) if parts else ""
        # A wrapped line that is indented too far parses as a definition.
        if isinstance(body, nodes.definition) and len(name) >= FULL_LINE and runs_on(name, value, full=True):
            return f"<p>{label} {written}</p>"
        return (
            f"<dl><dt>{label}</dt><dd>{written}</dd></dl>" if re.sub("<[^>]*>", "", written).strip() else ""
        )


def _unparsed(message: nodes.system_message) -> str:
    """After an error, such as a table out of line, the message has the only copy of the words."""
    blocks = message.findall(nodes.literal_block) if message["level"] >= _ERROR else ()
    lines = (line.strip("| ") for block in blocks for line in block.astext().splitlines())
    return "".join(f"<p>{escape(line)}</p>" for line in lines if re.match(r"(?!\.\. |:\S+:).*?[^\W_]", line))
