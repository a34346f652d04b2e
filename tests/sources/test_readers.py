import codecs
import gzip
import json
import unicodedata
from pathlib import Path

import pytest

FORMS = {
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "blank lines": lambda text: f"\n\n{text}\n\n\n".encode(),
}
CLEAN = {
    "a.txt": "Café Müller\n\nZoë runs the café.\nIt opens at 9 – daily.\n",
    "a.md": "# Café Müller\n\nZoë runs the **café**.\nIt opens at 9 – daily.\n",
    "a.html": '<meta charset="utf-8"><h1>Café Müller</h1>\n<p>Zoë runs the\ncafé.<br>It opens at 9 – daily.',
    "a.jsonl": '{"title": "Café Müller", "text": "Zoë runs the café.\\nIt opens at 9 – daily."}\n',
}


def outline(document):
    return [(passage.heading, passage.text) for passage in document.passages]


@pytest.mark.parametrize("form", FORMS)
def test_files_as_people_save_them_read_like_the_clean_ones(corpus, form):
    clean = corpus(CLEAN).fingerprint()
    source = corpus({name: FORMS[form](text) for name, text in CLEAN.items()})
    read = [source.read(info.id) for info in source.documents()]
    assert [(d.title, outline(d)) for d in read] == 4 * [
        ("Café Müller", [("", "Zoë runs the café.\nIt opens at 9 – daily.")])
    ]
    assert source.fingerprint() == clean


def test_plain_text_has_headings_and_is_unwrapped(document):
    text = """Field Notes
===========

CHAPTER 1

~ Arrival ~
We reached the island after a long and stormy night, and met Captain
Reyes at the pier.
Weather: rain
Wind: strong

CHAPTER 2

- rope
- lamp
"""
    read = document("notes.txt", text)
    assert read.title == "Field Notes"
    assert outline(read) == [
        (
            "CHAPTER 1 › Arrival",
            "We reached the island after a long and stormy night, and met Captain Reyes at the pier.\n"
            "Weather: rain\nWind: strong",
        ),
        ("CHAPTER 2", "- rope\n- lamp"),
    ]


def test_markdown_has_links_and_references(corpus):
    text = """---
title: "On Moss"
tags: [plants, shade]
---
Moss is *old*, as [this note](notes/ferns%20too.md#top) says.

## References
1. Ada Lind. Lichens of the North. 2019.
2. Bo Ek, "Tides", 2020.
3. Cy Ost. Tides and their makers. 2021.
4. Di Ulm. Lichens of the Nortth.
5. Di Ulm. Lichens of the South.
"""
    others = {
        "notes/ferns too.md": "# Ferns\nGreen.",
        "l.md": "# Lichens of the North\nGrey.",
        "t.md": "# Tides\nWet.",
    }
    source = corpus({"moss.md": text, **others})
    moss = source.read(source.find("on moss").id)
    assert moss.passages[0].text == "tags: plants, shade\nMoss is old, as this note says."
    assert [source.find(link.target).title for link in moss.links] == ["Ferns"]
    found = [source.find(entry) for entry in moss.references]
    assert [info and info.title for info in found] == [
        "Lichens of the North",
        "Tides",
        None,
        "Lichens of the North",
        None,
    ]
    assert source.find("docs/t.md").title == "Tides"


def test_a_reference_may_take_several_lines(document):
    text = "Paper\n\nText.\n\nReferences\n\n[1] A. Lind.\nLichens. 2019.\n[2] B. Ek. Tides. [3] C. Ost. Moss."
    assert document("p.txt", text).references == ("A. Lind. Lichens. 2019.", "B. Ek. Tides.", "C. Ost. Moss.")


def test_html_keeps_the_main_text_and_its_structure(document):
    page = """<title>Kettle K2 | Shop</title><header><a href="/">Shop</a></header><nav>Home</nav>
    <h1>Kettle K2</h1><p hidden>Secret</p><p style="display: none">Secret</p><script>secret()</script>
    <p>Now <del>40</del> 30 &euro;.</p><h2>Data</h2><dl><dt>Colour</dt><dd>red</dd><dd>blue</dd></dl>
    <table><tr><th>Size<th>Litres<tr><td rowspan=2>big<td>2<tr><td>3</table>
    <div class="cookie-banner">We use cookies</div><footer>Imprint</footer>"""
    read = document("k.html", page)
    assert read.title == "Kettle K2"
    assert outline(read) == [
        ("", "Now 30 €."),
        ("Data", "Colour: red; blue\nSize | Litres\nbig | 2\nbig | 3"),
    ]


def test_a_long_table_repeats_its_header(document):
    rows = "".join(f"| item number {n} | {n} |\n" for n in range(200))
    passages = document("t.md", f"| name | count |\n|-|-|\n{rows}").passages
    assert len(passages) > 2
    assert all(passage.text.startswith("name | count\nitem") for passage in passages)


def test_a_page_in_the_encoding_that_it_declares(corpus):
    source = corpus(
        {"a.html": '<meta charset="shift_jis"><p>東京は日本の首都です。'.encode("shift_jis"), "b.txt": "京都"}
    )
    assert source.search("首都はどこ")[0].text == "東京は日本の首都です。"


def test_records_that_cannot_be_used_are_named_and_the_rest_are_read(corpus):
    lines = [
        '{" Title": "Twin", "TEXT": "One."}',
        "{oops",
        '{"title": "Twin", "text": "Two \\ud800."}',
        "[1]",
    ]
    source = corpus({"r.jsonl": "\n".join(lines), "s.json": json.dumps([{"title": 1984, "text": "Three."}])})
    read = [source.read(info.id) for info in source.documents()]
    assert [(d.title, d.passages[0].text) for d in read] == [
        ("Twin", "One."),
        ("Twin", "Two ."),
        ("1984", "Three."),
    ]
    assert [entry.reason[:15] for entry in source.skipped()] == ["line 2 is not v", 'line 4 has no "']


def test_bad_files_are_named_and_skipped(corpus, monkeypatch):
    monkeypatch.setattr("factwalk.sources.readers.MAX_FILE", 1_000_000)
    bad = {
        "empty.txt": (b"", "empty"),
        "binary.txt": (b"\x89PNG\0\1\2" * 9, "binary"),
        "large.txt": (b"word " * 300_000, "larger than the limit of 1 MB"),
        "deep.html": (b"<div>" * 5000 + b"deep", "nested too deeply"),
        "blank.html": (b"<script>app()</script>", "no text"),
        "slides.pptx": (b"PK", ".pptx files are not read"),
        "sheet.csv": (b"a,b", "factwalk import"),
    }
    source = corpus({"good.txt": "Fine.", ".hidden.txt": "No.", **{name: bad[name][0] for name in bad}})
    reasons = {Path(entry.source).name: entry.reason for entry in source.skipped()}
    assert reasons.keys() == bad.keys()
    assert [name for name in bad if bad[name][1] not in reasons[name]] == []
    assert [info.title for info in source.documents()] == ["good"]
    assert corpus().skipped() == source.skipped()


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("3 × 10<sup>8</sup>, 10<sup>−3</sup>, 2<sup>16</sup> or 10⁵", "3 × 10^8, 10^-3, 2^16 or 10^5"),
        ("It is 31<sup>4</sup> long.</p><p><sup>4</sup> At noon.", "It is 31 long.\n[4] At noon."),
        (
            "In 1902<sup><a href='#n'>7</a></sup>, 1903<sup>[8]</sup> and 1904<sup>1,2</sup>",
            "In 1902, 1903 and 1904",
        ),
        ("The 2<sup>nd</sup> hall has 40 m<sup>2</sup>.<sup>9</sup>", "The 2nd hall has 40 m²."),
        ("$19<sup>95</sup> for 3<sup>1</sup>/<sub>2</sub> cups", "$19.95 for 3 1/2 cups"),
    ],
)
def test_raised_text_makes_no_other_number(document, markup, text):
    assert document("r.html", f"<p>{markup}</p>").passages[0].text == text


def test_folded_panels_and_tabs_are_read_but_not_pop_ups(document):
    page = """<h1>Baths</h1>
    <button aria-expanded="false" aria-controls="a">Towels?</button><div id="a" hidden>Two euros.</div>
    <button>Lockers?</button><div style="display:none">Free.</div>
    <button aria-expanded="false" aria-controls="m">More</button>
    <ul id="m" class="menu" hidden><li>Log in</ul>
    <a data-toggle="tab" href="#one">Weekdays</a><a data-toggle="tab" href="#two">Sundays</a>
    <div id="one">Until nine.</div><div id="two" style="display: none">Until five.</div>"""
    assert [(passage.heading, passage.text) for passage in document("b.html", page).passages] == [
        ("", "Towels?\nTwo euros.\nLockers?\nFree."),
        ("Weekdays", "Until nine."),
        ("Sundays", "Until five."),
    ]
