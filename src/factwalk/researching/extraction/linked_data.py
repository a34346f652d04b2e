"""The facts in a page's JSON-LD and microdata. No context is fetched: a term's last word is its meaning."""

import html
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import urljoin

from factwalk.formats.tables.headers import singular
from factwalk.researching.extraction.claims import GAP, Claim, NameMention
from factwalk.researching.extraction.page import Page
from factwalk.researching.extraction.questions import answered
from factwalk.researching.names import name_key
from factwalk.sources.content import one_line
from factwalk.text import spoken, word_set

# These describe the site, though what they hold may be things.
_WRAPPERS = word_set("WebPage WebSite ItemList ListItem CollectionPage ItemPage FAQPage QAPage")
_IGNORED_TYPES = word_set("BreadcrumbList ImageObject SearchAction SiteNavigationElement")
_IGNORED_KEYS = word_set("name headline image logo thumbnailUrl potentialAction mainEntityOfPage articleBody")
# The parts of these keep their own names: an offer's "price", but a "geo latitude".
_TRANSPARENT = word_set("offers address contactPoint priceSpecification")
_ADDRESS_PARTS = ("streetAddress", "postalCode", "addressLocality")
_SYMBOLS = {"EUR": "€", "GBP": "£", "USD": "$", "JPY": "¥", "INR": "₹"}
_TAG = re.compile(r"</?\w[^>]*>")
_DEEPEST = 12

Item = Mapping[str, Any]


def linked_data_claims(page: Page) -> Iterator[Claim]:
    reader = _Reader(page)
    for item in page.content.data:
        yield from reader.thing(item, 0)


class _Reader:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._by_id = {item["@id"]: item for item in page.content.data if isinstance(item.get("@id"), str)}
        self._places: dict[int, str] = {}

    def thing(self, item: Item, depth: int) -> Iterator[Claim]:
        kind = _type(item)
        if kind in _IGNORED_TYPES or depth > _DEEPEST:
            return
        if kind == "Question":
            yield from self._answers(item)
            return
        subject = self._mention(item)
        if (
            subject is None
            and depth == 0
            and kind
            and kind not in ("FAQPage", "QAPage")
            and len(self._page.content.data) == 1
        ):
            subject = replace(self._page.subject, type=kind)
        if subject is None or kind in _WRAPPERS:
            for value in item.values():
                for part in _each(value):
                    yield from self.thing(part, depth + 1) if isinstance(part, dict) else ()
        else:
            yield from self._properties(subject, item, "", depth)

    def _answers(self, item: Item) -> Iterator[Claim]:
        question = _text(item.get("name") or item.get("text"))
        for answer in _each(item.get("acceptedAnswer") or item.get("suggestedAnswer"))[:1]:
            whole = self._by_id.get(_text(answer.get("@id")), answer) if isinstance(answer, dict) else {}
            if question and (text := _text(whole.get("text", answer))):
                yield answered(self._page, question, re.sub(r" (?=[.,])(?!.\d)", "", text))

    def _properties(self, subject: NameMention, item: Item, prefix: str, depth: int) -> Iterator[Claim]:
        for key, values in item.items():
            if key.startswith("@") or (term := _term(key)) in _IGNORED_KEYS or depth > _DEEPEST:
                continue
            relation = f"{prefix} {spoken(term)}".strip()
            for value in _each(values):
                if not isinstance(value, dict) or "@value" in value:
                    yield from self._value(subject, relation, key, _text(value), item)
                elif _type(value) in _IGNORED_TYPES:
                    continue
                elif _type(value) in ("Question", "FAQPage"):
                    yield from self.thing(value, depth + 1)
                elif "value" in value and (label := _text(value.get("name")) or relation):
                    yield from self._claim(subject, spoken(label), key, _text(value["value"]))
                elif term not in _TRANSPARENT and (other := self._mention(self._named(value))):
                    yield from self._claim(subject, relation, key, replace(other, hint=relation))
                    yield from self._properties(other, value, "", depth + 1)
                else:
                    parts = [text for part in _ADDRESS_PARTS if (text := _text(value.get(part)))]
                    if "streetAddress" in value:
                        yield from self._claim(subject, relation, key, ", ".join(parts), GAP.join(parts))
                    rest = {name: part for name, part in value.items() if name != "streetAddress"}
                    if term in _TRANSPARENT and "url" in rest:
                        # Its address is not its owner's.
                        rest[f"{singular(spoken(term))} url"] = rest.pop("url")
                    yield from self._properties(
                        subject, rest, "" if term in _TRANSPARENT else relation, depth + 1
                    )

    def _value(self, subject: NameMention, relation: str, key: str, text: str, item: Item) -> Iterator[Claim]:
        """A price with its currency, and an address unless it is that of the thing's own page."""
        currency, term = _text(item.get("priceCurrency")).upper(), _term(key)
        if term.lower().endswith("price") and currency and re.fullmatch(r"[\d.]+", text):
            amount = _SYMBOLS[currency] + text if currency in _SYMBOLS else f"{text} {currency}"
            yield from self._claim(subject, relation, key, amount, f"{text} {currency}")
        elif relation == "url" and (target := self._page.find(self._absolute(text))):
            is_own = "://" in target.source and target.id == subject.identity
            yield from () if is_own else self._claim(subject, relation, key, text)
        elif term != "priceCurrency" or not any(name.lower().endswith("price") for name in item):
            yield from self._claim(subject, relation, key, text)

    def _claim(
        self, subject: NameMention, relation: str, key: str, end: NameMention | str, written: str = ""
    ) -> Iterator[Claim]:
        if value := end if isinstance(end, str) else end.name:
            quote = GAP.join((subject.name, one_line(key), written or value))
            yield Claim(subject, relation, end, quote, self._page.info.id, from_data=True)

    def _named(self, item: Item) -> Item:
        """The item that a bare reference stands for."""
        return item if "name" in item else self._by_id.get(_text(item.get("@id")), item)

    def _mention(self, item: Item) -> NameMention | None:
        name = _text(item.get("name") or item.get("headline") or item.get("schema:name"))
        if not name:
            return None
        page, kind = self._page, _type(item)
        addresses = [self._absolute(text) for key in ("@id", "url") if (text := _text(item.get(key)))]
        for target in [*map(page.find, addresses), None if self._has_twin(name) else page.info]:
            if target and name_key(target.title) == name_key(name):
                return NameMention(name, identity=target.id, type=kind)
        if "@id" in item and addresses:
            return NameMention(name, identity=addresses[0], type=kind)
        place = self._places.setdefault(id(item), f"{page.info.id}#d{len(self._places)}")
        return NameMention(name, place=place, type=kind)

    def _has_twin(self, name: str) -> bool:
        things = (item for item in self._page.content.data[:100] if _type(item) not in _WRAPPERS)
        return sum(_text(item.get("name")) == name for item in things) > 1

    def _absolute(self, address: str) -> str:
        try:
            local = address.startswith(("_:", "#"))
            return self._page.info.id + address if local else urljoin(self._page.info.source, address)
        except ValueError:
            return address


def _each(value: Any) -> list[Any]:
    if isinstance(value, dict) and "@list" in value:
        value = value["@list"]
    return value if isinstance(value, list) else [value]


def _term(iri: str) -> str:
    return one_line(re.split("[/#:]", iri)[-1])


def _type(item: Item) -> str:
    return _term(_text(item.get("@type")))


def _text(value: Any) -> str:
    if isinstance(value, list):
        return _text(value[0]) if value else ""
    if isinstance(value, dict):
        return _text(value.get("@value"))
    if value is None:
        return ""
    return (
        str(value).lower() if isinstance(value, bool) else one_line(_TAG.sub(" ", html.unescape(str(value))))
    )
