import io
import zipfile
from pathlib import Path

import docx
import pytest
from docx.oxml.parser import parse_xml

PICTURE = "q 500 0 0 700 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"
LOCK = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}> >> /ID [<01> <01>]"


def pdf(*pages, trailer=""):
    """Each page is a list of (type size, height, text), or the page's drawing commands."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        # "~" is the typographic hyphen, with which browsers break words.
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding << /Differences [126 /uni2010] >> >>",
    ]
    for page in pages:
        if not isinstance(page, str):
            page = "\n".join(f"BT /F {size} Tf 50 {y} Td ({text}) Tj ET" for size, y, text in page)
        resources = "/MediaBox [0 0 600 800] /Resources << /Font << /F 3 0 R >> >>"
        objects.append(f"<< /Type /Page /Parent 2 0 R {resources} /Contents {len(objects) + 2} 0 R >>")
        objects.append(f"<< /Length {len(page)} >>\nstream\n{page}\nendstream")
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
    monkeypatch.setattr("factwalk.sources.readers.word._MAX_XML", 1_000_000)
    (skipped,) = corpus({name: content, "good.txt": "Fine."}).skipped()
    assert Path(skipped.source).name == name
    assert reason in skipped.reason


def test_a_pdf_that_took_too_long_is_tried_again(corpus, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("factwalk.sources.readers.pdf.MAX_SECONDS", 0)
        source = corpus({"slow.pdf": pdf([(11, 700, "At last.")]), "good.txt": "Fine."})
    assert "longer than the limit" in source.skipped()[0].reason
    assert corpus().search("last")[0].page == 1
