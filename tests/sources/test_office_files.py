import io
import zipfile
from pathlib import Path

import docx
import pytest
from docx.oxml.ns import nsmap
from docx.oxml.parser import parse_xml

PICTURE = "q 500 0 0 700 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"
LOCK = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}> >> /ID [<01> <01>]"


def pdf(*pages, trailer="", fields=(), letters=None):
    """Each page is a list of (type size, height, text), or the page's drawing commands.

    `fields` are the entries of a form's widgets. `letters` gives the text of some of the font's codes.
    """
    widgets = " ".join(f"{5 + 2 * len(pages) + n} 0 R" for n in range(len(fields)))
    mapped = f"/ToUnicode {4 + 2 * len(pages)} 0 R" if letters else ""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R /AcroForm << /Fields [{widgets}] >> >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        # "~" is the typographic hyphen, with which browsers break words.
        f"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica {mapped}"
        " /Encoding << /Differences [126 /uni2010] >> >>",
    ]
    for page in pages:
        if not isinstance(page, str):
            page = "\n".join(f"BT /F {size} Tf 50 {y} Td ({text}) Tj ET" for size, y, text in page)
        resources = f"/Annots [{widgets}] /MediaBox [0 0 600 800] /Resources << /Font << /F 3 0 R >> >>"
        objects.append(f"<< /Type /Page /Parent 2 0 R {resources} /Contents {len(objects) + 2} 0 R >>")
        objects.append(f"<< /Length {len(page)} >>\nstream\n{page}\nendstream")
    codes = " ".join(
        f"<{ord(code):02x}> <{text.encode('utf-16-be').hex()}>" for code, text in (letters or {}).items()
    )
    cmap = "1 begincodespacerange <00> <ff> endcodespacerange "
    cmap += f"{len(letters or ())} beginbfchar {codes} endbfchar"
    objects.append(f"<< /Length {len(cmap)} >>\nstream\n{cmap}\nendstream")
    objects += [f"<< /Type /Annot /Subtype /Widget /F 4 {field} >>" for field in fields]
    text, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    end = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {trailer} >>\nstartxref\n{len(text)}\n%%EOF\n"
    return (text + table + end).encode()


def test_a_pdf_keeps_title_headings_and_pages(corpus):
    first = [
        (24, 740, "Bridges"),
        (16, 700, "Arches"),
        (11, 680, "An arch carries its load by com-"),
        (11, 666, "pression alone, as the builders of"),
        (11, 652, "Rome knew well."),
        (9, 30, "1"),
    ]
    second = [(16, 700, "Cables"), (11, 680, "A cable carries it by tension."), (9, 30, "Page 2 of 3")]
    source = corpus({"b.pdf": pdf(first, second, PICTURE)})
    passages = source.read(source.documents()[0].id).passages
    assert [(p.title, p.heading, p.page, p.text) for p in passages] == [
        (
            "Bridges",
            "Arches",
            1,
            "An arch carries its load by compression alone, as the builders of Rome knew well.",
        ),
        ("Bridges", "Cables", 2, "A cable carries it by tension."),
    ]
    assert "page 3" in source.skipped()[0].reason


def test_words_that_a_line_broke_are_joined(document):
    lines = [
        "The well-known firm had nine hundred empl~",
        "oyees, and built a number of very well-",
        "known bridges for the line of the Anglo~",
        "Persian company.",
    ]
    read = document("f.pdf", pdf([(11, 700 - 14 * n, line) for n, line in enumerate(lines)]))
    assert read.passages[0].text == (
        "The well-known firm had nine hundred employees, and built a number of very well-known bridges "
        "for the line of the Anglo-Persian company."
    )


def test_a_sentence_belongs_to_the_page_on_which_it_begins(document):
    read = document(
        "s.pdf", pdf([(11, 90, "Anglers asked for its re~")], [(11, 700, "moval. It went in 2019.")])
    )
    assert [(p.page, p.text) for p in read.passages] == [
        (1, "Anglers asked for its removal."),
        (2, "It went in 2019."),
    ]


def test_running_heads_are_left_out_wherever_the_file_lists_them(document):
    texts = ["The dam was built in the years after the war, by a local firm.", "It stood for half a century."]
    pages = [
        [(8, 780, "Dams 41"), (8, 30, f"Sheet {n} | Internal"), (8, 42, f"Note {n * n}"), (11, 700, text)]
        for n, text in enumerate(texts, 17)
    ]
    read = document("d.pdf", pdf(*pages))
    assert [p.text for p in read.passages] == [f"Note 289\n{texts[0]}", f"Note 324\n{texts[1]}"]


def test_a_word_file_keeps_headings_tables_and_tracked_insertions(document):
    file = docx.Document()
    file.add_heading("Handbook", 0)
    file.add_heading("Leave", 1)
    inserted = (
        '<w:ins xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:r><w:t>30 days.'
    )
    file.add_paragraph("Staff get ")._p.append(parse_xml(inserted + "</w:t></w:r></w:ins>"))
    file.add_heading("Offices", 2)
    table = file.add_table(2, 3)
    for number, text in enumerate(["City", "Desks", "Head", "Lyon", "12", "Zoë"]):
        table.cell(*divmod(number, 3)).text = text
    file.save(saved := io.BytesIO())
    read = document("h.docx", saved.getvalue())
    assert [(p.title, p.heading, p.text) for p in read.passages] == [
        ("Handbook", "Leave", "Staff get 30 days."),
        ("Handbook", "Leave › Offices", "City | Desks | Head\nLyon | 12 | Zoë"),
    ]


def text_of(read):
    return "\n".join(passage.text for passage in read.passages)


def drawn(*words):
    """Each is (x, y, text), and may have a type size."""
    return "\n".join(f"BT /F {[*size, 10][0]} Tf {x} {y} Td ({text}) Tj ET" for x, y, text, *size in words)


LOANS = [
    ["Tool", "Lent to", "Days"],
    ["Hand saw", "Una Birk", "3"],
    ["Ladder", "", "14"],
    ["Drill", "Tom Eke", "1"],
]
CELLS = [
    (50 + 90 * x, 700 - 14 * y, cell) for y, row in enumerate(LOANS) for x, cell in enumerate(row) if cell
]
GRID = " ".join(f"{47 + 90 * x} {696 - 14 * y} 90 14 re S" for x in range(3) for y in range(4))


@pytest.mark.parametrize(
    "page",
    [
        drawn(*CELLS),
        drawn(*CELLS[::-1]),
        drawn(*sorted(CELLS, key=lambda cell: cell[0])),
        f"{GRID} {drawn(*sorted(CELLS, key=lambda cell: cell[2]))}",
        f"0 1 -1 0 750 0 cm {GRID} {drawn(*CELLS)}",
    ],
    ids=["by rows", "from the end", "by columns", "ruled, in any order", "sideways"],
)
def test_a_table_in_a_pdf_keeps_its_rows_however_it_is_drawn(document, page):
    assert text_of(document("t.pdf", pdf(page))) == "\n".join(" | ".join(row) for row in LOANS)


def test_wrapped_cells_stay_in_their_row_and_a_table_goes_on_over_pages(corpus):
    header = [(50, 700, "Tool"), (150, 700, "State"), (250, 700, "Days")]
    first = [(50, 674, "Saw"), (150, 680, "Blunt after"), (150, 668, "the winter"), (250, 674, "3")]
    second = [(50, 680, "Awl"), (150, 680, "New"), (250, 680, "9")]
    source = corpus({"t.pdf": pdf(drawn(*header, *first), drawn(*header, *second))})
    blocks = source.content(source.documents()[0].id).blocks
    assert [(b.kind, b.level == blocks[0].level, b.page, b.cells) for b in blocks] == [
        ("header", True, 1, ("Tool", "State", "Days")),
        ("row", True, 1, ("Saw", "Blunt after the winter", "3")),
        ("row", True, 2, ("Awl", "New", "9")),
    ]


def test_columns_of_prose_are_no_table(document):
    lines = [f"and the mill ground corn in year {n}" for n in range(8)]
    page = drawn(*((50 + 250 * (n // 4), 700 - 12 * (n % 4), line) for n, line in enumerate(lines)))
    assert text_of(document("c.pdf", pdf(page))) == " ".join(lines)


def test_raised_text_in_a_pdf(document):
    line = "BT /F 10 Tf 50 {} Td ({}) Tj /F 6 Tf 4 Ts ({}) Tj /F 10 Tf 0 Ts ({}) Tj ET"
    page = [line.format(700, "Cells: 10", 9, " a litre."), line.format(686, "Depth: 31", 4, " metres.")]
    read = document("r.pdf", pdf(" ".join([*page, drawn((50, 60, "4 At noon.", 7))])))
    assert text_of(read) == "Cells: 10^9 a litre.\nDepth: 31 metres.\n4 At noon."


def test_a_form_s_values_follow_their_labels(document):
    labels = drawn((50, 700, "Keeper:"), (50, 670, "Phone:"), (70, 640, "Insured"), (50, 610, "Hives"))
    fields = [
        "/FT /Tx /T (f1) /V (Una Birk) /Rect [100 695 200 712]",
        "/FT /Tx /T (f2) /Rect [100 665 200 682]",
        "/FT /Btn /T (f3) /V /Yes /AS /Yes /AP << /N << /Yes 5 0 R >> >> /Rect [50 637 64 651]",
        "/FT /Tx /T (f4) /V (12) /Rect [50 588 150 606]",
        "/FT /Tx /T (f5) /TU (Remarks) /V (None) /Rect [50 300 150 318]",
    ]
    read = document("f.pdf", pdf(labels, fields=fields))
    assert text_of(read) == "Keeper: Una Birk\nPhone: –\nInsured: yes\nHives: 12\nRemarks: None"


@pytest.mark.parametrize("lam_alef", ["لا", "\ufefb"])
def test_arabic_is_read_from_the_right_with_its_ligatures_and_numbers(document, lam_alef):
    letters = {"a": "س", "b": lam_alef, "c": "م", "d": "ع", "e": "ا"}
    read = document("a.pdf", pdf(drawn((50, 700, ".2019 ced cba")), letters=letters))
    assert text_of(read) == "سلام عام 2019."


def word(body, numbering="", strict=False):
    main = "http://purl.oclc.org/ooxml/wordprocessingml/main" if strict else nsmap["w"]
    relation = '<Relationships><Relationship Id="1" Type="x/{}" Target="{}.xml"/></Relationships>'
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_rels/.rels", relation.format("officeDocument", "word/document"))
        archive.writestr("word/_rels/document.xml.rels", relation.format("numbering", "numbering"))
        archive.writestr(
            "word/document.xml", f'<w:document xmlns:w="{main}"><w:body>{body}</w:body></w:document>'
        )
        archive.writestr("word/numbering.xml", f'<w:numbering xmlns:w="{main}">{numbering}</w:numbering>')
    return saved.getvalue()


def run(text, style=""):
    return f"<w:r><w:rPr>{style}</w:rPr><w:t>{text}</w:t></w:r>"


@pytest.mark.parametrize("strict", [False, True])
def test_word_s_automatic_numbers(document, strict):
    level = '<w:lvl w:ilvl="{}"><w:start w:val="1"/><w:numFmt w:val="{}"/><w:lvlText w:val="{}"/></w:lvl>'
    levels = [
        (0, "decimal", "%1."),
        (1, "lowerLetter", "%1(%2)"),
        (2, "upperRoman", "%3"),
        (3, "bullet", "o"),
    ]
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'
    numbering = (
        f'<w:abstractNum w:abstractNumId="5">{"".join(level.format(*one) for one in levels)}</w:abstractNum>'
    )
    for id, more in enumerate(["", restart], 1):
        numbering += f'<w:num w:numId="{id}"><w:abstractNumId w:val="5"/>{more}</w:num>'
    clause = (
        '<w:p><w:pPr><w:numPr><w:numId w:val="{}"/><w:ilvl w:val="{}"/></w:numPr></w:pPr>'
        + run("x")
        + "</w:p>"
    )
    places = [(1, 0), (1, 1), (1, 1), (1, 2), (1, 3), (1, 0), (1, 1), (0, 0), (2, 0), (2, 0)]
    read = document("n.docx", word("".join(clause.format(*place) for place in places), numbering, strict))
    assert text_of(read).split("\n") == [
        "1. x",
        "1(a) x",
        "1(b) x",
        "I x",
        "x",
        "2. x",
        "2(a) x",
        "x",
        "7. x",
        "8. x",
    ]


def test_content_controls_keep_a_row_s_cells_in_place(document):
    def cell(text):
        return f"<w:tc><w:p>{run(text)}</w:p></w:tc>"

    def control(content, settings=""):
        return f"<w:sdt><w:sdtPr>{settings}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"

    rows = [
        f"<w:tr>{cell('Tool')}{cell('Lent to')}{cell('Days')}</w:tr>",
        control(f"<w:tr>{cell('Saw')}{control(cell('Una'))}{cell('3')}</w:tr>"),
        f"<w:tr>{cell('Awl')}{control(cell('Click here'), '<w:showingPlcHdr/>')}{cell('9')}</w:tr>",
    ]
    power = run("Cells: 10") + run("9", '<w:vertAlign w:val="superscript"/>') + run(" draft", "<w:vanish/>")
    read = document("c.docx", word(f"<w:tbl>{''.join(rows)}</w:tbl><w:p>{power}</w:p>"))
    assert text_of(read) == "Tool | Lent to | Days\nSaw | Una | 3\nAwl |  | 9\nCells: 10^9"


def test_a_small_word_file_of_endless_markup_is_refused(corpus):
    (skipped,) = corpus({"e.docx": word("<w:p/>" * 2_000_000), "good.txt": "Fine."}).skipped()
    assert "far more markup than text" in skipped.reason


def swollen():
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", " " * 2_000_000)
    return saved.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("scan.pdf", pdf(PICTURE), "scanned"),
        ("locked.pdf", pdf([(11, 700, "Secret")], trailer=LOCK), "encrypted"),
        ("cut.pdf", pdf([(11, 700, "Text")])[:60], "damaged"),
        ("locked.docx", b"\xd0\xcf\x11\xe0" + bytes(600), "encrypted"),
        ("cut.docx", swollen()[:100], "damaged"),
        ("swollen.docx", swollen(), "unpacks to more than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_named(corpus, monkeypatch, name, content, reason):
    monkeypatch.setattr("factwalk.sources.readers.word_package._MAX_XML", 1_000_000)
    (skipped,) = corpus({name: content, "good.txt": "Fine."}).skipped()
    assert Path(skipped.source).name == name
    assert reason in skipped.reason


def test_a_pdf_that_took_too_long_is_tried_again(corpus, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("factwalk.sources.readers.pdf.MAX_SECONDS", 0)
        source = corpus({"slow.pdf": pdf([(11, 700, "At last.")]), "good.txt": "Fine."})
    assert "longer than the limit" in source.skipped()[0].reason
    assert corpus().search("last")[0].page == 1
