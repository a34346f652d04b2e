import pytest

from factwalk.external.secrets import lasting_part, without_password, without_secrets


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("neo4j://ada:p@ss/w?rd@host:7687/films", "neo4j://host:7687/films"),
        ("sparql+https://host/query?key=secret", "sparql+https://host/query"),
        ("https://host/query?secret", "https://host/query"),
        ("ada:secret@host/films?key=secret", "ada:…@host/films?…"),
        ("ada:secret@https://host", "ada:…@https://host"),
        ("films?.ttl", "films?.ttl"),
    ],
)
def test_an_address_is_shown_without_its_secrets(address, shown):
    assert without_secrets(address) == shown


def test_a_page_keeps_its_query():
    assert without_password("https://ada:secret@host/@ada?page=2") == "https://host/@ada?page=2"


def test_the_part_that_saved_ids_rest_on_stays_as_released():
    assert lasting_part("neo4j://ada:secret@host/db?key=secret") == "neo4j:host/db?key="
