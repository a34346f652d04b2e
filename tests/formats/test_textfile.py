import gzip

import pytest

from factwalk.errors import InputError
from factwalk.formats import text_checks, textfile
from factwalk.formats.text_checks import check_text

TEXT = "Zoë’s café\nStraße – 5 €\n"


def read(path):
    file = check_text(path)
    file.require_short_lines()
    with file.open() as stream:
        return stream.read()


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_every_way_of_saving_gives_the_same_text_and_digest(files, encoding, line_end, pack):
    path = files.write(pack(TEXT.replace("\n", line_end).encode(encoding)))
    assert read(path) == TEXT
    assert check_text(path).digest == check_text(files.write(TEXT, "clean.txt")).digest


@pytest.mark.parametrize(
    "text",
    ["plain\n" * 400_000 + "é!\n", "a|in|café", "„Spaß“ «\xa0été\xa0»\n"],
    ids=["late", "last", "pairs"],
)
def test_windows_1252_is_told_from_utf_8(files, text):
    assert read(files.write(text.encode("cp1252"))) == text


@pytest.mark.parametrize(
    ("text", "encoding", "word"),
    [
        ("port;ładunek\nŚwinoujście;zboże\nKołobrzeg;węgiel\n", "cp1250", "Świnoujście"),
        ("порт;груз\nМурманск;уголь\n", "cp1251", "Мурманск"),
        ("港,荷物\nよこはま,お茶\n", "cp932", "よこはま"),
        ("boat,fee\nTern,£5\nSkua,£££\n", "cp1252", "£"),
        ("port,boat\nTromsø,Måke\n", "cp1252", "Tromsø"),
        ("Noël Jäger,Genève\nIrène Lefèvre,Nantes\nInés Muñoz,Cádiz\nUdo Roth,Köln\n", "cp1252", "Noël"),
    ],
)
def test_another_encoding_is_read_and_named_with_a_word(files, text, encoding, word):
    path = files.write(text.encode(encoding))
    assert read(path) == text
    file = check_text(path)
    file.on_notice = files.notices.append
    file.mention_encoding()
    assert encoding[2:] in files.notices[0] and word in files.notices[0]


def test_the_word_shown_is_one_that_the_encoding_changes(files):
    file = check_text(files.write("Désirée,Sète\n".encode("cp1252")), "cp1250")
    file.on_notice = files.notices.append
    file.mention_encoding()
    assert "'Sčte'" in files.notices[0]


def test_a_given_encoding_settles_it_but_does_not_garble_unicode(files):
    for encoding in ("mac-roman", "utf-8"):
        assert check_text(files.write("Genève\n".encode(encoding)), "mac-roman").head == "Genève\n"


def test_an_xml_declaration_names_the_encoding(files):
    text = '<?xml version="1.0" encoding="windows-1251"?><a>Москва</a>'
    assert read(files.write(text.encode("cp1251"))) == text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \r\n\n", "empty"),
        (gzip.compress(b""), "empty"),
        (gzip.compress(TEXT.encode() * 50)[:-12], "gzip data is cut off"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\1\0\0\0\1\0", "binary"),
        (b"line\n" * 2000 + b"\0\0\0", "line 2001: there is binary data"),
        (b"PK\x03\x04abc", "zip archive or a workbook"),
        (TEXT.encode("utf-16")[:-1], "UTF-16 text is damaged or cut off"),
        ("a\nZoë, café".encode()[:-1], "line 2: the UTF-8 text is cut off"),
        ("a\ncafé".encode()[:-1], "line 2: the UTF-8 text is cut off"),
        ("Zoë\n".encode() + "café\n".encode("cp1252"), "line 2: .* mixed with another encoding"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_whole_text_is_refused(files, content, message):
    with pytest.raises(InputError, match=message):
        read(files.write(content))


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"absent\.csv: there is no such file"):
        read(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="this is a folder"):
        read(tmp_path)


def test_the_limit_on_a_line_is_stated(files):
    with pytest.raises(InputError, match=r"line 2: .* limit of 16,000,000 characters"):
        read(files.write("short\n" + "x" * (textfile.MAX_LINE + 1) + "\n"))


def test_unpacking_is_bounded(files, monkeypatch):
    monkeypatch.setattr(text_checks, "_ALWAYS_UNPACKED", 1000)
    with pytest.raises(InputError, match="unpacks to over 500 times"):
        read(files.write(gzip.compress(b"\n" * 2_000_000)))
