"""Frequently asked questions. Each is a thing, whose answer is kept word for word."""

from collections.abc import Sequence

from factwalk.researching.extraction.claims import GAP, Claim, NameMention
from factwalk.researching.extraction.page import Page
from factwalk.sources.content import QUESTION_MARKS, Block
from factwalk.text import search_key

FAQ, ANSWER = "FAQ", "answer"
# Under a heading, more than this is an article.
_LONGEST_ANSWER = 1500


def answered(page: Page, question: str, answer: str) -> Claim:
    asked = NameMention(question, place=f"{page.info.id}#q {search_key(question)}", type=FAQ)
    return Claim(asked, ANSWER, answer, question + GAP + answer, page.info.id, literal=True)


def in_blocks(page: Page, sections: Sequence[tuple[str, Sequence[Block]]]) -> list[Claim]:
    """Headings and labels that are questions, where a page has several. A section is (heading, blocks)."""
    pairs = [(heading, " ".join(block.text for block in blocks)) for heading, blocks in sections]
    pairs = [(heading, text) for heading, text in pairs if len(text) <= _LONGEST_ANSWER]
    # One word or two, as after "Step-free?", is a field's value.
    fields = [b.cells for b in page.content.blocks if b.kind == "field" and len(b.cells[-1].split()) > 2]
    pairs += [(label, " ".join(values)) for label, *values in fields]
    found = [answered(page, *pair) for pair in pairs if pair[0].endswith(QUESTION_MARKS) and pair[1]]
    return found if len(found) > 1 else []
