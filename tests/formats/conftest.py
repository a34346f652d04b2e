from pathlib import Path

import pytest

from factwalk.errors import InputError
from factwalk.formats.reading import recognise
from factwalk.formats.textfile import check_text
from factwalk.graphs.records import FactRecord, NodeRecord, Ref


class Files:
    """Writes files into a folder and reads them as graphs."""

    def __init__(self, folder: Path):
        self.folder = folder
        self.notices = []

    def write(self, content, name="graph.txt"):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def records(self, *sources):
        """A source is a path, or the content of a file."""
        paths = [s if isinstance(s, Path) else self.write(s, f"graph{n}.txt") for n, s in enumerate(sources)]
        files = [check_text(path) for path in paths]
        for file in files:
            file.on_notice = self.notices.append
        return [record for graph in recognise(files) for record in graph.records()]

    def facts(self, *sources):
        """Facts as tuples, in which a node is its id and a literal is (text, kind)."""

        def plain(term):
            return term.id if isinstance(term, Ref) else (term.text, term.kind.value)

        return [
            (r.subject.id, r.relation, plain(r.object), *((key, *plain(v)) for key, v in r.qualifiers))
            for r in self.records(*sources)
            if isinstance(r, FactRecord)
        ]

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
