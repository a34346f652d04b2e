"""Finds names, aliases and text values. SPARQL has no text index, so the store's own ranks what is fetched.

The texts of a small graph are fetched once. A larger one is asked for those that resemble each question.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property

from factwalk.graphs.base import Match
from factwalk.graphs.sparql.catalog import LITERALS_SAMPLED, SparqlCatalog
from factwalk.graphs.sparql.syntax import LITERAL, Rdf, Row, iri, string, union, values
from factwalk.graphs.store import schema
from factwalk.graphs.store.text_index import TextIndex
from factwalk.graphs.terms import Kind
from factwalk.graphs.vocabulary import name_from_id
from factwalk.text import fold, words

# A graph with more texts than this is searched on the server.
FETCHED_WHOLE = 50_000
# In one with more triples than this, only whole names are looked up.
SCANNED = 2_000_000
_EXACT, _CANDIDATES = 1001, 2001
_MOST_PHRASES, _MOST_WORDS = 200, 24


class Texts:
    def __init__(self, catalog: SparqlCatalog) -> None:
        self._catalog = catalog

    def search(self, text: str, limit: int) -> list[Match]:
        if not text.strip():
            return []
        return self._matches((self._whole or self._candidates(text, [text])).search(text, limit))

    def find(self, question: str, phrases: Sequence[str]) -> list[Match]:
        return self._matches((self._whole or self._candidates(question, phrases)).find(question, phrases))

    def word_counts(self, wanted: Sequence[str]) -> Mapping[str, int]:
        return self._whole.word_counts(wanted) if self._whole else {}

    def _matches(self, found: Sequence[tuple[Rdf, str]]) -> list[Match]:
        terms = self._catalog.terms(term for term, _ in found)
        return list(dict.fromkeys(Match(terms[term], text) for term, text in found))

    @cached_property
    def whole_names_only(self) -> bool:
        """Whether the graph is too large for a query that reads every text."""
        some = f"{{ SELECT ?s {{ ?s ?p ?o }} LIMIT {SCANNED + 1} }}"
        return self._whole is None and self._catalog.endpoint.count(some) > SCANNED

    @cached_property
    def _whole(self) -> TextIndex[Rdf] | None:
        catalog = self._catalog
        usage = catalog.usage.values()
        if sum(u.literals for u in usage) >= LITERALS_SAMPLED or sum(u.texts for u in usage) > FETCHED_WHOLE:
            return None
        if len(self._unlabelled) > FETCHED_WHOLE:
            return None
        naming = (*catalog.naming, *catalog.aliases)
        predicates = values("?p", (iri(p) for p, used in catalog.usage.items() if used.texts or p in naming))
        rows = catalog.select(
            f"""SELECT ?s ?p ?o {{ {predicates} ?s ?p ?o FILTER(isLiteral(?o))
            {catalog.searched("?s", "?p", "?o")} }}""",
            "s",
        )
        return self._index(rows, self._unlabelled)

    @cached_property
    def _unlabelled(self) -> set[Rdf]:
        return self._named_by_iri("", FETCHED_WHOLE + 1)

    def _named_by_iri(self, pattern: str, limit: int, order: str = "") -> set[Rdf]:
        catalog = self._catalog
        test = f"FILTER(REGEX(?text, {string(pattern)}))" if pattern else ""
        # As one path of alternatives, this takes Virtuoso thirty times as long.
        unnamed = " ".join(f"MINUS {{ ?x {iri(predicate)} ?name }}" for predicate in catalog.naming)
        rows = catalog.select(
            f"""SELECT ?x {{ {{ SELECT DISTINCT ?x {{ {catalog.fact_ends("?x")} }} }}
            {unnamed}
            BIND(LCASE(REPLACE(STR(?x), "^.*[/#]", "")) AS ?text) {test} }} {order} LIMIT {limit}"""
        )
        return {row["x"] for row in rows}

    def _candidates(self, text: str, phrases: Sequence[str]) -> TextIndex[Rdf]:
        """Texts that equal a phrase, then those with the most of the words, each perhaps misspelt."""
        catalog = self._catalog
        searched = catalog.searched("?s", "?p", "?o")
        forms = [form for phrase in phrases[:_MOST_PHRASES] for form in case_forms(phrase)]
        tags = dict.fromkeys(("", catalog.language, "en", "mul"))
        kinds = [("", tag) for tag in tags] + [(kind, "") for kind in catalog.spellings.string_types if kind]
        lists = (values("?o", (Rdf(LITERAL, form, *kind) for form in forms)) for kind in kinds)
        queries = [f"SELECT ?s ?p ?o {{ {exact} ?s ?p ?o {searched} }} LIMIT {_EXACT}" for exact in lists]
        unlabelled = set[Rdf]()
        wanted = sorted(set(words(text)), key=lambda word: (-len(word), word))[:_MOST_WORDS]
        if wanted and not self.whole_names_only:
            anywhere = "|".join(piece for word in wanted for piece in _pieces(word))
            # Short words are common, so they weigh little. Whole words beat halves of them.
            score = " + ".join(
                f"IF(REGEX(?text, {string(pattern)}), {len(word)}, 0)"
                for word in wanted
                for pattern in (_whole_word(word), "|".join(_pieces(word)))
            )
            ranking = f"({score}) / (40 + STRLEN(?text))"
            queries.append(
                f"""SELECT ?s ?p ?o {{ {{ ?s ?p ?o FILTER(isLiteral(?o)) }} BIND(LCASE(STR(?o)) AS ?text)
                FILTER(REGEX(?text, {string(anywhere)})) {searched}
                BIND({ranking} AS ?score) }} ORDER BY DESC(?score) LIMIT {_CANDIDATES}"""
            )
            if len(self._unlabelled) > FETCHED_WHOLE:
                unlabelled = self._named_by_iri(anywhere, _CANDIDATES, f"ORDER BY DESC({ranking})")
            else:
                unlabelled = {
                    n for n in self._unlabelled if re.search(anywhere, name_from_id(n.value).lower())
                }
        return self._index(
            catalog.select(f"SELECT DISTINCT ?s ?p ?o {{ {union(queries)} }}", "s"), unlabelled
        )

    def _index(self, rows: Iterable[Row], unlabelled: set[Rdf]) -> TextIndex[Rdf]:
        catalog = self._catalog
        properties = defaultdict[Rdf, list[tuple[str, Rdf]]](list, {node: [] for node in unlabelled})
        for row in rows:
            properties[row["s"]].append((row["p"].value, row["o"]))
        roles: dict[tuple[Rdf, str], int] = {}
        for node, stated in properties.items():
            if name := catalog.description(stated).name or (node in unlabelled and name_from_id(node.value)):
                roles[node, name] = schema.NAME
            literals = [(predicate, catalog.spellings.literal(value)) for predicate, value in stated]
            for predicate, literal in literals:
                if predicate in catalog.aliases:
                    roles.setdefault((node, literal.text), schema.ALIAS)
            for _, literal in literals:
                # A literal that only names its own subject is found as that node.
                if literal.kind is Kind.TEXT and (node, literal.text) not in roles:
                    roles[Rdf(LITERAL, literal.text), literal.text] = schema.LITERAL
        index, ordered = TextIndex[Rdf](), sorted(roles, key=lambda pair: (pair[0].order, pair[1]))
        index.add((term, text, roles[term, text]) for term, text in ordered)
        return index


def case_forms(phrase: str) -> list[str]:
    """How a phrase may be capitalised as a name."""
    forms = (phrase, phrase.lower(), phrase[:1].upper() + phrase[1:], phrase.title(), phrase.upper())
    return list(dict.fromkeys(forms))


def _pieces(word: str) -> list[str]:
    """Patterns of which any near spelling has one. One slip spares a word's head or its tail."""
    if len(word) < 5 or not word.isalpha():
        return [_whole_word(word)]
    middle = len(word) // 2
    head, tail = word[: max(middle, 3)], word[min(middle + 1, len(word) - 3) :]
    return [f"(^|[^a-z0-9]){_accented(head)}", f"{_accented(tail)}($|[^a-z0-9])"]


def _whole_word(word: str) -> str:
    return f"(^|[^a-z0-9]){_accented(word)}($|[^a-z0-9])" if word.isascii() else _accented(word)


def _accented(word: str) -> str:
    """A pattern for the spellings that fold to this word. It has only letters and digits, so no escapes."""
    forms = _letter_forms()
    pattern, position = "", 0
    while position < len(word):
        pair = word[position : position + 2]
        letters = pair if len(pair) == 2 and pair in forms else word[position]
        each = "".join(f"[{letter}{forms[letter]}]" if letter in forms else letter for letter in letters)
        pattern += f"({each}|[{forms[letters]}])" if len(letters) == 2 else each
        position += len(letters)
    return pattern


@cache
def _letter_forms() -> dict[str, str]:
    """The lower-case Latin, Greek and Cyrillic letters that fold to each plain letter or pair."""
    forms = defaultdict[str, str](str)
    for letter in map(
        chr, (*range(0xC0, 0x180), *range(0x1A0, 0x1B1), *range(0x218, 0x460), *range(0x1EA0, 0x1F00))
    ):
        if unicodedata.category(letter) == "Ll" and (plain := fold(letter)) != letter and plain.isalpha():
            forms[plain] += letter
    return dict(forms)
