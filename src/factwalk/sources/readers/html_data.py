"""The JSON-LD and microdata of a page, both in the shape of JSON-LD."""

import json
from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from lxml.html import HtmlElement

from factwalk.sources.content import QUESTION_MARKS, one_line
from factwalk.sources.readers.html_blocks import BlockWriter, link_target

_VALUE_ATTRIBUTES = {"time": "datetime", "data": "value", "meter": "value"}
_ADDRESS_ATTRIBUTES = {"a": "href", "link": "href", "area": "href", "img": "src"}


def embedded_data(root: HtmlElement, base: str) -> list[dict[str, Any]]:
    items: list[Any] = []
    for script in root.xpath("//script[contains(@type, 'ld+json')]"):
        try:
            value = json.loads(script.text or "", strict=False, parse_float=str, parse_constant=str)
        except (ValueError, RecursionError):
            continue  # as search engines do; the page's text is still read
        for item in value if isinstance(value, list) else [value]:
            graph = item.get("@graph") if isinstance(item, dict) else None
            items += graph if isinstance(graph, list) else [item]
    items += [_item(scope, base) for scope in root.xpath("//*[@itemscope and not(@itemprop)]")]
    return [item for item in items if isinstance(item, dict)] + list(_folded_questions(root))


def _folded_questions(root: HtmlElement) -> Iterator[dict[str, Any]]:
    """A question that unfolds to its answer says what FAQ markup says."""
    for summary in root.xpath("//details[not(.//details or ancestor::nav)]/summary[1]"):
        if (question := one_line(summary.text_content())).endswith(QUESTION_MARKS):
            rest = deepcopy(summary.getparent())
            for unwanted in rest.xpath("./summary[1]|.//script|.//style"):
                unwanted.drop_tree()
            answer = " ".join(block.text for block in BlockWriter("").blocks_of(rest))
            yield {"@type": "Question", "name": question, "acceptedAnswer": {"text": answer}}


def _item(scope: HtmlElement, base: str) -> dict[str, Any]:
    item: dict[str, Any] = {}
    if kinds := scope.get("itemtype"):
        item["@type"] = kinds.split()
    if identifier := scope.get("itemid"):
        item["@id"] = identifier
    pending = list(scope)[::-1]
    while pending:
        element = pending.pop()
        nested = element.get("itemscope") is not None
        if names := element.get("itemprop", "").split():
            value = _item(element, base) if nested else _value(element, base)
            for name in names:
                if not name.startswith("@"):
                    item.setdefault(name, []).append(value)
        if not nested:
            pending += list(element)[::-1]
    return item


def _value(element: HtmlElement, base: str) -> str:
    tag = str(element.tag)
    if (content := element.get("content")) is not None:
        return one_line(content)
    text = one_line(element.text_content())
    # By the standard a link's value is its address, but authors mean its text unless they ask for one.
    if tag in _ADDRESS_ATTRIBUTES and (not text or element.get("itemprop") in ("url", "sameAs")):
        return link_target(base, element.get(_ADDRESS_ATTRIBUTES[tag], ""))
    return one_line(element.get(_VALUE_ATTRIBUTES.get(tag, "content"), "")) or text
