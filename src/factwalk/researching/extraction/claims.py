"""What a document says, before anyone knows which of its names stand for the same thing."""

from dataclasses import dataclass

from factwalk.text import mentions

# Joins the parts of a quote that are apart in the document, such as a page's heading and one of its fields.
GAP = " … "
# The relation of a description, as in "Ada, a chemist".
IS_A = "is a"
# Its ends are two names of one thing.
ALSO_CALLED = "also called"
# The address of a thing's own page.
PAGE_URL = "page url"


@dataclass(frozen=True)
class NameMention:
    """A name as it is written, with what else tells which thing is meant.

    `identity` is the thing's own page or IRI. Mentions with the same `place`, such as a table's row, are one
    thing. `type` is stated by the document or chosen by the model, while `hint` is a guess from a label.
    """

    name: str
    identity: str = ""
    place: str = ""
    type: str = ""
    hint: str = ""
    # It is a graph's node, and so never the same thing as another of those.
    is_node: bool = False


@dataclass(frozen=True)
class Claim:
    """An `object` that is only text may still turn out to be a name, unless it is `literal`."""

    subject: NameMention
    relation: str
    object: NameMention | str
    quote: str
    document: str
    literal: bool = False
    # It counts only if nothing better says the same.
    weak: bool = False
    from_prose: bool = False
    # From JSON-LD or microdata, which may say in its own words what the page shows too.
    from_data: bool = False

    @property
    def value(self) -> str:
        return self.object if isinstance(self.object, str) else self.object.name

    @property
    def is_supported(self) -> bool:
        return mentions(self.quote, self.subject.name) and mentions(self.quote, self.value)


def quote_about(subject: str, text: str) -> str:
    """`text`, after the heading that names its subject if it does not do so itself."""
    return text if mentions(text, subject) else f"{subject}{GAP}{text}"
