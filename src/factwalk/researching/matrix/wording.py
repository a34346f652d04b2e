"""The English that reading relies on. Tables and labelled fields are read in any language."""

import re

from factwalk.text import words


def _any(phrases: str) -> str:
    """A pattern for any of these, which commas part."""
    return f"(?:{'|'.join(phrase.strip() for phrase in phrases.split(', '))})"


def _finding(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


def _phrases(text: str) -> frozenset[str]:
    return frozenset(" ".join(words(phrase)) for phrase in text.split(","))


# What a title says about the page rather than about its subject.
PAGE_WORDS = _phrases(
    """about, alternative, alternatives, announcing, background, best, buyer, buyers, buying, compare,
    compared, comparison, conclusion, cons, contact, datasheet, description, design, details, docs,
    documentation, fact, facts, factsheet, faq, faqs, feature, features, first, full, glance, guide, hands,
    highlights, homepage, how, impressions, index, info, information, introducing, introduction, look, manual,
    meet, news, official, overview, page, performance, picks, price, pricing, product, products, profile,
    pros, readme, release, review, reviewed, reviews, roundup, sheet, spec, specification, specifications,
    specs, summary, support, technical, test, tested, top, verdict, versus, vs, welcome, what, when, where,
    which, who, why"""
)
# Words that can open a sentence with a capital, beside those of grammar.
OPENERS = _phrases(
    """after, although, another, before, buy, choose, compared, consider, however, instead, meanwhile, most,
    no, not, other, overall, though, today, try, unlike, whereas, yes"""
)
# After a name, these make it another product's.
EDITIONS = _phrases("air, classic, go, ii, iii, iv, lite, max, mini, neo, one, plus, pro, se, ultra, xl")
# These say that things are to be compared, and not which.
VAGUE = """available best buy choose compare comparison different feature good how item made make matrix
option pick popular product solution thing tool top use various what which who alternative"""
# Labels that open a remark, that head a table's names, and that head its values.
REMARKS = _phrases(
    """a, answer, bottom line, conclusion, cons, description, example, note, notes, overview, posted, pros, q,
    question, see also, source, summary, tags, tip, title, update, url, verdict, warning"""
)
NAME_LABELS = _phrases(
    """app, device, library, model, model name, name, option, product, product name, project, provider,
    service, software, solution, system, tool"""
)
VALUE_LABELS = _phrases("description, detail, details, figure, notes, spec, specification, value, values")

_RIVALS = _any(
    "rivals?, competitors?, competition, competing [a-z]+, predecessors?, successors?, alternatives?, "
    "siblings?, the latter, the former, others, elsewhere, last year.s, (?:industry|class|market) average"
)
_OTHER = _any(
    "other, another, older, old, previous, earlier, cheaper, pricier, dearer, similar, comparable, typical, "
    "average, most, many, some"
)
_THINGS = _any(
    "model, product, brand, tool, app, service, maker, vendor, option, device, provider, generation, "
    "version, one, unit, machine"
)
_MANY = r"^(?:most|many|other|typical|similar|cheaper) (?!users|owners|buyers|customers)(?:\S+ )?[a-z]+s\b"
RIVAL = _finding(rf"\b(?:{_RIVALS}|{_OTHER} (?:[a-z-]+ )?{_THINGS}s?)\b|{_MANY}")
SELF = _finding(rf"\b(?:this {_THINGS}|ours|our (?:own )?(?:model|product))\b")
# What comes before a name that is only a yardstick.
YARDSTICK = _any(
    r"unlike, like, than, versus, vs\.?, against, compared (?:with|to), in contrast (?:with|to), "
    "as opposed to, instead of, next to, beside, similar to, as with, up from, down from"
)
_RIVALRY = _any(
    r"compet\w+(?: with)?, rivals?, prefers?, alternatives?(?: to)?, consider, beats, replaces, succeeds, "
    r"(?:compar|confus)\w+ (?:\w+ )?(?:with|to), switch\w* (?:from|to)"
)
BEFORE_RIVAL = _finding(rf"\b(?:{YARDSTICK}|{_RIVALRY})(?: (?:is|are|includes?|such as))?[:,]? (?:the )?$")
# What follows a name that is no rival though it opens the sentence: a maker, or a part.
_MAKES = _any(
    r"makes, made, builds, built, develop\w+, releas\w+, launch\w+, sells, maintains, design\w+, created, "
    r"manufactures, produces, introduced, ships, publishes, owns, founded, prices, rates, backs, powers"
)
_FITTED = _any("supported, included, available, used, built.in, standard, optional, missing, absent, offered")
NO_RIVAL = re.compile(
    rf" (?:first )?{_MAKES} (?:it\b|the [A-Z]|[A-Z])| (?:is|are) (?:not |also )?{_FITTED}\.?$"
)
OTHER_NAME = _finding(
    r"\b(?:(?:also|sometimes|often) (?:known|sold|called|written|spel\w+|styled|marketed|listed)(?: as)?|"
    r"formerly(?: known as| called)?|aka|a\.k\.a\.):? (?:the )?[\"“']?"
)

_NO = _any("no, not, never, without, lacks?, lacking, cannot, neither, nor, missing, absent, unsupported")
NEGATION = _finding(rf"\b(?:{_NO}|unavailable|omits?)\b(?! (?:more|less|fewer|only|just|exceed)\b)|n['’]t\b")
_TOLD = _any(
    r"publish, disclos, announc, stated?\b, specif(?:y|ied), list, know, confirm, given, say, said, reveal, "
    "mention, documented, reported, measured, tested, find, found, determin"
)
_DOUBT = _any(
    "unknown, undisclosed, unspecified, unconfirmed, unpublished, unclear, tb[acd], on request, previously, "
    r"used to (?:be|cost|weigh|have), rumou?r\w*, no (?:\w+ )?(?:information|figures?|word|details), "
    "to be (?:announced|confirmed), is planned, wrongly, mistakenly, incorrectly"
)
# A sentence that says that a value is not known, or no longer holds.
NOT_A_FACT = _finding(
    rf"(?:\bnot|n['’]t|\bnever|\byet to|\bdeclined to)(?: \w+){{0,2}} {_TOLD}|\b{_DOUBT}\b|"
    rf"\bno\b.{{0,60}} (?:is|was|are|been) {_TOLD}"
)
BLANK = _finding(r"[\W_]*|n/?a|n\. ?a\.?|null|not (?:available|applicable|provided)|coming soon|see .*")
TICKS = dict.fromkeys("✓✔✅☑", "yes") | dict.fromkeys("✗✘❌✕", "no")
