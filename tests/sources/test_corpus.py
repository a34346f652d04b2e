import json
import os
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from factwalk.errors import InputError
from factwalk.outputs import REPORT_MARK
from factwalk.sources import Passage, Source, open_sources
from factwalk.sources import corpus as corpus_module
from factwalk.sources.corpus import Corpus

FILES = {
    "tea.md": "# Tea\nTea grows on hills near Zürich.",
    "clinic.md": "# Clinic\nOur doctor sees patients.",
    "deep/rice.txt": "Rice is growing in wet fields.",
}


def titles(passages):
    return [passage.title for passage in passages]


def records(texts):
    return "\n".join(json.dumps({"title": title, "text": text}) for title, text in texts.items())


def test_search_ignores_case_accents_endings_and_query_syntax(corpus):
    source = corpus(FILES)
    assert titles(source.search("ZURICH")) == ["Tea"]
    assert titles(source.search('what grows in a "field* OR (NEAR')) == ["rice", "Tea"]
    assert source.search("volcano") == source.search("?!") == source.search("\ud800") == []


def test_a_document_named_in_the_query_comes_first(corpus):
    texts = {"Red Harbour (film)": "A drama by Ida Voss.", "Harbour lights": "Red harbour lights, red film."}
    assert (
        titles(corpus({"r.jsonl": records(texts)}).search("Who made Red Harbour?"))[0] == "Red Harbour (film)"
    )


def test_only_what_changed_is_read_again(corpus, monkeypatch):
    first = corpus(FILES).fingerprint()
    read, real = [], corpus_module.read_file
    monkeypatch.setattr(corpus_module, "read_file", lambda path: read.append(path.name) or real(path))
    assert (corpus().fingerprint(), read) == (first, [])
    Path("docs/clinic.md").unlink()
    before = Path("docs/tea.md").stat()
    Path("docs/tea.md").write_bytes(FILES["tea.md"].replace("hills", "dunes").encode())
    if os.name != "nt":
        os.utime("docs/tea.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    source = corpus()
    assert read == ["tea.md"]
    assert source.fingerprint() != first
    assert source.search("hills doctor") == []
    assert titles(source.search("dunes")) == ["Tea"]


@pytest.mark.parametrize("seed", range(3))
def test_an_updated_index_equals_a_new_one(corpus, closing, tmp_path, seed):
    rng, vocabulary = random.Random(seed), ["ash", "élm", "oak", "yew", "fir", "box", "bay"]
    for _ in range(4):
        texts = {f"T{n}": " ".join(rng.choices(vocabulary, k=2)) for n in rng.sample(range(20), 14)}
        updated = corpus({"r.jsonl": records(texts) + " " * rng.randrange(999)})
    new = closing(Corpus(["docs"], tmp_path))
    assert updated.fingerprint() == new.fingerprint()
    for word in vocabulary:
        assert [(p, p.score) for p in updated.search(word, 20)] == [
            (p, p.score) for p in new.search(word, 20)
        ]


def test_meaning_finds_what_words_miss_and_is_embedded_once(corpus, embedder):
    assert corpus(FILES).search("physician") == []
    assert titles(corpus(embedder=embedder).search("physician")) == ["Clinic"]
    embedder.seen.clear()
    corpus({"new.txt": "Oats."}, embedder=embedder).search("physician")
    assert embedder.seen == ["new. Oats.", "physician"]


def test_a_large_corpus_embeds_only_the_best_matches(corpus, closing, embedder, tmp_path):
    texts = {f"N{n}": "The village baker." for n in range(5)} | {"Z": "The village doctor."}
    corpus({"r.jsonl": records(texts | {f"O{n}": "Other." for n in range(50)})})
    source = closing(Corpus(["docs"], tmp_path, embedder=embedder, embed_up_to=10))
    assert titles(source.search("village physician"))[0] == "Z"
    assert len(embedder.seen) == 7


def test_common_words_still_count_when_only_rare_ones_pick_the_candidates(corpus, monkeypatch):
    texts = {f"T{n}": f"{'rare' if n < 8 else 'other'} {'common' if n % 4 == 3 else 'x'}" for n in range(60)}
    source = corpus({"r.jsonl": records(texts)})
    exact = source.search("rare common"), source.search("common")
    monkeypatch.setattr("factwalk.sources.index._MOST_SCORED", 10)
    assert (source.search("rare common"), source.search("common")) == exact
    assert titles(exact[0][:2]) == ["T3", "T7"]


def test_threads_open_and_search_at_once(corpus, embedder):
    corpus(FILES).close()

    def search(_):
        with open_sources(["docs", "docs/tea.md"], embedder=embedder) as source:
            return titles(source.search("hills"))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(search, range(4))) == 4 * [["Tea"]]


def test_a_damaged_index_is_built_again(corpus, factwalk_home):
    corpus(FILES).close()
    next(factwalk_home.glob("documents/*.sqlite")).write_bytes(b"junk" * 999)
    assert titles(corpus().search("hills")) == ["Tea"]


def test_a_run_and_its_report_among_the_documents_change_nothing(corpus):
    before = corpus(FILES).fingerprint()
    source = corpus({"report.md": f"{REPORT_MARK}\n# Tea", "run.db": b"SQLite format 3\0"})
    assert (source.fingerprint(), source.skipped()) == (before, [])
    assert sorted(path.name for path in source.files) == ["clinic.md", "rice.txt", "tea.md"]


def test_nothing_to_read_says_what_to_pass(corpus):
    with pytest.raises(InputError, match=r"no source.*--docs"):
        open_sources()
    with pytest.raises(InputError, match="missing does not exist"):
        open_sources("missing")
    with pytest.raises(InputError, match=r"no readable document.*Pass --docs.*\n.*a\.txt: the file is empty"):
        corpus({"a.txt": ""})


class Motto(Source):
    def __init__(self, address, home):
        self.name = address

    def search(self, query, limit=5):
        return [Passage(f"Motto {n}", "Motto", self.name) for n in range(limit)]


def test_a_plugin_takes_turns_with_the_documents(corpus, tmp_path, monkeypatch):
    metadata = tmp_path / "motto-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: motto\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[factwalk.sources]\nmotto = factwalk.sources.base:Motto\n")
    monkeypatch.setattr("factwalk.sources.base.Motto", Motto, raising=False)
    monkeypatch.syspath_prepend(tmp_path)
    source = corpus(FILES, plugins=["motto:all"])
    assert titles(source.search("tea grows", 4)) == ["Tea", "Motto", "rice", "Motto"]
    assert titles(source.search_in(source.find("Tea").id, "hills")) == ["Tea"]
    assert source.fingerprint() != corpus().fingerprint()
    with pytest.raises(InputError, match=r"Unknown source 'moto'\. Installed are: .*motto"):
        open_sources(plugins=["moto:all"])


def test_under_a_read_only_home_the_index_is_temporary(tmp_path, monkeypatch):
    Path("a.txt").write_text("Otters hunt in rivers.", encoding="utf-8")
    monkeypatch.setattr("os.access", lambda path, mode: False)  # root may write anywhere
    said = []
    with Corpus(["a.txt"], tmp_path / "closed", progress=said.append) as source:
        assert source.search("otters")[0].text == "Otters hunt in rivers."
    assert "read-only" in str(said[0])
    assert not (tmp_path / "closed" / "documents").exists()
