"""What is on a sheet besides one tidy table, in each kind of workbook."""

import zipfile
from datetime import date, timedelta

import pytest
import xlwt

CREW = [["sailor", "wage"], ["Ines", 410], ["Jon", 380], ["Kai", 395]]
PORTS = [["port", "country", "berths"], ["Kiel", "Germany", 12], ["Hull", "England", 7]]


def tables(files, path):
    files.records(path)
    return {name: (m.rows, [c.column for c in m.columns]) for name, m in files.mappings.items()}


def either(files, rows, as_text):
    if not as_text:
        return files.workbook({"Fleet": rows})
    return files.write("".join(",".join(str(cell or "") for cell in row) + "\n" for row in rows), "Fleet.csv")


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.parametrize(
    ("rows", "second"),
    [
        ([*CREW, [], *PORTS], "port"),
        ([["Wages"], *CREW, ["Total", 1185], [], [], ["Harbours"], *PORTS], "Harbours"),
        ([[*a, None, *b] for a, b in zip(CREW, [*PORTS, [None] * 3], strict=True)], "port"),
        ([[*a, None, *b] for a, b in zip(CREW, [[None] * 3, *PORTS], strict=True)], "port"),
    ],
)
def test_tables_beside_and_below_each_other(files, rows, second, as_text):
    assert tables(files, either(files, rows, as_text)) == {"Fleet": (3, CREW[0]), second: (2, PORTS[0])}


@pytest.mark.parametrize(
    "rows",
    [
        [["port", "2023", None, "in", "out"], ["Kiel", 1, None, 2, 3], ["Hull", 4, None, 5, 6]],
        [*CREW, [], ["Lena", "unpaid"], ["Max", 300], ["Nils", 310]],
    ],
)
def test_a_gap_within_one_table_parts_nothing(files, rows):
    assert list(tables(files, files.workbook({"Fleet": rows}))) == ["Fleet"]


@pytest.mark.parametrize(
    "rows",
    [
        [CREW[0], ["Deck"], *CREW[1:3], ["Galley"], CREW[3]],
        [["Deck"], *CREW[:3], [], ["Galley"], CREW[0], CREW[3]],
    ],
)
def test_a_heading_is_a_value_of_the_rows_below_it(files, rows):
    facts = files.facts(files.workbook({"Crew": rows}))
    sections = {fact[0]: fact[2][0] for fact in facts if fact[1] == "section"}
    assert sections == {"Ines": "Deck", "Jon": "Deck", "Kai": "Galley"}


def test_rows_with_only_a_name_are_no_headings(files):
    assert (
        tables(files, files.workbook({"Crew": [*CREW[:2], ["Lena"], CREW[2], ["Max"], CREW[3]]}))["Crew"][0]
        == 5
    )


def test_metadata_under_the_header_is_left_out_and_gives_units(files):
    days = [[date(2025, 3, day), day * 10, day] for day in range(1, 8)]
    path = files.workbook(
        {"Catch": [[None, "Cod", "Ling"], ["Unit", "kg", "t"], ["Code", "C1", "L4"], *days]}
    )
    assert tables(files, path) == {"Catch": (7, ["date", "cod", "ling"])}
    assert [(c.kind, c.unit) for c in files.mappings["Catch"].columns] == [
        ("date", ""),
        ("number", "kg"),
        ("number", "t"),
    ]


def test_a_count_is_no_key_and_a_dump_reads_as_it_means(files):
    paths = files.tables(
        harbours="Harbour,Ship number,closed,pilot\nKiel,4200,0,NULL\nHull,85,1,Jon\nOban,900,0,NULL\n",
        grades="gradeID,gradeText\n1,Able\n2,Ordinary\n",
    )
    assert [fact[1:] for fact in files.facts(*paths) if fact[0] == "Kiel"][1:] == [
        ("ship number", ("4200", "number")),
        ("closed", ("false", "boolean")),
    ]
    assert files.values("name", *paths) == [("Able", "text"), ("Ordinary", "text")]


def test_a_category_in_any_letter_case_is_one_value(files):
    (path,) = files.tables(calls="id,port,token\n1,KIEL,aB1\n2,Kiel,Ab1\n3,kiel,ab1\n4,Hull,AB1\n")
    assert {text for text, _ in files.values("port", path)} == {"Kiel", "Hull"}
    assert len(set(files.values("token", path))) == 4


def test_a_quote_may_be_written_after_a_backslash(files):
    (path,) = files.tables(parts='id,size,shelf\na,"3\\" bolt, zinc",1\nb,"the \\"big\\"",2\n')
    assert files.values("size", path) == [('3" bolt, zinc', "text"), ('the "big"', "text")]


# One sheet in each format: A2:A3 and D2:D3 are merged, row 4 and column E are hidden.
HEADER = ["voyage", "fare", "at sea", "toll", "pin"]
ROWS = [["V1", 10, 1.5, 30, "s1"], [None, 20, 0.25, None, "s2"], ["V2", 30, 2, 5, "s3"]]
EURO, DOLLAR = "[$€-407]#,##0.00", '"$"#,##0'


def as_xlsx(files, last=EURO):
    def adjust(book):
        sheet = book["Log"]
        for row, pattern in zip((2, 3, 4), (EURO, EURO, last), strict=True):
            sheet.cell(row, 2).number_format = pattern
            sheet.cell(row, 3, timedelta(ROWS[row - 2][2])).number_format = "[h]:mm"
        sheet.merge_cells("A2:A3")
        sheet.merge_cells("D2:D3")
        sheet.row_dimensions[4].hidden = sheet.column_dimensions["E"].hidden = True

    return files.workbook({"Log": [HEADER, *ROWS]}, adjust=adjust)


def as_strict(files):
    with zipfile.ZipFile(as_xlsx(files)) as old, zipfile.ZipFile(files.folder / "strict.xlsx", "w") as new:
        for name in old.namelist():
            text = old.read(name).replace(
                b"schemas.openxmlformats.org/spreadsheetml/2006", b"purl.oclc.org/ooxml/spreadsheetml"
            )
            new.writestr(
                name,
                text.replace(
                    b"schemas.openxmlformats.org/officeDocument/2006", b"purl.oclc.org/ooxml/officeDocument"
                ),
            )
    return files.folder / "strict.xlsx"


def as_xls(files):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Log")
    styles = {1: xlwt.easyxf(num_format_str=EURO), 2: xlwt.easyxf(num_format_str="[h]:mm")}
    for row, cells in enumerate([HEADER, *ROWS]):
        for at, cell in enumerate(cells):
            if cell is not None:
                sheet.write(row, at, cell, styles.get(at, xlwt.Style.default_style))
    sheet.merged_ranges.extend([(1, 2, 0, 0), (1, 2, 3, 3)])
    sheet.row(3).hidden = sheet.col(4).hidden = True
    book.save(files.folder / "log.xls")
    return files.folder / "log.xls"


def as_ods(files):
    def cell(row, at, value):
        if value is None:
            return "<t:covered-table-cell/>"
        given = f'o:value-type="float" o:value="{value}"' if row and at in (1, 3) else ""
        given = f't:style-name="long" o:time-value="PT{int(value * 24)}H00M00S"' if row and at == 2 else given
        span = 't:number-rows-spanned="2"' * (row == 1 and at in (0, 3))
        return (
            f"<t:table-cell {given} {span}><x:p>{value}{',00 €' * (row > 0 and at == 1)}</x:p></t:table-cell>"
        )

    hidden = 't:visibility="collapse"'
    rows = "".join(
        f"<t:table-row {hidden * (row == 3)}>{''.join(cell(row, *pair) for pair in enumerate(cells))}"
        '<t:table-cell t:number-columns-repeated="16000"/></t:table-row>'
        for row, cells in enumerate([HEADER, *ROWS])
    )
    spaces = {"o": "office", "t": "table", "x": "text", "s": "style", "n": "datastyle"}
    names = " ".join(
        f'xmlns:{p}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for p, name in spaces.items()
    )
    with zipfile.ZipFile(files.folder / "log.ods", "w") as archive:
        archive.writestr(
            "content.xml",
            f"""<o:document-content {names}><o:automatic-styles>
            <n:time-style s:name="N1" n:truncate-on-overflow="false"/>
            <s:style s:name="long" s:data-style-name="N1"/>
            </o:automatic-styles><o:body><o:spreadsheet><t:table t:name="Log">
            <t:table-column t:number-columns-repeated="4"/><t:table-column {hidden}/>{rows}
            <t:table-row t:number-rows-repeated="1000000"><t:table-cell/></t:table-row>
            </t:table></o:spreadsheet></o:body></o:document-content>""",
        )
    return files.folder / "log.ods"


@pytest.mark.parametrize("save", [as_xlsx, as_strict, as_xls, as_ods])
def test_each_kind_of_workbook_keeps_units_and_minds_merged_and_hidden_cells(files, save):
    path = save(files)
    columns = {name: [text for text, _ in files.values(name, path)] for name in HEADER}
    assert list(columns.values()) == [
        ["V1", "V1", "V2"],
        ["10", "20", "30"],
        ["36", "6", "48"],
        ["30", "5"],
        [],
    ]
    assert [column.unit for column in files.mappings["Log"].columns] == ["", "€", "h", ""]
    assert "1 hidden or filtered row counts" in files.notices[0] and "'pin'" in files.notices[1]
    files.give("Log.pin=show")
    assert len(files.values("pin", path)) == 3


@pytest.mark.parametrize(("pattern", "last"), [(DOLLAR, "30 $"), ("0%", "3000 %"), ("[$Kč-405]0", "30 Kč")])
def test_amounts_in_different_units_keep_them_and_are_no_numbers(files, pattern, last):
    assert files.values("fare", as_xlsx(files, pattern)) == [
        ("10 €", "text"),
        ("20 €", "text"),
        (last, "text"),
    ]


def test_a_hidden_column_serves_a_link(files):
    def adjust(book):
        book["Boats"].column_dimensions["A"].hidden = book["Trips"].column_dimensions["B"].hidden = True

    sheets = {
        "Boats": [["boat id", "name"], [7, "Tern"], [8, "Auk"]],
        "Trips": [["trip", "boat id"], ["T1", 8]],
    }
    assert [f for f in files.facts(files.workbook(sheets, adjust=adjust)) if "boat" in f[1]] == [
        ("T1", "boat", "Auk")
    ]


def test_a_table_far_from_the_corner_keeps_its_formats(files):
    def adjust(book):
        book["Fees"]["D5"].number_format = EURO

    files.records(
        files.workbook(
            {"Fees": [[], [], [], [None, None, "boat", "fee"], [None, None, "Auk", 4]]}, adjust=adjust
        )
    )
    assert [column.unit for column in files.mappings["Fees"].columns] == ["", "€"]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (
            [["Port", "Cod", None, "Ling"], [None, 2023, 2024, 2023, 2024]],
            ["port", "cod 2023", "cod 2024", "ling 2023", "ling 2024"],
        ),
        (
            [["Port", "Landed"], [None, "fresh", None, "frozen"], [None, "boxes", "lots", "boxes", "lots"]],
            ["port", "fresh boxes", "fresh lots", "frozen boxes", "frozen lots"],
        ),
        (
            [["Port", *(date(2025, month, 28) for month in range(1, 5))]],
            ["port", *(f"2025-0{month}-28" for month in range(1, 5))],
        ),
    ],
)
def test_a_table_of_statistics(files, header, names):
    figures = [["Kiel", 1, "[c]", 3, 4], ["Hull", 5, 6, ":", 8], ["Oban", "9*", 10, 11, 12]]
    footer = [[], ["Symbols"], [":", "not known"], ["1 Weights are as landed."]]
    path = files.workbook({"Catch": [["Table 4: landings"], [], *header, *figures, *footer]})
    assert tables(files, path) == {"Catch": (3, names)}
    assert [column.kind for column in files.mappings["Catch"].columns] == ["text", *["number"] * 4]
    assert [text for text, _ in files.values(names[1], path)] == ["1", "5", "9"]


@pytest.mark.parametrize("unit", ["m²", "m2"])
def test_an_area_is_a_number_with_a_unit(files, unit):
    tables(files, files.write(f"name,area\nAlder,50 {unit}\nBirch,120 {unit}\n", "flats.csv"))
    area = files.mappings["flats"].columns[1]
    assert (area.kind, area.unit) == ("number", "m2")
