import pytest

from factwalk.sources.places import short_source


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("/home/ada/papers/a b.pdf", "papers/a b.pdf"),
        ("/a.pdf", "a.pdf"),
        (r"C:\Users\ada\papers\a.pdf", "papers/a.pdf"),
        (r"\\server\share\a.pdf", "a.pdf"),
        ("https://example.org/a/b/c", "https://example.org/a/b/c"),
        ("films.db", "films.db"),
    ],
)
def test_only_a_files_folder_and_name_are_shown(source, shown):
    assert short_source(source) == shown
