import pytest

from factwalk.researching.concept_map.references import Resolver
from factwalk.sources import open_sources

LIBRARY = {
    "paper-7.md": "# Tides Under Ice Shelves\n\nAda Okafor and Jon Berg (2019)\n\nDOI: 10.5555/ice.77",
    "paper-8.md": "# Tides Under Ice Shelves in Winter\n\nAuthors: Ada Okafor\n\nYear: 2021",
    "paper-9.txt": "Does firn creep?\nBy Mia Dorn, 2019\nID: GL-09\n\nIt does, as we show at length.",
    "flow.md": "# Glacier flow\n\nIce moves downhill.",
}
CASES = {
    "As “Tides Under Ice Shelves” shows, ice bends.": "paper-7.md",
    "We extend *Tides Under Ice Shelves in Winter* here.": "paper-8.md",
    "We follow Tides Under Ice Shelves and add wind.": "paper-7.md",
    "However, Okafor and Berg (2019) disagree.": "paper-7.md",
    "Ice bends (Okafor, 2021).": "paper-8.md",
    "See [this](paper-9.txt).": "paper-9.txt",
    "The data are in paper-9.txt.": "paper-9.txt",
    "Report GL-9 has the data.": "paper-9.txt",
    "Compare Paper 8.": "paper-8.md",
    "Ice bends [7].": "paper-7.md",
    "See [[flow]].": "flow.md",
    "It is at doi:10.5555/ice.77.": "paper-7.md",
    'We ask, with "Does firn creep?", how fast.': "paper-9.txt",
    "Ice bends [7].\n\n## References\n\n[7] Dorn, M. Does firn creep? Ice Letters, 2019.": "paper-9.txt",
    "## References\n\n- Okafor, A., Berg, J. (2019). Tides under ice shelfs. Ice Letters.": "paper-7.md",
    "## References\n\n1. Glacier flow\n": "flow.md",
    "References: GL-09": "paper-9.txt",
    "We measure glacier flow and tides under ice shelves.": None,
    "We extend “Tides Under Ice Shelves Revisited”.": None,
    "Berg (2019) and Okafor (2003) are elsewhere.": None,
    "Okafor (2021) says so.\n\n## References\n\nOkafor, A. (2021). Sea ice in the Weddell Sea.": None,
    "## References\n\nLee, K. (1960). Tides Under Ice Shelves. Polar Press.": None,
    "## Cited by\n\n- Tides Under Ice Shelves": None,
}


@pytest.fixture(scope="module")
def resolved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("papers")
    citing = {f"paper-{100 + n}.md": text for n, text in enumerate(CASES)}
    for name, text in LIBRARY.items():
        (folder / name).write_text(text, encoding="utf-8")
    for name, text in citing.items():
        (folder / name).write_text(
            f"# On {name[6:9]} things\n\nThis is our study.\n\n{text}", encoding="utf-8"
        )
    with open_sources(folder) as source:
        resolver = Resolver(source, "ice", None)
        return {
            text: resolver.references(source.read(source.find(str(folder / name)).id))
            for name, text in citing.items()
        }


@pytest.mark.parametrize(("text", "file"), CASES.items())
def test_a_reference_leads_to_its_document_and_a_near_miss_to_none(resolved, text, file):
    found = list(resolved[text].found.values())
    assert [reference.card.file for reference in found] == ([file] if file else [])
    assert all(reference.quote and reference.quote in reference.passage.text for reference in found)


def test_an_entry_that_matches_nothing_is_listed(resolved):
    [text] = (text for text in CASES if "Lee, K." in text)
    assert resolved[text].unresolved == ["Lee, K. (1960). Tides Under Ice Shelves. Polar Press."]
