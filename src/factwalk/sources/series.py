"""Numbered documents, such as proposals, and the names and addresses that their numbers go by.

A number alone could be anything's. So what a series is called, and where it is kept, is learnt from how its
documents label themselves and each other.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from factwalk.sources.base import Document, DocumentInfo, Hyperlink
from factwalk.sources.copies import Copies, DocumentAddress, address_of
from factwalk.text import words

_Folder = tuple[str, ...]

_WORD = r"[^\W\d_]{2,20}"
_NUMBER = r"\d{1,6}(?!\w|[-./:,]\d)"
# "0243-try", "pep-0484" and "rfc2822", but no date and no version.
_STEM = re.compile(rf"(?:(?P<name>{_WORD})[-_ ]?)?(?P<number>\d{{1,6}})(?:[-_ ]+[^\W\d].*|\.? .*)?")
_MENTION = re.compile(
    rf"(?<![\w/.-])(?:(?P<repository>[\w.-]{{1,40}}/[\w.-]{{1,60}})#|"
    rf"(?:(?P<before>[A-Z]{{2,20}}) )?(?P<name>{_WORD})(?:\s(?:[Nn]o\.|№))?(?:\s?#|[-\s])?)"
    rf"(?P<number>{_NUMBER})(?P<more>(?:(?:,|,? and|,? or| &) #?{_NUMBER}){{0,20}})"
)
_FIELD = re.compile(rf"(?:[-*] )?(?P<label>{_WORD}(?:[ -]{_WORD})?) ?#?: *(?P<value>.*)")
_ACRONYM = re.compile(r"\b[A-Z]{2,6}\b")
_YEARS = range(1900, 2100)
_FRONT_LINES = 12


def serial_of(document: DocumentInfo) -> tuple[str, int] | None:
    """The word, if any, and the number that its file is named by."""
    found = _STEM.fullmatch(address_of(document.source).stem) if document.id == document.source else None
    return ((found["name"] or "").lower(), int(found["number"])) if found else None


def _key(name: str) -> str:
    return " ".join(words(name)).removesuffix("s")


@dataclass(eq=False)
class _Series:
    """The numbered files of one folder that have the same word, or none, before the number."""

    folder: _Folder
    prefix: str
    members: dict[int, list[DocumentInfo]] = field(default_factory=lambda: defaultdict(list))
    names: set[str] = field(default_factory=set)
    # Addresses under which a bare number is a member's, and those under which its file name is.
    numbered_at: set[_Folder] = field(default_factory=set)
    filed_at: set[_Folder] = field(default_factory=set)
    # Weaker signs, by the members that give them.
    labels: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    cited_as: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    acronyms: Counter[str] = field(default_factory=Counter)
    read: int = 0

    def member(self, number: int) -> DocumentInfo | None:
        found = self.members.get(number, [])
        return found[0] if len(found) == 1 else None

    def is_called(self, name: str) -> bool:
        """The folder's name counts if it is a plural or an acronym: "Python 3" is not python/03-loops.md."""
        folder = "".join(words(self.folder[-1])[-1:])
        by_folder = not self.prefix and (
            folder == f"{name.lower()}s" or (folder == name.lower() and name.isupper())
        )
        return _key(name) in self.names or (by_folder and name[0].isupper())

    def numbers_at(self, place: _Folder) -> bool:
        """A repository's short form has no host, and leaves out whether it is an issue or a pull request."""
        repository = place[1:3]
        is_its_own = bool(repository) and self.is_called(_key(repository[-1]).upper() or "-")
        if self.numbered_at:
            same = [known for known in self.numbered_at if known[1:3] == repository]
            return place in same or any(is_its_own or not place[0] or not known[0] for known in same)
        # Files named by a bare number tend to take it from their pull request.
        return is_its_own and self.may_be_in(repository) and not self.prefix

    def may_be_in(self, repository: _Folder) -> bool:
        """A repository's site has its owner in the host's name."""
        homes = [{*place[0].split("."), *place[1:]} for place in self.filed_at]
        return not homes or any(set(repository) <= home for home in homes)


class Numbering:
    """Every series among `documents`. `learn` from each that has been read, and `settle`, before asking."""

    def __init__(self, documents: Iterable[DocumentInfo], copies: Copies) -> None:
        self._copies = copies
        self._of: dict[str, tuple[_Series, int]] = {}
        self._having: dict[int, list[_Series]] = defaultdict(list)
        self._all: dict[tuple[_Folder, str], _Series] = {}
        self._links: set[Hyperlink] = set()
        for document in documents:
            if serial := serial_of(document):
                (prefix, number), folder = serial, address_of(document.source).place
                series = self._all.setdefault((folder, prefix), _Series(folder, prefix))
                series.names |= {_key(prefix)} if prefix else set()
                self._having[number] += [] if number in series.members else [series]
                series.members[number].append(document)
                self._of[document.id] = series, number

    def learn(self, document: Document) -> None:
        self._links.update(Hyperlink(link.target, link.text) for link in document.links if self._all)
        if document.id not in self._of:
            return
        series, own = self._of[document.id]
        lines = [line for passage in document.passages for line in passage.text.split("\n")]
        front = [line for line in lines[:_FRONT_LINES] if len(line) < 200 and not line.endswith(".")]
        for line in (document.title, *front):
            _learn_label(series, own, line, [link for link in document.links if link.line == line])
        text = "\n".join(lines)
        series.read += 1
        series.acronyms.update({found[0] for found in _ACRONYM.finditer(_MENTION.sub("", text))})
        for mention in _MENTION.finditer(text):
            if (number := int(mention["number"])) in series.members and (mention["name"] or "").isupper():
                series.cited_as[mention["name"]].add(number)

    def settle(self) -> None:
        for link in self._links:
            if (id := self._copies.at(link.target)) in self._of and id:
                series, number = self._of[id]
                if (address := address_of(link.target)).host:
                    series.filed_at.add(address.place)
                if (mention := _MENTION.match(link.text)) and mention["name"]:
                    _learn_name(series, number, mention["name"], int(mention["number"]))
        for series in self._all.values():
            series.names |= {label for label, numbers in series.labels.items() if len(numbers) > 1}
            # With no label at all, it is the acronym that most use of themselves, as in "this RFC".
            usual = [name for name in series.cited_as if 2 * series.acronyms[name] > series.read]
            if usual and not series.names:
                series.names.add(_key(max(usual, key=lambda name: (len(series.cited_as[name]), name))))
        unplaced = {series for series in self._all.values() if not series.numbered_at and not series.prefix}
        learnt = []
        for link in self._links:
            address = address_of(link.target)
            for series, number in self._mentioned(link.text) if address.host else ():
                at_home = series.may_be_in(address.folders[:2])
                if series in unplaced and _is_number(address.stem, number) and at_home:
                    learnt.append((series, address.place))
        for series, place in learnt:
            series.numbered_at.add(place)
        self._links.clear()

    def mentioned(self, text: str, citing: str = "") -> list[str]:
        """The ids of the documents that `text` names by number. Of two series, `citing`'s own is meant."""
        by_number: dict[int, set[_Series]] = defaultdict(set)
        for series, number in self._mentioned(text):
            by_number[number].add(series)
        own = self._of[citing][0] if citing in self._of else None
        ids = []
        for number, found in by_number.items():
            for series in found:
                rivals = [other for other in found if other is not series and other.prefix == series.prefix]
                if (series is own or not rivals) and (member := series.member(number)):
                    ids.append(member.id)
        return sorted(ids)

    def named(self, name: str) -> list[str]:
        """Those whose number, with or without the series' name, is all of `name`."""
        if re.fullmatch(r"\d{1,6}", name):
            return [d.id for series in self._having.get(int(name), ()) for d in series.members[int(name)]]
        return self.mentioned(name.upper()) if _MENTION.fullmatch(name) else []

    def at(self, target: str) -> str | None:
        """The id of the document whose number an address has, in a place where its series is kept."""
        address = address_of(target)
        found = {member.id for series, number in self._at(address) if (member := series.member(number))}
        return found.pop() if len(found) == 1 else None

    def mistaken_for(self, link: Hyperlink) -> list[str]:
        """The documents that a link's words name, though it leads to that number in another series."""
        address = address_of(link.target)
        if not address.host or self.at(link.target) or self._copies.at(link.target):
            return []
        return [
            member.id
            for series, number in self._mentioned(link.text)
            if (series.numbered_at or series.filed_at)
            and re.search(rf"(?<!\d)0*{number}(?!\d)", address.stem)
            and not any(address.place[:3] == known[:3] for known in series.numbered_at | series.filed_at)
            for member in series.members[number]
        ]

    def _at(self, address: DocumentAddress) -> Iterator[tuple[_Series, int]]:
        # A pull request has pages under its number.
        parts = (*address.place, address.stem)
        for end in range(max(len(parts) - 2, 2), len(parts) if address.host else 0):
            if re.fullmatch(r"\d{1,6}", parts[end]):
                number = int(parts[end])
                yield from ((s, number) for s in self._having.get(number, ()) if s.numbers_at(parts[:end]))
        # A file keeps its number when it is renamed.
        if (stem := _STEM.fullmatch(address.stem)) and not address.stem.isdecimal():
            number, name = int(stem["number"]), stem["name"] or ""
            for series in self._having.get(number, ()):
                is_home = address.place in series.filed_at or address.place == series.folder
                if name.lower() == series.prefix and (name or is_home):
                    yield series, number

    def _mentioned(self, text: str) -> Iterator[tuple[_Series, int]]:
        for mention in _MENTION.finditer(text):
            name, before = mention["name"] or "", mention["before"] or ""
            more = re.findall(r"\d+", mention["more"]) if name.endswith("s") else []
            for number in map(int, (mention["number"], *more)):
                for series in self._having.get(number, ()):
                    if mention["repository"]:
                        meant = series.numbers_at(("", *mention["repository"].lower().split("/")))
                    elif before and _key(f"{before} {name}") in series.names:
                        meant = True
                    else:
                        # "IETF RFC 12" belongs to someone else.
                        meant = series.is_called(name) and (not before or _knows(series, number, before))
                    if meant:
                        yield series, number


def _learn_label(series: _Series, own: int, line: str, links: list[Hyperlink]) -> None:
    """Such as "PEP: 484", "RFC 12: Title" or "RFC PR: team/rfcs#12", with the document's own number."""
    labelled = _FIELD.fullmatch(line)
    value = labelled["value"] if labelled else line
    addresses = [address_of(t) for t in (*(link.target for link in links), value) if "://" in t]
    places = {address.place for address in addresses if _is_number(address.stem, own)}
    mention = _MENTION.match(value) or _MENTION.match(line)
    if mention and int(mention["number"]) == own:
        if not mention["repository"]:
            _learn_name(series, own, mention["name"], own)
        elif not places:
            places = {("", *mention["repository"].lower().split("/"))}
    # A low number is also some issue's or other page's, so the line must be a label.
    if labelled or mention:
        series.numbered_at |= places
    if labelled and (places or _is_number(value.lstrip("#"), own)):
        first = re.split("[ -]", labelled["label"])[0]
        # Of "RFC PR", "PR" alone could be any pull request.
        for name in {labelled["label"], first} if first.isupper() else {labelled["label"]}:
            _learn_name(series, own, name, own)
    # A repository named by a plural, such as "rfcs", is named for what it holds.
    series.names |= {_key(place[2]) for place in places if labelled and place[2:] and place[2].endswith("s")}


def _learn_name(series: _Series, number: int, name: str, said: int) -> None:
    """An ordinary word may stand before the number by chance, as in "Version 1", so it takes two."""
    if said == number and name.isupper():
        series.names.add(_key(name))
    elif said == number and number not in _YEARS:
        series.labels[_key(name)].add(number)


def _is_number(text: str, number: int) -> bool:
    return text.lstrip("0") == str(number)


def _knows(series: _Series, number: int, word: str) -> bool:
    """Whether the word is in the series' addresses, or in that member's name."""
    places = (series.folder[-2:], *series.numbered_at, *series.filed_at)
    names = (f"{member.title} {address_of(member.source).stem}" for member in series.members[number])
    return word.lower() in words(" ".join([*names, *(part for place in places for part in place)]))
