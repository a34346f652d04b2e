"""The English that reading relies on. Tables and labelled fields are read in any language."""

import re


def _any(phrases: str) -> str:
    return "|".join(phrase.strip() for phrase in phrases.split(","))


# What a title says about the page rather than about its subject.
PAGE_WORDS = frozenset(
    ["about", "alternative", "alternatives", "announcing", "best", "buyer", "buyers", "buying", "compare", "compared", "comparison", "data", "datasheet", "details", "documentation", "docs", "fact", "facts", "factsheet", "faq", "feature", "features", "first", "full", "glance", "guide", "hands", "home", "homepage", "impressions", "info", "information", "introducing", "introduction", "launch", "look", "manual", "meet", "new", "news", "note", "notes", "official", "overview", "page", "picks", "pricing", "price", "product", "products", "profile", "readme", "release", "review", "reviewed", "reviews", "roundup", "sheet", "spec", "specification", "specifications", "specs", "summary", "technical", "test", "tested", "top", "verdict", "versus", "vs", "welcome", "why", "how", "what", "which", "when", "where", "who", "index", "cons", "pros", "conclusion", "highlights", "background", "description", "design", "performance", "support", "contact", "faqs"]
)
# After a name, these make it another product's.
EDITIONS = frozenset(["pro", "max", "mini", "plus", "lite", "ultra", "air", "go", "se", "xl", "classic", "neo", "ii", "iii", "iv"])
# These say that things are to be compared, and not which.
VAGUE = """compare comparison best good top option product tool solution thing item feature matrix use choose
pick buy available different various popular alternative which what how who make made up"""

RIVAL = re.compile(
    rf"""\b(?:{
        _any(
            "rivals?, competitors?, competition, competing [a-z]+, predecessors?, successors?, alternatives?, "
            "siblings?, the latter, the former, others, elsewhere, last year.s, (?:industry|class|market) average, "
            "(?:other|another|older|previous|earlier|cheaper|pricier|dearer|similar|comparable|typical|average|"
            "most|many|some) (?:[a-z-]+ )?(?:models?|products?|brands?|tools?|apps?|services?|makers?|vendors?|"
            "options?|devices?|providers?|generations?|versions?|ones?|units?|machines?)"
        )
    })\b|^(?:most|many|other|typical|similar|cheaper) (?:[a-z-]+ )?(?!users|owners|buyers|customers|reviewers)[a-z]+s\b""",
    re.IGNORECASE,
)
# What comes before a name that is only a yardstick.
YARDSTICK = _any(
    "unlike, like, than, versus, vs\\.?, against, compared (?:with|to), in contrast (?:with|to), as opposed to, "
    "instead of, next to, beside, similar to, as with, up from, down from"
)
BEFORE_RIVAL = re.compile(
    rf"\b(?:{YARDSTICK}|compet\w+(?: with)?|rivals?|prefers?|alternatives? to|consider|beats|replaces|succeeds)"
    r"(?: (?:is|are|includes?|such as))?[:,]? (?:the |a |an )?$",
    re.IGNORECASE,
)
SELF = re.compile(
    r"\b(?:this (?:one|model|product|device|unit|tool|app|service|machine)|ours|our (?:own )?(?:model|product))\b",
    re.IGNORECASE,
)
NEGATION = re.compile(
    r"\b(?:no|not|never|without|lacks?|lacking|cannot|neither|nor|missing|absent|unsupported|unavailable|"
    r"omits?)\b(?! (?:more|less|fewer|later|only|just|exceed)\b)|n['’]t\b",
    re.IGNORECASE,
)
_TOLD = _any(
    "publish, disclos, announc, stat(?:e|ing), specif(?:y|ied), list, know, confirm, giv, say, said, reveal, "
    "mention, document, report, measur, test, find, found, provided, determin"
)
# A sentence that says that a value is not known, or no longer holds.
NOT_A_FACT = re.compile(
    rf"(?:\bnot|n['’]t|\bnever|\byet to|\bdeclined to)(?: \w+){{0,2}} (?:{_TOLD})|"
    r"\b(?:unknown|undisclosed|unspecified|unconfirmed|unpublished|unclear|tb[acd]|used to (?:be|cost|weigh|have)|"
    r"rumou?r\w*|no (?:\w+ )?(?:information|figures?|word|details)|to be (?:announced|confirmed)|"
    r"on request|previously|is planned|wrongly|mistakenly|incorrectly)\b|"
    rf"\bno\b.* (?:is|was|are|been) (?:{_TOLD})",
    re.IGNORECASE,
)
BLANK = re.compile(
    r"[\W_]*|n/?a|n\. ?a\.|null|not (?:available|applicable)|coming soon|see .*", re.IGNORECASE
)
TICKS = dict.fromkeys("✓✔✅☑", "yes") | dict.fromkeys("✗✘❌✕", "no")
# Labels that open a remark, and headings of a table's column of names.
REMARKS = frozenset(
    ["note", "notes", "tip", "warning", "update", "verdict", "pros", "cons", "summary", "overview", "description", "example", "q", "a", "question", "answer", "bottom line", "conclusion", "source", "see also", "tags", "posted", "title", "url"]
)
NAME_LABELS = frozenset(
    ["name", "product", "product name", "model", "model name", "tool", "app", "service", "solution", "provider", "device", "option", "software", "library", "project", "system"]
)
OTHER_NAME = re.compile(
    r"\b(?:(?:also|sometimes|often) (?:known as|sold as|called|written(?: as)?|spel\w+|styled(?: as)?|marketed as|"
    r"listed as)|formerly(?: known as| called)?|aka|a\.k\.a\.):? (?:the )?[\"“']?",
    re.IGNORECASE,
)
