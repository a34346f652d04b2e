"""A first look at a page, without a model: what it is about, and which other things it names."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from factwalk.researching.likeness import stems
from factwalk.researching.matrix.clauses import MASK
from factwalk.researching.matrix.layout import BULLET, Field, blocks, line_fields, table_fields, table_names
from factwalk.researching.matrix.names import (
    Names,
    is_distinctive,
    is_short_for,
    name_key,
    opens_sentence,
    proper_names,
)
from factwalk.researching.matrix.wording import BEFORE_RIVAL, NAME_LABELS, OTHER_NAME, PAGE_WORDS, RIVAL
from factwalk.sources import Passage
from factwalk.text import search_key, shorten, words

_KIND = r"(?:an?|the|our|one of|[A-Z][\w ]*['’]s) (?P<kind>[^.;:]+)"
_ASIDE = r"(?: \([^)]*\))?(?:,[^,.]*,| (?:by|from) [A-Z][\w ]*?)?"
_IS_A = re.compile(rf"{_ASIDE}(?: is| are| was|,(?! the [A-Z])|:| [–—-]) {_KIND}")
_IT_IS_A = re.compile(rf"(?:It is|It['’]s|This is) {_KIND}")
_ACTS = re.compile(r"['’]s | (?:[a-z]+ly |also )?(?:[a-z]+(?:s|[^e]ed)|can(?:not)?|will)\b")
_OPENS_CLAUSE = re.compile(r"(?:^\W*(?:Meet )?|(?:,|while|whereas|but) )(?:[Tt]he (?:new )?)?$")
_TITLE_PARTS = re.compile(r" [|·•–—»-]+ |: ")
_FILE_LIKE = re.compile(r"(?:page|doc|document|file|item|p)?[\W_]*\d+", re.IGNORECASE)
_LEAD_LENGTH = 500
_MOST_NAMES = 200


@dataclass
class Survey:
    """`subject` is the one thing that the page is about, and `lead` its opening with X for that name."""

    page: str
    title: str
    lead: str = ""
    subject: str | None = None
    other_names: list[str] = field(default_factory=list)
    # What the page says that each thing is.
    kinds: dict[str, str] = field(default_factory=dict)
    # All names that could be a solution's. Of those: the ones whose capital is not just that of a sentence
    # or a heading, the ones that it sets side by side, that it calls rivals, and that made something.
    names: list[str] = field(default_factory=list)
    proper: list[str] = field(default_factory=list)
    peers: list[str] = field(default_factory=list)
    rivals: list[str] = field(default_factory=list)
    makers: list[str] = field(default_factory=list)
    # The labels of its fields, and where the names that are hyperlinks lead.
    labels: list[str] = field(default_factory=list)
    links: dict[str, str] = field(default_factory=dict)


def survey(page: str, passages: Sequence[Passage], topic: str) -> Survey:
    found = Survey(page, passages[0].title)
    sentences = [BULLET.sub("", sentence) for passage in passages for sentence in passage.sentences()]
    ordinary = {word for sentence in sentences for word in re.findall(r"(?<![\w./-])[a-z]+\b", sentence)}
    actors = _note_names(found, sentences, ordinary, topic)
    tables = [lines for passage in passages for is_table, lines in blocks(passage.text) if is_table]
    tabled = [name for lines in tables for name in table_names(lines) if _could_name(name, topic)]
    headed = [name for name in _section_names(passages, topic) if name.lower() not in ordinary]
    titled = _names_in(_TITLE_PARTS.split(found.title)[0], topic)
    compared = [name for name in titled if any(_same(name, other) for other in found.names)]
    if len(compared) > 1 and re.search(r"\b(?:vs|versus|or|and|against)\b", found.title, re.IGNORECASE):
        found.peers = compared
    else:
        listed = {*tabled, *(name for name in headed if any(_same(name, actor) for actor in actors))}
        listed |= _data_sheets(passages, headed)
        # One of several sections is not the subject of the whole.
        several = len(listed) > 1 or (len(headed) > 1 and bool(listed & set(headed) - set(titled)))
        found.subject = _subject(found, sentences, actors, topic, several)
    if found.subject:
        _note_subject(found, found.subject, sentences, actors)
    else:
        found.proper += sorted(_data_sheets(passages, headed))
        found.peers += headed + [name for name in actors if name in found.kinds or name in found.proper]
    found.peers += tabled
    found.names += headed + tabled
    names = Names({found.subject: []} if found.subject else {})
    for one in _fields(passages, names):
        found.labels.append(label := search_key(one.label))
        if found.subject and label in ("type", "category", "kind", "product type"):
            found.kinds.setdefault(found.subject, one.value)
    found.lead = shorten(" ".join([f"{found.title}.", *sentences[:40]]), _LEAD_LENGTH)
    for mention in reversed(names.known(found.lead)):
        found.lead = found.lead[: mention.start] + MASK + found.lead[mention.end :]
    for listing in (found.names, found.proper, found.peers, found.rivals, found.makers, found.labels):
        listing[:] = list(dict.fromkeys(listing))[:_MOST_NAMES]
    return found


def _note_names(found: Survey, sentences: Sequence[str], ordinary: set[str], topic: str) -> Counter[str]:
    """Returns how often each name is the subject of a clause."""
    actors: Counter[str] = Counter()
    for sentence in sentences:
        for start, end in proper_names(sentence):
            name, first = sentence[start:end], opens_sentence(sentence, start)
            if not _could_name(name, topic) or (
                first and name.lower() in ordinary and name not in found.title
            ):
                continue
            repeated = name in found.names and not name.endswith("ing")
            found.names.append(name)
            if sentence.endswith(".") and (repeated or is_distinctive(name) or not first):
                found.proper.append(name)
            leads = _OPENS_CLAUSE.search(sentence, 0, start)
            if (match := _IS_A.match(sentence, end)) and (leads or sentence.startswith(", a", end)):
                found.kinds.setdefault(name, shorten(match["kind"], 160))
            if BEFORE_RIVAL.search(sentence, 0, start) or RIVAL.search(sentence[end : end + 24]):
                found.rivals.append(name)
            elif sentence[:start].endswith((" by ", " from ")):
                found.makers.append(name)
            elif "|" not in sentence and (name in found.kinds or (leads and _ACTS.match(sentence, end))):
                actors[name] += 1
    return actors


def _subject(
    found: Survey, sentences: Sequence[str], actors: Counter[str], topic: str, several: bool
) -> str | None:
    title = found.title
    if (whole := re.sub(r" \(.*\)$", "", title)) in found.proper and not several:
        return whole
    in_title = [name for part in _TITLE_PARTS.split(title) for name in _names_in(part, topic)]
    # A title in capitals runs a name into other words, so the text says where the name ends.
    for name in sorted([*actors, *found.rivals], key=lambda name: (name not in found.kinds, -actors[name])):
        if Names({name: []}).known(title.replace("_", " ").title() if title.islower() else title) or any(
            _same(name, other) for other in in_title
        ):
            longer = (other for other in in_title if is_short_for(name, other) and len(words(other)) <= 3)
            if name in actors or title.startswith(name):
                return next((other for other in longer if _stands_alone(other, title, topic)), name)
    for sentence in sentences[:8]:
        label, _, value = (part.strip() for part in sentence.replace(" | ", ": ").partition(":"))
        if search_key(label) in NAME_LABELS and value and not re.search("[:|]", value) and not several:
            return shorten(value, 60)
    # A name in lower case, as programs often have.
    first = (title.split() or [""])[0].strip(":")
    if first.islower() and any(s.startswith(f"{first} ") and _IS_A.match(s, len(first)) for s in sentences):
        return first
    alone = [
        name for name in in_title if _stands_alone(name, title, topic) and not _FILE_LIKE.fullmatch(name)
    ]
    if alone and not (several and alone[0] not in found.names):
        return alone[0]
    # With no help from the title, it is the one thing that the text opens with or keeps coming back to.
    ranked = actors.most_common(2)
    if not ranked or several or len(found.kinds.keys() & actors.keys()) > 1:
        return None
    name = next((name for name in actors if name in found.kinds), ranked[0][0])
    goes_on = any(re.match(r"Its? ", sentence) for sentence in sentences)
    stands_out = ranked[0][1] > ranked[1][1] if len(ranked) > 1 else ranked[0][1] > 1 or goes_on
    return name if name in found.kinds or stands_out else None


def _note_subject(found: Survey, subject: str, sentences: Sequence[str], actors: Counter[str]) -> None:
    names = Names({subject: []})
    found.rivals = [
        name for name in [*found.rivals, *actors] if not names.known(name) or name in found.rivals
    ]
    found.rivals = [name for name in found.rivals if name_key(name) != name_key(subject)]
    acts = subject in actors and not subject.endswith("ing")
    if acts or sum(bool(re.match(r"Its? ", sentence)) for sentence in sentences) > 1:
        found.proper.append(subject)
    for name in [name for name in found.kinds if _same(name, subject) and name not in found.rivals]:
        found.kinds.setdefault(subject, found.kinds[name])
    for number, sentence in enumerate(sentences):
        match = _IS_A.match(sentence, len(subject)) if sentence.startswith(subject) else None
        if match := match or (_IT_IS_A.match(sentence) if number < 4 else None):
            found.kinds.setdefault(subject, shorten(match["kind"], 160))
        cue = OTHER_NAME.search(sentence)
        if cue and (names.known(sentence[: cue.start()]) or re.match(r"It\b|Also", sentence)):
            rest = sentence[cue.end() :]
            found.other_names += [rest[:end] for start, end in proper_names(rest) if start == 0]


def _stands_alone(name: str, title: str, topic: str) -> bool:
    """Whether a part of the title is the name and nothing but words such as "review"."""
    part = next(part for part in _TITLE_PARTS.split(title) if name in part)
    rest = " ".join(word for word in words(part.replace(name, " ")) if word not in PAGE_WORDS)
    coined = is_distinctive(name.split()[0]) or any(map(str.isdigit, name))
    return coined or (stems(rest) <= stems(topic) and not name.split()[0].endswith("ing"))


def _section_names(passages: Iterable[Passage], topic: str) -> list[str]:
    """The headings that are a name, perhaps with a number before it or a verdict after."""
    headings = dict.fromkeys(h for passage in passages for h in passage.heading.split(" › ") if h)
    parts = [part for heading in headings for part in _TITLE_PARTS.split(BULLET.sub("", heading))]
    return [name for part in parts for name in _names_in(part, topic) if part.removeprefix("The ") == name]


def _data_sheets(passages: Iterable[Passage], headed: Sequence[str]) -> set[str]:
    """The sections that have the same fields as another, as the entries of a catalogue do."""
    labels: dict[str, set[str]] = {name: set() for name in headed}
    for passage in passages:
        for name in [name for name in headed if name in passage.heading][:1]:
            labels[name] |= {search_key(one.label) for one in _fields([passage], Names({}))}
    uses = Counter(label for own in labels.values() for label in own)
    return {name for name, own in labels.items() if sum(uses[label] > 1 for label in own) > 1}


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


def _fields(passages: Iterable[Passage], names: Names) -> Iterator[Field]:
    for passage in passages:
        for is_table, lines in blocks(passage.text):
            if is_table:
                yield from table_fields(lines, names)
            else:
                yield from (one for line in lines for one in line_fields(line, names) or ())
