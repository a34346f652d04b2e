"""Which pages and names give the rows."""

from factwalk.researching.matrix.selection import Solutions

FIELDS = "Price: $9\n\nWeight: 2 kg"


def test_spellings_merge_and_siblings_do_not():
    spellings = ["zorba k2", "Zorba K2", "ZORBA K-2", "Acme Zorba K2", "Volt", "Volt Pro", "Voltrix"]
    names = Solutions({}).with_names(spellings)
    assert list(names.spellings) == ["Zorba K2", "Volt", "Volt Pro", "Voltrix"]
    assert names.mentioned("The Volt Pro beats the ZORBA K-2.") == ["Zorba K2", "Volt Pro"]


def test_a_catalogue_of_data_sheets_has_a_row_to_each_section(compare):
    sheets = "".join(f"\n\n## {name}\n\n{FIELDS}" for name in ("Norvik", "Quill", "Ordering"))
    matrix = compare({"all.md": f"# Spring Catalogue\n\nOur electric kettles.{sheets}"})
    assert (matrix.solutions, {cell.value for cell in matrix.cells}) == (["Norvik", "Quill"], {"$9", "2 kg"})


def test_a_page_about_another_kind_of_thing_gives_no_row_and_no_cell(compare):
    pages = {"a.md": f"# Quill\n\n{FIELDS}", "b.md": "# Torqa\n\nA drill, sold with Quill.\n\nPower: 9 W"}
    matrix = compare(pages)
    assert (matrix.solutions, matrix.features) == (["Quill"], ["Price", "Weight"])


def test_a_name_that_the_page_lacks_gives_no_row(compare, model, monkeypatch):
    monkeypatch.setattr(model, "_named", lambda text: ["Quill"])
    assert compare({"a.md": f"# Electric kettles\n\n{FIELDS}"}).solutions == []


def test_those_who_use_a_page_s_subject_get_no_row(compare, model, monkeypatch):
    def subject(text, request):
        return "none" if "Norvik" in text else "Quill | 1"

    monkeypatch.setattr(model, "_subject", subject)
    page = "# Quill\n\nQuill boils water. It is small.\n\n## Users\n\nNorvik sells electric kettles."
    assert compare({"a.md": page}).solutions == ["Quill"]
