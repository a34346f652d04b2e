"""docutils' parser, made to take Sphinx's roles and directives, and to read nothing but the text it is given.

Nothing is registered with docutils, whose tables are shared with whatever else in the process uses it.
"""

import re
import textwrap
from typing import Any

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Parser, states
from docutils.statemachine import StringList

from factwalk.sources.content import Unreadable
from factwalk.sources.readers.plain import URL
from factwalk.text import word_set

# docutils' time grows with the square of a file's lines, of a table's, and of a paragraph's length.
_MOST_LINES, _MOST_CHARACTERS = 50_000, 5_000_000
_LONGEST_TABLE = 2000  # lines
_LONGEST_MARKED = 4000  # characters
_LONGEST_LINE = 20_000

_LEFT_TO_DOCUTILS = word_set("replace unicode table list-table csv-table")
_CODE = word_set(
    "code code-block sourcecode parsed-literal math doctest testcode testoutput ipython productionlist "
    "graphviz digraph mermaid"
)
_NO_TEXT = word_set(
    "image raw include literalinclude contents sectnum meta index role default-role default-domain date "
    "highlight currentmodule tabularcolumns target-notes testsetup testcleanup"
)
_ARGUMENT_IS_NO_TEXT = word_set("figure container class rst-class only ifconfig")
_SERIES = {
    "pep": "https://peps.python.org/pep-{:04}/",
    "rfc": "https://www.rfc-editor.org/rfc/rfc{}.html",
}
_OPTION = re.compile(r":[\w -]+:(?: |$)")
_TITLED = re.compile(r"(.*\S)\s+<([^<>]+)>", re.DOTALL)
_HEADERS = re.compile(r"\s*[\w-]+: .*\n(?:[ \t].*\n)*[\w-]+: ")


def parse(text: str) -> nodes.document:
    """Raises `Unreadable`. A reference that has a `label` leads to that label, in whichever file it is."""
    lines = text.splitlines()
    if len(lines) > _MOST_LINES or len(text) > _MOST_CHARACTERS:
        raise Unreadable(f"it has over {_MOST_LINES:,} lines or {_MOST_CHARACTERS:,} characters. Split it.")
    for number, line in enumerate(lines, 1):
        if len(line.expandtabs()) > _LONGEST_LINE:
            raise Unreadable(f"line {number} has over {_LONGEST_LINE:,} characters. Wrap it.")
    settings = frontend.get_default_settings(Parser)
    settings.file_insertion_enabled = settings.raw_enabled = settings.warning_stream = False
    settings.report_level = settings.halt_level = 5
    settings.line_length_limit = _LONGEST_LINE
    document = _Document(settings, utils.new_reporter("", settings), source="")
    parser = Parser(rfc2822=bool(_HEADERS.match(text)), inliner=_Inliner())
    parser.state_classes = _STATES
    try:
        parser.parse(text, document)
    except (Unreadable, RecursionError):
        raise
    except Exception as error:  # docutils has no one error for input that it did not foresee
        raise Unreadable(
            f"it is not valid reStructuredText near line {document.current_line or 1}."
        ) from error
    return document


def _role(role: str, text: str) -> nodes.Node:
    titled = _TITLED.fullmatch(text)
    shown, target = titled.groups() if titled else ("", text)
    name = role.rpartition(":")[2].lower()
    if name in _SERIES and (number := re.fullmatch(r"(\d{1,6})(?:#.*)?", target)):
        address = _SERIES[name].format(int(number[1]))
        return nodes.reference("", shown or f"{name.upper()} {int(number[1])}", refuri=address)
    if name in ("doc", "download"):
        return nodes.reference("", shown or target, refuri=target + ".rst" * (name == "doc"))
    if name in ("ref", "numref"):
        return nodes.reference("", shown or target, label=nodes.fully_normalize_name(target))
    if name in ("sup", "superscript"):
        return nodes.superscript("", text)
    return nodes.inline("", (shown or text.lstrip("~!")) if role else text)


class _Document(nodes.document):
    def note_implicit_target(self, target: Any, msgnode: Any = None) -> None:
        """Keeps no table of names, in which each repeat costs more than the last."""

    note_explicit_target = note_implicit_target


class _Inliner(states.Inliner):
    def init_customizations(self, settings: Any) -> None:
        # It builds its patterns from the attributes of its own class alone.
        plain = states.Inliner()
        plain.init_customizations(settings)
        vars(self).update(vars(plain))
        # Its own search for e-mail addresses is very slow on long words.
        self.implicit_dispatch = [(URL, lambda match, _: [nodes.reference("", match[0], refuri=match[0])])]

    def parse(self, text: str, lineno: int, memo: Any, parent: Any) -> Any:
        found: list[nodes.Node] = []
        start = 0
        while start < len(text):
            end = start + _LONGEST_MARKED
            if end < len(text):
                middle = start + _LONGEST_MARKED // 2
                end = text.rfind(". ", middle, end) + 1 or text.rfind(" ", middle, end) + 1 or end
            found += super().parse(text[start:end], lineno, memo, parent)[0]
            start = end
        return found, []

    def interpreted(self, rawsource: str, text: str, role: str, lineno: int) -> Any:
        return [_role(role, utils.unescape(text))], []


class _Tolerant(states.Body):
    """Mixed into each of docutils' states, for the directives that it meets."""

    state_machine: Any

    def run_directive(self, directive: Any, match: Any, type_name: str, option_presets: Any) -> Any:
        if type_name.lower() in _LEFT_TO_DOCUTILS:
            return super().run_directive(directive, match, type_name, option_presets)  # type: ignore[no-untyped-call]
        return self.unknown_directive(type_name)

    def unknown_directive(self, type_name: str) -> Any:
        start = self.state_machine.line.index("::", self.state_machine.line.index(type_name)) + 2
        block, _, offset, blank_finish = self.state_machine.get_first_known_indented(start, strip_top=False)
        name, lines = type_name.lower(), list(block) or [""]
        blank = next((n for n, line in enumerate(lines) if n and not line), len(lines))
        options = next((n for n in range(1, blank) if _OPTION.match(lines[n])), blank)
        argument, content = lines[0].strip(), [*lines[1:options], *lines[blank:]]
        if name in _NO_TEXT or isinstance(self, states.SubstitutionDef):
            return [nodes.inline()], blank_finish
        if name in _CODE:
            return [nodes.literal_block("", textwrap.dedent("\n".join(content)))], blank_finish
        if name == "toctree":
            entries = [
                line.strip() for line in content if line.strip() not in ("", "self") and "*" not in line
            ]
            return [nodes.list_item("", _toctree_entry(entry)) for entry in entries], blank_finish
        if name in _ARGUMENT_IS_NO_TEXT:
            argument = ""
        elif argument[:1].isdigit():  # a version says nothing without "deprecated" or the like
            argument = f"{name}: {argument}"
        node = nodes.container()
        self.nested_parse(StringList([argument, *content], ""), offset, node)
        return [node], blank_finish

    def table(self, isolate_function: Any, parser_class: Any) -> Any:
        def isolate() -> Any:
            found = isolate_function()
            if len(found[0]) > _LONGEST_TABLE:
                raise Unreadable(f"a table has over {_LONGEST_TABLE:,} lines. Split it.")
            return found

        return super().table(isolate, parser_class)  # type: ignore[no-untyped-call]


def _toctree_entry(entry: str) -> nodes.Node:
    titled = _TITLED.fullmatch(entry)
    return _role(
        "download" if "://" in entry or (titled[2] if titled else entry).endswith((".rst", ".md")) else "doc",
        entry,
    )


def _state(original: type[states.RSTState]) -> type[states.RSTState]:
    """Nested blocks must be parsed by these states too. docutils knows a state by its name."""

    def init(self: Any, state_machine: Any, debug: bool = False) -> None:
        original.__init__(self, state_machine, debug)
        self.nested_sm_kwargs = {"state_classes": _STATES, "initial_state": "Body"}

    is_body = issubclass(original, states.Body)
    bases = (_Tolerant,) if original is states.Body else (original, _Tolerant) if is_body else (original,)
    return type(original.__name__, bases, {"__init__": init, "nested_sm_cache": _MACHINES})


_MACHINES: list[Any] = []
_STATES = tuple(map(_state, states.state_classes))
