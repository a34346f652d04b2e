"""A first look at a page, without a model: what it is about, and which other things it names."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from factwalk.researching.likeness import stems
from factwalk.researching.matrix.clauses import MASK
from factwalk.researching.matrix.layout import BULLET, blocks, line_fields, table_fields, table_names
from factwalk.researching.matrix.names import (
    Names,
    is_distinctive,
    is_grammar,
    is_short_for,
    name_key,
    opens_sentence,
    proper_names,
)
from factwalk.researching.matrix.wording import BEFORE_RIVAL, NAME_LABELS, OTHER_NAME, PAGE_WORDS
from factwalk.sources import Passage
from factwalk.text import search_key, shorten, words

_IS_A = re.compile(
    r"(?: \([^)]*\))?(?:,[^,.]*,| (?:by|from) [A-Z][\w ]*?)?(?: is| are| was|,|:| [–—-]) "
    r"(?:an?|the|our|one of|[A-Z][\w ]*['’]s) (?P<kind>[^.;:]+)"
)
_ACTS = re.compile(r"['’]s | (?:[a-z]+ly |also )?(?:[a-z]+(?:s|ed)|can(?:not)?|will)\b")
_TITLE_PARTS = re.compile(r" [|·•–—»-]+ |: ")
_LEAD_LENGTH = 500
_MOST_NAMES = 200


@dataclass
class Survey:
    """`subject` is the one thing that the page is about, and `lead` its opening with X for that name.

    `kinds` holds what the page says that a thing is. `peers` are the things that it sets side by side, and
    `rivals` those that it names as such. `names` are all its names that could be a solution's, and `proper`
    those whose capital is not just that of a sentence or a heading. `labels` are those of its fields.
    """

    page: str
    title: str
    lead: str
    subject: str | None = None
    other_names: list[str] = field(default_factory=list)
    kinds: dict[str, str] = field(default_factory=dict)
    peers: list[str] = field(default_factory=list)
    rivals: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    proper: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    # Where the names that are hyperlinks lead.
    links: dict[str, str] = field(default_factory=dict)


def survey(page: str, passages: Sequence[Passage], topic: str) -> Survey:
    title = passages[0].title
    sentences = [BULLET.sub("", sentence) for passage in passages for sentence in passage.sentences()]
    ordinary = {word for sentence in sentences for word in re.findall(r"(?<![\w./-])[a-z]+\b", sentence)}
    found = Survey(page, title, "")
    actors: Counter[str] = Counter()
    for sentence in sentences:
        for start, end in proper_names(sentence):
            name = sentence[start:end]
            if not _could_name(name, topic) or (
                name.lower() in ordinary and opens_sentence(sentence, start) and name not in title
            ):
                continue
            found.names.append(name)
            repeated = found.names.count(name) > 1 and not name.endswith("ing")
            if sentence.endswith(".") and (
                repeated or is_distinctive(name) or not opens_sentence(sentence, start)
            ):
                found.proper.append(name)
            leads = re.fullmatch(
                r"\W*(?:(?:The|Meet|Meet the) (?:new )?)?|.*(?:,|while|whereas|but) (?:the )?",
                sentence[:start],
            )
            if leads and (match := _IS_A.match(sentence, end)):
                found.kinds.setdefault(name, shorten(match["kind"], 160))
            if BEFORE_RIVAL.search(sentence, 0, start):
                found.rivals.append(name)
            elif leads and "|" not in sentence and (name in found.kinds or _ACTS.match(sentence, end)):
                actors[name] += 1
    tabled = [
        name for p in passages for table, lines in blocks(p.text) if table for name in table_names(lines)
    ]
    headings = list(dict.fromkeys(h for p in passages for h in p.heading.split(" › ") if h))
    headed = [
        n
        for h in headings
        for n in _names_in(h, topic)
        if any(_same(n, a) for a in actors) or is_distinctive(n)
    ]
    titled = [
        n for n in _names_in(_TITLE_PARTS.split(title)[0], topic) if any(_same(n, m) for m in found.names)
    ]
    if len(titled) > 1 and re.search(r"\b(?:vs|versus|or|and|against)\b", title, re.IGNORECASE):
        found.peers = titled
    else:
        found.subject = _subject(
            title, sentences, actors, found, topic, several=len(set(headed + tabled)) > 1
        )
    if not found.subject:
        confident = [n for n in actors if is_distinctive(n) or n in found.kinds or found.names.count(n) > 1]
        found.peers += headed + confident
    found.peers = _distinct(found.peers + [name for name in tabled if _could_name(name, topic)])
    found.names, found.rivals = _distinct(found.names + headed + tabled), _distinct(found.rivals)
    if found.subject and sum(bool(re.match(r"Its? ", sentence)) for sentence in sentences) > 1:
        found.proper.append(found.subject)
    found.proper = _distinct(found.proper)
    _describe(found, passages, sentences)
    return found


def _subject(
    title: str, sentences: Sequence[str], actors: Counter[str], found: Survey, topic: str, several: bool
) -> str | None:
    in_title = [name for part in _TITLE_PARTS.split(title) for name in _names_in(part, topic)]
    # A title in capitals runs a name into other words, so the text says where the name ends.
    for name in sorted(actors, key=lambda name: (name not in found.kinds, -actors[name])):
        if Names({name: []}).known(title) or any(_same(name, other) for other in in_title):
            longer = [other for other in in_title if is_short_for(name, other) and len(words(other)) <= 3]
            return next(
                (
                    other
                    for other in longer
                    if other in found.names or not other.istitle() or re.search(r"\d", other)
                ),
                name,
            )
    for sentence in sentences[:8]:
        label, _, value = (part.strip() for part in re.sub(r" \| ", ": ", sentence).partition(":"))
        if search_key(label) in NAME_LABELS and value and not re.search("[:|]", value) and not several:
            return shorten(value, 60)
    # A name in lower case, as programs often have.
    first = (title.split() or [""])[0].strip(":")
    if first.islower() and any(s.startswith(f"{first} ") and _IS_A.match(s, len(first)) for s in sentences):
        return first
    whole = [n for n in in_title if _stands_alone(n, title, topic)]
    if whole and not re.fullmatch(r"(?i)(?:page|doc|document|file|item|p)?[\W_]*\d+", whole[0]):
        return whole[0]
    ranked = actors.most_common(2)
    if ranked and not several and (len(ranked) == 1 or ranked[0][1] > ranked[1][1] or len(found.kinds) == 1):
        name = next(iter(found.kinds), ranked[0][0])
        if name in found.kinds or actors[name] > 1:
            return name
    return None


def _stands_alone(name: str, title: str, topic: str) -> bool:
    """Whether a part of the title is the name and nothing but words such as "review"."""
    part = next(part for part in _TITLE_PARTS.split(title) if name in part)
    rest = [w for w in words(part.replace(name, " ")) if w not in PAGE_WORDS and not is_grammar(w)]
    return (
        not stems(" ".join(rest)) - stems(topic)
        or is_distinctive(name.split()[0])
        or bool(re.search(r"\d", name))
    )


def _names_in(heading: str, topic: str) -> list[str]:
    """Without the words of the topic that follow a name, as in "Volt X2 Electric Kettle"."""
    names = []
    for start, end in proper_names(heading):
        parts = heading[start:end].split(" ")
        while len(parts) > 1 and stems(parts[-1]) and stems(parts[-1]) <= stems(topic):
            parts.pop()
        names.append(" ".join(parts))
    return [name for name in names if _could_name(name, topic)]


def _could_name(name: str, topic: str) -> bool:
    return 1 < len(name) <= 60 and not stems(name) <= stems(topic)


def _same(one: str, other: str) -> bool:
    return name_key(one) == name_key(other) or is_short_for(one, other) or is_short_for(other, one)


def _distinct(names: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(names))[:_MOST_NAMES]


def _describe(found: Survey, passages: Sequence[Passage], sentences: Sequence[str]) -> None:
    names = Names({found.subject: []} if found.subject else {})
    lead = shorten(" ".join([f"{found.title}.", *sentences[:40]]), _LEAD_LENGTH)
    for mention in reversed(names.known(lead)):
        lead = lead[: mention.start] + MASK + lead[mention.end :]
    found.lead = lead
    for passage in passages:
        for is_table, lines in blocks(passage.text):
            fields = (
                table_fields(lines, names)
                if is_table
                else (f for s in lines for f in line_fields(s, names) or ())
            )
            for one in fields:
                found.labels.append(search_key(one.label))
                if found.subject and search_key(one.label) in ("type", "category", "kind", "product type"):
                    found.kinds.setdefault(found.subject, one.value)
    found.labels = _distinct(found.labels)
    for sentence in sentences:
        cue = OTHER_NAME.search(sentence)
        if (
            cue
            and found.subject
            and (names.known(sentence[: cue.start()]) or re.match(r"It\b|Also", sentence))
        ):
            rest = sentence[cue.end() :]
            found.other_names += [rest[:end] for start, end in proper_names(rest) if start == 0]
