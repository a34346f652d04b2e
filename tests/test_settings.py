import os
from pathlib import Path

import pytest

from factwalk.errors import InputError
from factwalk.settings import DEFAULT_MODEL, SETTING_TYPES, load_settings


def write_settings(text, encoding="utf-8"):
    Path("factwalk.toml").write_text(text, encoding=encoding)


def test_defaults(monkeypatch):
    monkeypatch.delenv("FACTWALK_HOME")
    settings = load_settings()
    assert (settings.graph, settings.model, settings.method) == ("demo", DEFAULT_MODEL, "walk")
    assert (settings.name, settings.depth, settings.width, settings.strict) == (None, 3, 3, False)
    assert settings.home.is_absolute()
    assert settings.home.name == "factwalk"


def test_flag_beats_variable_beats_file(monkeypatch):
    write_settings('depth = 1\nwidth = 1\nmethod = "io"\nstrict = true\n')
    monkeypatch.setenv("FACTWALK_DEPTH", "2")
    monkeypatch.setenv("FACTWALK_WIDTH", "2")
    monkeypatch.setenv("FACTWALK_METHOD", "")
    settings = load_settings(depth=4, width=None, strict=False)
    assert (settings.depth, settings.width, settings.method, settings.strict) == (4, 2, "io", False)


@pytest.mark.parametrize(("text", "value"), [("1", True), ("Yes", True), ("false", False), ("0", False)])
def test_switch_from_a_variable(monkeypatch, text, value):
    monkeypatch.setenv("FACTWALK_STRICT", text)
    assert load_settings().strict is value


@pytest.mark.parametrize(("home", "expected"), [("~/fw", Path.home() / "fw"), ("state", Path("state"))])
def test_home_is_absolute(monkeypatch, home, expected):
    monkeypatch.setenv("FACTWALK_HOME", home)
    assert load_settings().home == expected.absolute()


def test_bad_variable_is_named_unless_a_flag_hides_it(monkeypatch):
    monkeypatch.setenv("FACTWALK_DEPTH", "deep")
    with pytest.raises(InputError, match=r"FACTWALK_DEPTH is 'deep'\. Give a whole number"):
        load_settings()
    assert load_settings(depth=2).depth == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("depth = true", "whole number"),
        ("depth = 2.5", "whole number"),
        ('strict = "maybe"', "true or false"),
        ("graph = 3", "text in quotes"),
        ("home = 3", "folder"),
        ('model = ""', "empty"),
        ("dept = 3", "unknown setting 'dept'"),
        ("depth = 3\nwidth = = 2", "line 2"),
    ],
)
def test_bad_file_is_named(monkeypatch, text, cause):
    monkeypatch.delenv("FACTWALK_HOME")
    write_settings(text)
    with pytest.raises(InputError, match=rf"factwalk\.toml.*{cause}"):
        load_settings()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_the_file_may_be_saved_in_other_encodings(encoding):
    write_settings('name = "Größe"\r\nGraph-Timeout = 5', encoding)
    assert (load_settings().name, load_settings().graph_timeout) == ("Größe", 5)


def test_a_windows_path_in_double_quotes_is_explained():
    write_settings(r'graph = "C:\Users\films.db"')
    with pytest.raises(InputError, match="single quotes"):
        load_settings()


def test_lists_come_from_the_file_a_variable_or_a_repeated_flag(monkeypatch):
    write_settings('map = ["a.b=text", "a.c=d"]')
    monkeypatch.setenv("FACTWALK_ALLOW_HOSTS", "wiki, docs")
    assert load_settings(map=[]).map == "a.b=text; a.c=d"
    assert load_settings().allow_hosts == ("wiki", "docs")


def test_later_errors_name_the_source(monkeypatch):
    monkeypatch.setenv("FACTWALK_METHOD", "run")
    with pytest.raises(InputError, match=r"No.*FACTWALK_METHOD"), load_settings().naming_source("method"):
        raise InputError("No.")
    with pytest.raises(InputError, match=r"^No\.$"), load_settings(method="x").naming_source("method"):
        raise InputError("No.")


def test_every_setting_is_documented():
    page = (Path(__file__).parents[1] / "docs" / "settings.md").read_text(encoding="utf-8")
    assert [setting for setting in SETTING_TYPES if f"`{setting}`" not in page] == []


def test_tests_have_a_home_of_their_own(factwalk_home):
    assert [name for name in os.environ if name.startswith("FACTWALK_")] == ["FACTWALK_HOME"]
    assert load_settings().home == factwalk_home
