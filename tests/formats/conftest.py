from pathlib import Path

import openpyxl
import pytest

from factwalk.errors import InputError
from factwalk.formats.imports.input_files import check_file, list_files
from factwalk.formats.imports.recognition import recognise
from factwalk.formats.options import ReadOptions, parse_rules
from factwalk.graphs.blocks import one_by_one
from factwalk.graphs.records import FactRecord, NodeRecord, Ref


class Files:
    """Writes files into a folder and reads them as graphs."""

    def __init__(self, folder: Path):
        self.folder = folder
        self.notices = []
        self.options = ReadOptions()
        self.mappings = {}

    def give(self, map="", **flags):
        self.options = ReadOptions(rules=parse_rules(map), **flags)

    def tables(self, **contents):
        return [self.write(content, f"{name}.csv") for name, content in contents.items()]

    def workbook(self, sheets, name="book.xlsx", adjust=lambda book: None):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        adjust(book)
        book.save(self.folder / name)
        return self.folder / name

    def write(self, content, name="graph.txt"):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def records(self, *sources):
        """A source is a path, or the content of a file."""
        paths = [s if isinstance(s, Path) else self.write(s, f"graph{n}.txt") for n, s in enumerate(sources)]
        files = [check_file(entry, self.options) for entry in list_files(paths)]
        for file in files:
            file.on_notice = self.notices.append
        graphs = recognise(files)
        self.mappings = {graph.mapping.table: graph.mapping for graph in graphs if graph.mapping}
        return [record for graph in graphs for record in one_by_one(graph.blocks())]

    def facts(self, *sources):
        """Facts as tuples, in which a node is its id and a literal is (text, kind)."""

        def plain(term):
            return term.id if isinstance(term, Ref) else (term.text, term.kind.value)

        return [
            (r.subject.id, r.relation, plain(r.object), *((key, *plain(v)) for key, v in r.qualifiers))
            for r in self.records(*sources)
            if isinstance(r, FactRecord)
        ]

    def edges(self, *sources):
        return [fact for fact in self.facts(*sources) if isinstance(fact[2], str)]

    def values(self, relation, *sources):
        return [fact[2] for fact in self.facts(*sources) if fact[1] == relation]

    def types(self, *sources):
        return {r.ref.id: r.types for r in self.records(*sources) if isinstance(r, NodeRecord)}

    def refusal(self, *sources):
        with pytest.raises(InputError) as caught:
            self.records(*sources)
        assert str(self.folder) in str(caught.value)
        return str(caught.value)


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path)
