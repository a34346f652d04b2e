import json
from pathlib import Path

import pytest

from factwalk.sources import Passage, open_sources
from factwalk.sources.readers import read_file

MANUAL = """\
.. image:: logo.png
   :alt: The logo

|badge| |badge|

======
Kettle
======

:Version: 2.1
:Status: |badge|

.. contents::
.. a remark

|name| boils water for **two** people and
Their Guests [1]_, with :class:`~kettle.Lid` and an *unclosed star.

Use
===

* It pours
  well.

  * Slowly
  * Fast

.. code-block:: python
   :linenos:

   kettle.boil()  # Hot. Very.

.. note:: Mind the
   Steam.

.. deprecated:: 2.0
   Use the lid.

.. tab:: Linux
   :sync: one

   Then::

      $ boil

.. list-table::
   :header-rows: 1

   * - Size
     - Litres
   * - big
     - 2

.. [1] If any.
.. |badge| image:: https://example.org/b.svg
   :target: https://example.org/
.. |name| replace:: The kettle
"""


def lines(document):
    return [line for passage in document.passages for line in passage.text.split("\n")]


def test_rst_is_read_as_structure(document, capfd):
    read = document("k.rst", MANUAL)
    assert read.title == "Kettle"
    assert [(passage.heading, passage.text) for passage in read.passages] == [
        (
            "",
            "Version: 2.1\nThe kettle boils water for two people and Their Guests [1], with kettle.Lid and "
            "an *unclosed star.",
        ),
        (
            "Use",
            "It pours well.\nSlowly\nFast\nkettle.boil()  # Hot. Very.\nMind the Steam.\ndeprecated: 2.0 Use "
            "the lid.\nLinux\nThen:\n$ boil\nSize | Litres\nbig | 2\n[1] If any.",
        ),
    ]
    assert [s for s in read.passages[1].sentences() if s not in read.passages[1].prose()] == [
        "kettle.boil()  # Hot.",
        "Very.",
        "$ boil",
    ]
    assert capfd.readouterr() == ("", "")


def test_rst_links_lead_to_their_documents(corpus):
    text = """\
See :doc:`the guide <sub/guide>`, :ref:`Lids <lid-care>`, :ref:`here`, :pep:`8`, :rfc:`2822#top`,
Home_ and `that`__.

.. _here:
.. _Home: alias_
.. _alias: https://example.org/home
__ https://example.org/that

.. toctree::
   :maxdepth: 1

   More <more>
"""
    others = {"sub/guide.rst": "Guide.", "sub/care.rst": ".. _lid-care:\n\nWipe it.", "more.md": "More."}
    source = corpus({"index.rst": text, **others})
    links = source.read(source.find("docs/index.rst").id).links
    assert [(link.text, getattr(source.find(link.target), "title", link.target)) for link in links] == [
        ("the guide", "guide"),
        ("Lids", "care"),
        ("PEP 8", "https://peps.python.org/pep-0008/"),
        ("RFC 2822", "https://www.rfc-editor.org/rfc/rfc2822.html"),
        ("Home", "https://example.org/home"),
        ("that", "https://example.org/that"),
        ("More", "more"),
    ]


def test_rst_takes_in_no_other_file(document):
    secret = Path("secret.txt").resolve()
    secret.write_text("swordfish")
    Path("docutils.conf").write_text("[general]\nfile_insertion_enabled: yes\nraw_enabled: yes\n")
    text = (
        f"Open.\n\n.. include:: {secret}\n\n.. csv-table::\n   :file: {secret}\n\n"
        f".. raw:: html\n   :file: {secret}\n\n.. raw:: html\n\n   <p>raw</p>\n"
    )
    assert lines(document("a.rst", text)) == ["Open."]


def test_a_table_out_of_line_keeps_its_words(document):
    assert lines(document("a.rst", "+-----+\n| Tea and rice |\n+-----+\n")) == ["Tea and rice"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("".join(f"{' ' * n}deep\n\n" for n in range(400)), "nested too deeply"),
        ("Fine.\n" + "word " * 5000, "line 2 has over 20,000 characters"),
        ("word\n" * 50_001, "over 50,000 lines"),
        (
            "|a0|\n\n" + "".join(f".. |a{n}| replace:: {f'|a{n + 1}| ' * 9}\n" for n in range(9)),
            "substitutions grow too large",
        ),
    ],
    ids=["deep", "wide", "long", "growing"],
)
def test_rst_beyond_the_limits_is_plain_text_and_says_so(corpus, text, reason):
    source = corpus({"a.rst": text})
    [skipped] = source.skipped()
    assert "read as plain text" in skipped.reason
    assert reason in skipped.reason
    assert source.read(source.documents()[0].id).passages


@pytest.mark.parametrize(
    ("name", "text", "title"),
    [
        ("oven.rst", "Donations\n=========\n\nGive.\n\nUse\n===\n\nBake.", "oven"),
        ("oven.rst", "It bakes.\n\nInstall\n=======\n\nPlug it in.", "oven"),
        ("pep-0001.rst", "PEP: 1\nTitle: On Ovens\n\nAbstract\n========\n\nThey bake.", "On Ovens"),
        ("0012-ovens.md", "# Summary\nThey bake.\n# Motivation\nBread.", "0012-ovens"),
        ("oven.md", "## Use\nBake.\n# Licence\nFree.", "oven"),
        ("oven/README.md", "# Oven 2\nIt bakes.\n# Use\nBake.", "Oven 2"),
        ("a.md", "New!\n# Oven\nIt bakes.\n## Use\nBake.", "Oven"),
    ],
)
def test_a_section_is_no_title(document, name, text, title):
    assert document(name, text).title == title


@pytest.mark.parametrize("name", ["a.md", "a.rst", "a.txt"])
@pytest.mark.parametrize(
    "wrapped",
    [
        'Authors have to make sure that what they call a "minor"\nChange is in fact minor.',
        "It is kept by\nAda Lind,\nBo Ek and\nCy Ost.",
        "The oven was first described, at great length, by Dr.\nLind in her book.",
        "It heats (though only slowly, and never above the mark)\nwhatever is put in.",
    ],
)
def test_a_sentence_goes_on_over_a_line_break(document, name, wrapped):
    item = wrapped.replace("\n", "\n  ")
    read = document(name, f"It begins.\n\n{wrapped}\n\n- {item}\n- Next.\n")
    sentences = [sentence.removeprefix("- ") for sentence in read.passages[0].sentences()]
    assert sentences == ["It begins.", *2 * [wrapped.replace("\n", " ")], "Next."]


def test_a_narrow_column_of_text_is_joined(document):
    text = "The bakers here chose Ada\nLind to go before Judge Bo\nEk on the price of all New\nYear cakes."
    assert lines(document("a.txt", text)) == [text.replace("\n", " ")]


def test_markdown_keeps_the_lines_that_are_meant(document):
    text = """\
## Summary {#top}
[summary]: #summary

[![Build](b.svg)](https://example.org/ci) | ![Logo](l.png)

Author: Ada Lind of the Northern Institute of Baking
Year: 2020

See [the plan].
[the plan]: plan.md

- Ovens
  - gas
  - wood
"""
    read = document("a.md", text)
    assert lines(read) == [
        "Author: Ada Lind of the Northern Institute of Baking",
        "Year: 2020",
        "See the plan.",
        "Ovens",
        "gas",
        "wood",
    ]
    assert (read.passages[0].heading, read.links[-1].text) == ("Summary", "the plan")


def test_prose_leaves_out_code_wherever_the_passage_comes_from(corpus, serve):
    page = "<h1>Oven</h1><p>It bakes. Run it:</p><pre>oven --bake\noven --stop</pre><p>Then wait.</p>"
    source, web = corpus({"a.html": page}), serve({"/a.html": page})
    with open_sources(web=True, searxng=web.url, allow_hosts=["127.0.0.1"]) as searched:
        [found], [fetched] = source.search("bakes"), searched.search("bakes")
    stored = json.loads(json.dumps(found.to_json()))
    for passage in (found, fetched, source.read(found.document).passages[0], Passage.from_json(stored)):
        assert passage.prose() == ["It bakes.", "Run it:", "Then wait."]
    del stored["code"]
    old = Passage.from_json(stored)
    assert (old.prose(), old.id) == (found.sentences(), found.id)


@pytest.mark.parametrize(
    ("name", "digest"),
    [("a.md", "f33cec70c92b5d701bcd"), ("a.rst", "9ec58dd29cc8c2ed76ff"), ("a.txt", "9ec58dd29cc8c2ed76ff")],
)
def test_digests_are_those_that_stored_runs_hold(name, digest):
    Path(name).write_text('Summary\n=======\n\nIt is "minor"\nat most, says\nAda.\n\nUse\n===\n\n* Bake\n')
    assert read_file(Path(name).resolve()).contents[0].digest() == digest


def test_a_change_of_indentation_alone_is_read(document):
    assert document("a.rst", "Run::\n\n   bake it.\n\n   Wait.").passages[0].prose() == ["Run:"]
    assert document("a.rst", "Run::\n\n   bake it.\n\nWait.").passages[0].prose() == ["Run:", "Wait."]
