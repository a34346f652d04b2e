import pytest

from factwalk.researching.concept_map.references import Resolver
from factwalk.sources import open_sources
from factwalk.testing.loopback_web import LoopbackWeb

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


@pytest.fixture
def refer(tmp_path):
    """`refer(files, name, text)` writes them all, and gives the references of the last by file name."""

    def references(files, name, text):
        for path, content in {**files, name: text}.items():
            (tmp_path / "all" / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "all" / path).write_text(content, encoding="utf-8")
        with open_sources(tmp_path / "all") as source:
            document = source.read(source.find(str(tmp_path / "all" / name)).id)
            found = Resolver(source, "ovens", None).references(document).found.values()
        assert all(reference.quote and reference.quote in reference.passage.text for reference in found)
        return {reference.card.file: reference.quote for reference in found}

    return references


def proposal(number, text="It bakes."):
    return (
        f"- Feature Name: oven_{number}\n"
        f"- BIP PR: [bake/bips#{number}](https://forge.example/bake/bips/pull/{number})\n"
        f"- Issues:\n  - bake/oven#9{number}\n\n# Summary\n\n{text}\n\n# Motivation\n\nBread.\n"
    )


GAS, WOOD = "0243-gas-ovens.md", "1105-wood_ovens.md"
PROPOSALS = {f"text/{GAS}": proposal(243), f"text/{WOOD}": proposal(1105), "README.md": "About us."}


@pytest.mark.parametrize(
    ("text", "files"),
    [
        ("This extends BIP 1105.", [WOOD]),
        ("This extends BIP #243.", [GAS]),
        ("This proposal extends both BIP-0243 and the later BIP\n1105 at once.", [GAS, WOOD]),
        ("This extends BIPs 7, 243 and 1105.", [GAS, WOOD]),
        ("It began in BIP PR 243.", [GAS]),
        ("It began in bake/bips#243.", [GAS]),
        ("See [that](0243-gas-ovens.md#design).", [GAS]),
        ("See [that](./0243-gas-ovens).", [GAS]),
        ("See [that](../accepted/0243-gas-ovens.html).", [GAS]),
        ("See [that](0243-its-earlier-name.md).", [GAS]),
        ("See [that](https://forge.example/bake/bips/blob/main/text/0243-gas-ovens.md#x).", [GAS]),
        ("See [that](https://bake.example/1105-wood_ovens.html).", [WOOD]),
        ("See [that][it].\n\n[it]: https://forge.example/bake/bips/pull/243#comment-1", [GAS]),
        ("See [that](https://forge.example/bake/bips/pull/243/files).", [GAS]),
        ("See [that](https://forge.example/bake/bips/issues/243).", [GAS]),
        ("See https://forge.example/bake/bips/pull/1105.", [WOOD]),
        ("It is tracked in bake/oven#243 and bake/oven#9243.", []),
        ("See [that](https://forge.example/bake/oven/pull/243).", []),
        ("See brew/bips#243 and [that](https://forge.example/brew/bips/pull/243).", []),
        ("See [BIP 243](https://coins.example/html/bip243). BIP 243 is long.", []),
        ("See COIN BIP 243, PR 243, issue #243, [243], BIP 2430 and BIP 243.5.", []),
        ("See [that](https://forge.example/brew/kettle/blob/main/README.md).", []),
        ("See [that](https://bake.example/0243-gas-ovens.png).", []),
    ],
)
def test_a_proposal_is_found_by_its_number_or_address_and_another_series_is_not(refer, text, files):
    assert sorted(refer(PROPOSALS, "text/2000-new.md", proposal(2000, text))) == files


@pytest.mark.parametrize(
    ("files", "text", "found"),
    [
        ({"adr/0007-gas.md": "Gas."}, "As ADR 7 says.", True),
        ({"bips/0007-gas.md": "Gas."}, "As bake/bips#7 says.", True),
        ({"x/0007-gas.md": "# KIP 7: Gas\n\nHot."}, "As KIP-7 says.", True),
        ({"x/kip-7-gas.md": "Hot."}, "As KIP 7 says.", True),
        ({"x/0007-gas.md": "Gas.", "x/0008-oil.md": "Oil.", "b.md": "[DR 8](x/0008-oil.md)"}, "DR 7.", True),
        ({"x/0007-gas.md": "This DR is on gas.", "x/0008-oil.md": "This DR follows DR 7."}, "DR 7.", True),
        ({"x/07-gas.md": "Lesson: 7\n\nGas.", "x/08-oil.md": "Lesson: 8\n\nOil."}, "In lesson 7.", True),
        ({"x/07-gas.md": "Version: 7\n\nGas.", "x/08-oil.md": "Version: 1\n\nOil."}, "Version 7.", False),
        ({"python/03-loops.md": "Loops."}, "It needs Python 3.", False),
        ({"posts/2020-03-04-gas.md": "Gas."}, "Post 2020 it rose.", False),
        ({"a/adr/0007-gas.md": "Gas.", "b/adr/0007-oil.md": "Oil."}, "As ADR 7 says.", False),
        ({"peps/pep-0007.rst": "Gas."}, "See [it](https://forge.example/py/peps/pull/7).", False),
        ({"setup.md": "Plug it in."}, "See [it](https://forge.example/bake/oven/blob/main/setup.md).", True),
        ({"guide/setup.md": "Plug it in."}, "See [it](https://bake.example/guide/setup/).", True),
        ({"setup.md": "Plug it in."}, "See [it](https://brew.example/en/setup.html).", False),
    ],
)
def test_a_series_is_called_what_its_documents_call_it(refer, files, text, found):
    assert len(refer(files, "note.md", text)) == found


@pytest.mark.parametrize(
    "text",
    [
        ":pep:`484`",
        ":pep:`hints <484#x>`",
        "PEP 484",
        ":doc:`it </pep-0484>`",
        ":ref:`it <on-hints>`",
        "`it <pep-0484>`_",
    ],
)
def test_roles_lead_to_their_documents(refer, text):
    files = {"pep-0484.rst": "PEP: 484\nTitle: Type Hints\n\n.. _on-hints:\n\nThey help."}
    assert list(refer(files, "pep-0526.rst", f"It builds on {text}, not on :rfc:`484`.")) == ["pep-0484.rst"]


def test_the_quote_is_the_sentence_that_has_the_link(refer):
    text = "We are here.\n\nThere is more. It is [here](gas.md)."
    assert refer({"gas.md": "Gas."}, "note.md", text) == {"gas.md": "It is here."}


def test_without_a_web_part_no_link_is_fetched(refer):
    with LoopbackWeb({"/other.html": "<p>Other."}) as web:
        text = f"See [gas]({web.url}/{GAS}) and [more]({web.url}/other.html)."
        assert list(refer(PROPOSALS, "note.md", text)) == [GAS]
        assert not web.requests


def test_a_series_is_learnt_in_a_corpus_too_large_to_read(refer, monkeypatch):
    monkeypatch.setattr("factwalk.researching.concept_map.references._READ_WHOLE", 1)
    assert list(refer(PROPOSALS, "note.md", "As BIP 243 says.")) == [GAS]


def test_a_document_without_a_title_is_shown_by_its_name_and_found_by_its_number(tmp_path):
    files = {
        GAS: proposal(243),
        "kettle.md": "## Support Us\n\nGive.\n\n## Use\n\nBoil.",
        "toaster.md": "A fast toaster for everyone\n\n## Use\n\nToast.",
        "p.md": "**Tides Under Ice**\n\nIce bends.",
    }
    (tmp_path / "all").mkdir()
    for name, text in files.items():
        (tmp_path / "all" / name).write_text(text, encoding="utf-8")
    with open_sources(tmp_path / "all") as source:
        catalogue = Resolver(source, "ovens", None).catalogue
    shown = [card.titles[0] for card in catalogue.cards.values()]
    assert shown == ["0243-gas-ovens", "kettle", "Tides Under Ice", "toaster"]
    assert [card.file for name in ("243", "bip 243") for card in catalogue.named(name)] == [GAS, GAS]
