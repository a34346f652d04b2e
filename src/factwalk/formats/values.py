"""Decides what a column or relation holds from all of its values, never from one cell."""

from factwalk.formats import spellings
from factwalk.formats.options import COMMA, DAY_FIRST, MONTH_FIRST, POINT
from factwalk.formats.spellings import ISO_DATE, PLAIN, PLAIN_DECLARED, WHOLE_NUMBER, Spelling, undress
from factwalk.formats.textfile import TextFile
from factwalk.graphs.terms import Kind, Literal
from factwalk.text import shorten

_EXAMPLES = {Kind.NUMBER: "1234.5", Kind.DATE: "2025-04-03", Kind.BOOLEAN: "true or false"}
_FLAGS = {
    Kind.NUMBER: f"--decimal {POINT} or --decimal {COMMA}",
    Kind.DATE: f"--dates {DAY_FIRST} or --dates {MONTH_FIRST}",
}
_REMEMBERED = 2000
_TEXT_SAMPLE = 100


class Number(str):
    """A cell that its file stores as a number, so that no decimal mark is in doubt."""

    __slots__ = ()


class Column:
    """The values under one name. `see` them all, `settle` the kind, then turn each into a `literal`.

    With `decimal_commas`, as in a file with semicolons, "1.234" may be a thousand and more.
    With `dates_only`, the file calls the values text, for lack of a type for dates.
    With `units`, numbers may have one currency or unit beside them, which ends up in `unit`.
    """

    def __init__(
        self,
        file: TextFile,
        name: str,
        declared: Kind | None = None,
        *,
        decimal_commas: bool = False,
        dates_only: bool = False,
        units: bool = False,
    ) -> None:
        self.name = name
        self.kind = Kind.TEXT
        self.unit = ""
        self.spellings = (
            spellings.DATES if dates_only else spellings.SPELLINGS[declared]
        )  # those that fit so far
        if file.options.dates and declared in (None, Kind.DATE):
            self.spellings += spellings.SHORT_DATES
        self._file = file
        self._declared = declared
        self._decimal_commas = decimal_commas
        self._takes_units = units
        self._seen: set[str] = set()
        self._signs: set[str] = set()
        self._dressed = False
        self._only_digits = True
        self._takes_whole_numbers = False
        self._misfit: tuple[str, int] | None = None
        self._disputed: dict[frozenset[Spelling], tuple[str, int]] = {}
        self._inferred = not (declared or dates_only)
        file.columns.append(self)

    @property
    def verbatim(self) -> bool:
        """Whether each literal's text is the text as written."""
        as_is = (PLAIN, PLAIN_DECLARED, ISO_DATE)
        return self.kind is Kind.TEXT or (self.spellings[0] in as_is and not self._dressed)

    @property
    def convention(self) -> str:
        """The decimal mark or the order of dates that these values prove, if they prove one."""
        found = {spelling.convention for spelling in self.spellings}
        return found.pop() if len(found) == 1 else ""

    def see(self, text: str, line: int) -> None:
        if not self.spellings:
            if len(self._seen) < _TEXT_SAMPLE:
                self._seen.add(text)
            return
        if text in self._seen or (self._takes_whole_numbers and WHOLE_NUMBER.fullmatch(text)):
            return
        if len(self._seen) < _REMEMBERED:
            self._seen.add(text)
        self._only_digits = self._only_digits and text.isdigit()
        number = self._note_dress(text)
        readings = {s: value for s in self.spellings if (value := _read(s, text, number))}
        self.spellings = tuple(readings)
        # Once only numbers are left and the sample is full, a whole number can change nothing.
        self._takes_whole_numbers = len(self._seen) >= _TEXT_SAMPLE and all(
            s.kind is Kind.NUMBER for s in readings
        )
        if not readings:
            if self._declared:
                advice = f"Write them like {_EXAMPLES[self._declared]}, or declare them as string."
                raise self._error(f"is not a {self._declared}. {advice}", text, line)
            self._misfit = text, line
        if len(set(readings.values())) > 1:
            for one, reading in readings.items():
                for other in (other for other in readings if readings[other] != reading):
                    self._disputed.setdefault(frozenset((one, other)), (text, line))

    def settle(self) -> None:
        if not self.spellings:
            self._mention_misfit()
            return
        best = self.spellings[0]
        if not self._declared and best.kind is Kind.DATE and self._only_digits:
            return  # four-digit codes
        if self._inferred and (self._signs == {"("} or ("+" in self._signs and "-" not in self._signs)):
            return  # "(2019)" and "+49" are numbers only among others
        disputes = [(r, found) for r in self.spellings if (found := self._disputed.get(frozenset((best, r))))]
        if disputes and not self._choose(best, *disputes[0]):
            return
        self.kind = best.kind

    def literal(self, text: str) -> Literal:
        if self.kind is Kind.TEXT:
            return Literal(str(text))
        return Literal(str(text if self.verbatim else self.reading(text) or text), self.kind)

    def reading(self, text: str) -> str | None:
        """The stored form of a value in the likeliest spelling so far."""
        number = undress(text).number if self._dressed or self._takes_units else text
        return _read(self.spellings[0], text, number) if self.spellings else None

    def _note_dress(self, text: str) -> str:
        """The number in `text`, if the column can hold what stands around it."""
        number, unit, sign = undress(text)
        if unit and (not self._takes_units or self.unit not in ("", unit)):
            return text
        if self._declared and PLAIN_DECLARED.read(text):
            return text
        self.unit = self.unit or unit
        self._signs.add(sign)
        self._dressed = self._dressed or number != text
        return number

    def _choose(self, best: Spelling, rival: Spelling, dispute: tuple[str, int]) -> bool:
        """Settles two readings by the flag, else by the file's other columns. False if neither tells."""
        options, open_ = self._file.options, (best.convention, rival.convention)
        chosen = options.decimal if best.kind is Kind.NUMBER else options.dates
        with_points = best in (PLAIN, PLAIN_DECLARED) and not self._decimal_commas
        if with_points and self._declared:
            return True
        shown = {c.convention: c.name for c in self._file.columns if c.convention and c.convention in open_}
        if not chosen and with_points and COMMA not in shown:
            return True
        by_example = not chosen and len(shown) == 1
        chosen = next(iter(shown)) if by_example else chosen
        if not (fitting := tuple(s for s in self.spellings if chosen and s.convention == chosen)):
            advice = f"Give {_FLAGS[best.kind]}."
            if self._declared:
                raise self._error(f"can be read in two ways. {advice}", *dispute)
            self._notice(f"can be read in two ways, so all these values stay text. {advice}", *dispute)
            return False
        self.spellings = fitting
        if by_example:
            reading = f"is read as {self.reading(dispute[0])}, going by the column {shown[chosen]!r}"
            self._notice(f"{reading}. To decide yourself, give {_FLAGS[best.kind]}.", *dispute)
        return True

    def _mention_misfit(self) -> None:
        """One "ca. 12" costs a column its order and its sums, which its owner should know."""
        if not (self._inferred and self._misfit) or self._misfit[0].isdigit():
            return
        text, line = self._misfit
        alike = [value for value in self._seen if self._takes_units or not undress(value).unit]
        kinds = [spellings.kind_of(value) for value in alike]
        enough = (0.6 if self._takes_units else 0.8) * len(self._seen)
        for kind in (kind for kind in (Kind.NUMBER, Kind.DATE) if kinds.count(kind) >= enough):
            problem, advice = f"is not a {kind}", f"Write them like {_EXAMPLES[kind]}."
            if not self._file.options.dates and any(s.read(text) for s in spellings.SHORT_DATES):
                problem, advice = "has a year of two digits", f"Give {_FLAGS[Kind.DATE]}."
            elif spellings.kind_of(text) is kind:
                problem = "is written in another way or unit than the values above it"
            self._notice(f"{problem}, so all these values stay text. {advice}", text, line)

    def _notice(self, problem: str, text: str, line: int) -> None:
        self._file.on_notice(str(self._error(problem, text, line)))

    def _error(self, problem: str, text: str, line: int) -> Exception:
        return self._file.error(f"{shorten(text, 40)!r} under {self.name!r} {problem}", line)


def _read(spelling: Spelling, text: str, number: str) -> str | None:
    if spelling.kind is not Kind.NUMBER:
        return spelling.read(text)
    return (PLAIN if isinstance(text, Number) else spelling).read(number)
