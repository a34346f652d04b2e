"""Finds names and text values. The server picks out the texts that have a question's words, and the store's
own search ranks them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from factwalk.graphs.base import Match
from factwalk.graphs.batches import batches
from factwalk.graphs.neo4j import cypher, lucene
from factwalk.graphs.neo4j.owners import nodes_of
from factwalk.graphs.neo4j.query import CypherQuery
from factwalk.graphs.neo4j.reader import Neo4jReader
from factwalk.graphs.neo4j.words import Word, folded, present
from factwalk.graphs.store.schema import ALIAS, LITERAL, NAME
from factwalk.graphs.store.search import may_be_misspelt
from factwalk.graphs.store.search_index import index_key
from factwalk.graphs.store.text_index import TextIndex
from factwalk.graphs.terms import Kind, Literal, Term
from factwalk.text import words

# Without an index, up to this many texts are quicker to send than to search on the server.
FEW_TEXTS = 30_000
# For each combination of the words, the server sends this many of the shortest texts that have it.
_TEXTS_PER_COMBINATION = 200
_INDEX_HITS = 20_000
_WORDS_AT_ONCE = 64
_MOST_WORDS = 256
_LONGEST_WORD = 64


class WordMatches:
    """Each word is looked for once, however many searches of a question have it."""

    def __init__(self, reader: Neo4jReader) -> None:
        self._reader = reader
        self._asked: set[Word] = set()
        self._aliases = reader.catalog.aliases()
        self._naming = reader.catalog.identifying() + self._aliases
        catalog = reader.catalog
        self._takes_all = catalog.is_small and not catalog.text_indexes and catalog.texts() <= FEW_TEXTS
        self._shortlist = TextIndex[Term](0 if self._takes_all else catalog.texts())
        self._has_all = False

    def search(self, text: str, limit: int) -> list[Match]:
        self._cover(text, ())
        return [Match(*found) for found in self._shortlist.search(text, limit)]

    def find(self, question: str, phrases: Sequence[str]) -> list[Match]:
        self._cover(question, phrases)
        return [Match(*found) for found in self._shortlist.find(question, phrases)]

    def word_counts(self, wanted: Sequence[str]) -> Mapping[str, int]:
        self._fetch(map(Word, wanted))
        return self._shortlist.word_counts(wanted)

    def _cover(self, text: str, phrases: Sequence[str]) -> None:
        counts = self.word_counts(words(text) or [index_key(text)])
        misspelt = [
            Word(word, near=True) for word, count in counts.items() if not count and may_be_misspelt(word)
        ]
        self._fetch([*misspelt, *(Word(word) for phrase in phrases for word in words(phrase))])

    def _fetch(self, wanted: Iterable[Word]) -> None:
        if not self._takes_all:
            self._fetch_with(wanted)
        elif not self._has_all:
            self._add(self._all_texts())
            self._has_all = True

    def _fetch_with(self, wanted: Iterable[Word]) -> None:
        new = [w for w in dict.fromkeys(wanted) if w not in self._asked and 0 < len(w.text) <= _LONGEST_WORD]
        new = [word for word in new if cypher.sendable(word.text)][:_MOST_WORDS]
        for some in batches(new, _WORDS_AT_ONCE):
            counts = Counter[tuple[Word, bool]]()
            hits = []
            for naming, positions, count, texts in self._candidates(some):
                counts.update({(some[position], naming): count for position in positions})
                hits += texts
            self._add(sorted(hits, key=lambda hit: (len(hit[0]), hit[0])))
            for word in some:
                if not word.near:
                    self._shortlist.count(word.text, counts[word, True], counts[word, False])
            self._asked.update(some)

    def _add(self, hits: Iterable[Sequence[Any]]) -> None:
        """Each hit is an element id, a text, and for a name the node and the key."""
        self._shortlist.add(text for hit in hits if (text := self._classified(*hit[1:])))

    def _all_texts(self) -> list[Sequence[Any]]:
        reader, query = self._reader, CypherQuery(self._reader)
        naming = query.bind(self._naming)
        names = query.run(
            f"""MATCH (n) RETURN {reader.shown("n", query)},
            [key IN {naming} | [raw IN [] + n[key] | toStringOrNull(raw)]]"""
        )
        [(others,)] = query.run(
            f"""MATCH (n) UNWIND [key IN {reader.keys("n", query)} WHERE NOT key IN {naming}] AS key
            UNWIND [] + n[key] AS raw WITH raw WHERE raw IS :: STRING RETURN collect(DISTINCT raw)"""
        )
        return [
            (owner[0], text, owner, key)
            for owner, lists in sorted(names, key=lambda row: (len(row[0][0]), row[0][0]))
            for key, texts in zip(self._naming, lists, strict=True)
            for text in filter(None, texts or ())
        ] + [("", text, None, None) for text in others]

    def _classified(self, text: str, owner: Any, key: str | None) -> tuple[Term, str, int] | None:
        if owner is not None:
            node = self._reader.node(owner)
            if node.name == text:
                return node, text, NAME
            if key in self._aliases:
                return node, text, ALIAS
        literal = Literal(text)
        if cypher.literal_of(text).kind is not Kind.TEXT:
            return None
        self._reader.stored[literal] = True
        return literal, text, LITERAL

    def _candidates(self, some: Sequence[Word]) -> list[Any]:
        """Rows of: whether they are names, positions in `some`, how many have just those, the shortest."""
        reader, query = self._reader, CypherQuery(self._reader)
        naming = query.bind(self._naming)
        pieces = query.bind(list({piece for word in some for piece in word.pieces()}))
        owner = f"CASE WHEN x.owner IS NOT NULL THEN {reader.shown('x.owner', query)} END"
        return query.run(
            f"""{self._properties(some, query)} UNWIND [] + n[key] AS raw
            WITH n, key, raw, key IN {naming} AS naming WHERE naming OR raw IS :: STRING
            WITH naming, CASE WHEN naming THEN n END AS owner, CASE WHEN naming THEN key END AS key,
                toStringOrNull(raw) AS text, elementId(n) AS element WHERE text IS NOT NULL
            WITH naming, owner, key, text, head(collect(element)) AS element
            WITH naming, owner, key, text, element, {folded("text", some, query.parameters)} AS plain
            WHERE any(piece IN {pieces} WHERE plain CONTAINS piece)
            WITH naming, {{owner: owner, key: key, text: text, element: element}} AS hit,
                {present("plain", some, query.parameters)} AS present WHERE size(present) > 0
            WITH naming, hit, present ORDER BY size(hit.text), size(hit.element), hit.element
            WITH naming, present, collect(hit) AS hits
            RETURN naming, present, size(hits),
                [x IN hits[..{_TEXTS_PER_COMBINATION}] | [x.element, x.text, {owner}, x.key]]"""
        )

    def _properties(self, some: Sequence[Word], query: CypherQuery) -> str:
        """A row of `n` and `key` for each property that an index finds, or that no index covers."""
        catalog = self._reader.catalog
        keys = self._reader.keys("n", query)
        clauses = [word.lucene() for word in some]
        if not catalog.text_indexes or (None in clauses and catalog.is_small):
            return f"MATCH (n) UNWIND {keys} AS key"
        wanted = [(clause, word.clauses) for clause, word in zip(clauses, some, strict=True) if clause]
        parts = [
            f"""UNWIND {query.bind(list(lucene.queries(wanted, index.keys)))} AS words
            CALL db.index.fulltext.queryNodes({query.bind(index.name)}, words, {{limit: {_INDEX_HITS}}})
            YIELD node WITH DISTINCT node AS n UNWIND {query.bind(index.keys)} AS key"""
            for index in catalog.text_indexes
            if wanted
        ]
        for label in catalog.keys:
            if catalog.unindexed(label) and not catalog.is_searched_by_index_alone(label):
                nodes, indexed = nodes_of(label, "n", query.parameters), query.bind(catalog.indexed(label))
                parts.append(f"{nodes} UNWIND [other IN {keys} WHERE NOT other IN {indexed}] AS key")
        united = " UNION ALL ".join(f"{part} RETURN n, key" for part in parts)
        return f"CALL (*) {{ {united or 'UNWIND [] AS n RETURN n, null AS key'} }}"
