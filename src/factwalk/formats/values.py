"""Decides what a column or relation holds from all of its values, never from one cell."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import date
from itertools import islice

from factwalk.formats.cells import Number
from factwalk.formats.textfile import TextFile
from factwalk.graphs.terms import Kind, Literal
from factwalk.text import shorten, spellings
from factwalk.text.spellings import (
    COMMA,
    DAY_FIRST,
    ISO_DATE,
    MONTH_FIRST,
    PLAIN,
    PLAIN_DECLARED,
    POINT,
    Spelling,
    undress,
)

_EXAMPLES = {Kind.NUMBER: "1234.5", Kind.DATE: "2025-04-03", Kind.BOOLEAN: "true or false"}
_FLAGS = {
    Kind.NUMBER: f"--decimal {POINT} or --decimal {COMMA}",
    Kind.DATE: f"--dates {DAY_FIRST} or --dates {MONTH_FIRST}",
}
_AT_ONCE = 200
_REMEMBERED = 2000
_ODD_SHARE = 0.1
_FEWEST_BESIDE_ODD = 4
_HOPELESS = 1000  # odd values, once they are also the majority
_MARKED = re.compile(r"(-?\d(?:[\d.,]*\d)?)(?: ?(?:\*{1,3}|[†‡]|\[[a-z]{1,2}\]|\([a-z]\))| [per])")
_LEADING_ZERO = re.compile(r"0\d+|\d{16,}")

Seen = tuple[str, int, int]  # a value, its first line, and how often it occurs


class ValueColumn:
    """The values under one name. `see` them all, `settle` the kind, then turn each into a `literal`.

    The kind is that of nearly all values. The `odd` ones stay text.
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
        # Those that fit so far.
        self.spellings = spellings.DATES if dates_only else spellings.SPELLINGS[declared]
        if file.options.dates and declared in (None, Kind.DATE):
            self.spellings += spellings.SHORT_DATES
        self.odd: dict[str, int] = {}  # with the first line of each
        self.odd_count = 0
        self._count = 0
        self._file = file
        self._declared = declared
        self._decimal_commas = decimal_commas
        self._takes_units = units
        self._waiting: list[Seen] = []
        self._seen: set[str] = set()
        self._signs: set[str] = set()
        self._dressed = False
        self._bare = False  # whether a number other than 0 has no unit
        self._only_digits = True
        self._usual: re.Pattern[str] | None = None  # the values that can change nothing any more
        self._misfit: tuple[str, int] | None = None
        self._disputed: dict[frozenset[Spelling], tuple[str, int]] = {}
        self._marked: dict[str, str] = {}  # numbers with a footnote's mark, and without it
        self._respelled: dict[str, str] = {}
        self._inferred = not (declared or dates_only)
        file.columns.append(self)

    @property
    def verbatim(self) -> bool:
        """Whether each literal is the text as written, of the column's kind."""
        if self.kind is Kind.TEXT:
            return True
        as_is = self.spellings[0] in (PLAIN, PLAIN_DECLARED, ISO_DATE)
        return as_is and not (self._dressed or self.odd or self._respelled or self._marked)

    @property
    def likely_kind(self) -> Kind:
        """What `settle` will choose, unless the values can be read in two ways."""
        self._catch_up()
        fitting = self._count - self.odd_count
        few_odd = self.odd_count <= max(_ODD_SHARE * self._count, fitting >= _FEWEST_BESIDE_ODD)
        return self.spellings[0].kind if self.spellings and fitting and few_odd else Kind.TEXT

    @property
    def mixes_units(self) -> bool:
        text = self._misfit[0] if self._misfit else ""
        unit = text.partition(" ")[2] if isinstance(text, Number) else undress(text).unit
        return bool(text) and (self.unit == "%" or unit not in ("", self.unit))

    @property
    def convention(self) -> str:
        """The decimal mark or the order of dates that these values prove, if they prove one."""
        found = (
            {spelling.convention for spelling in self.spellings} if self.likely_kind is not Kind.TEXT else ()
        )
        return min(found) if len(found) == 1 else ""

    def see(self, text: str, line: int) -> None:
        if self.spellings:
            self._waiting.append((text, line, 1))
            if len(self._waiting) >= _AT_ONCE:
                self._catch_up()

    def see_all(self, values: Iterable[Seen]) -> None:
        values = iter(values)
        while self.spellings and (some := list(islice(values, _AT_ONCE))):
            self._waiting += some
            self._catch_up()

    def settle(self) -> None:
        if self.likely_kind is Kind.TEXT:
            self._require_declared()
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
        if self.spellings[0] in spellings.SHORT_DATES:
            self._choose_century()
        for text in islice(self._marked, 1):
            self._notice(f"is read as {self.reading(text)}, without its mark.", text, 0)
        if self.odd:
            text, line = min(self.odd.items(), key=lambda odd: odd[1])
            others = f", like {self.odd_count - 1:,} more" if self.odd_count > 1 else ""
            self._notice(
                f"is not a {self.kind}{others}. It stays text, and figures leave it out.", text, line
            )

    def literal(self, text: str) -> Literal:
        if self.kind is Kind.TEXT or text in self.odd:
            return Literal(str(text))
        return Literal(str(text if self.verbatim else self.reading(text) or text), self.kind)

    def reading(self, text: str) -> str | None:
        """The stored form of a value in the likeliest spelling so far."""
        text = self._marked.get(text, text)
        number = undress(text).number if self._dressed or self._takes_units else text
        number = text.partition(" ")[0] if isinstance(text, Number) else number
        return self._respelled.get(text) or (
            _read(self.spellings[0], text, number) if self.spellings else None
        )

    def _catch_up(self) -> None:
        waiting, self._waiting = self._waiting, []
        if waiting and not self._count and not self._declared:
            self._keep_commonest_kind(waiting)
        self._count += sum([times for _, _, times in waiting])
        if self._usual:
            is_usual = self._usual.fullmatch
            waiting = [seen for seen in waiting if not is_usual(seen[0])]
        for text, line, times in waiting:
            if self.spellings and text not in self._seen:
                self._judge(text, line, times)
        if self.odd_count > max(_HOPELESS, self._count / 2):
            self._require_declared()
            self.spellings, self.odd = (), {}

    def _keep_commonest_kind(self, first: list[Seen]) -> None:
        """So that an odd value at the top does not set the kind."""
        kinds = Counter(spellings.kind_of(text) for text, _, times in first for _ in range(min(times, 20)))
        if kinds.pop(Kind.TEXT, 0) and not kinds and len(first) >= _AT_ONCE:
            self.spellings = ()
        elif len(kinds) > 1 and not all(ISO_DATE.read(text) for text, _, _ in first):
            self.spellings = tuple(s for s in self.spellings if s.kind is kinds.most_common(1)[0][0])

    def _judge(self, text: str, line: int, times: int) -> None:
        marked = _MARKED.fullmatch(text) if self._bare else None
        if marked and any(s.kind is Kind.NUMBER and s.read(marked[1]) for s in self.spellings):
            text = self._marked.setdefault(text, marked[1])
        number, unit, sign = undress(text)
        if isinstance(text, Number) and " " in text:  # its format gave the unit, which may be any
            number, _, unit = text.partition(" ")
        if (unit and (not self._takes_units or self.unit not in ("", unit))) or (
            self._declared and PLAIN_DECLARED.read(text)
        ):
            number, unit, sign = text, "", ""
        readings = {s: value for s in self.spellings if (value := _read(s, text, number))}
        if not readings:
            self._set_apart(text, line, times)
            return
        if len(self._seen) < _REMEMBERED or self.spellings[0] in spellings.SHORT_DATES:
            self._seen.add(text)
        self.spellings = tuple(readings)
        self.unit = self.unit or unit
        self._signs.add(sign)
        self._dressed = self._dressed or number != text
        self._only_digits = self._only_digits and text.isdigit()
        self._bare = self._bare or not (unit or text == "0")
        if self._bare and self.unit == "%":  # counts among percentages
            self._misfit, self.spellings = (text, line), ()
            return
        is_open = (
            not self._bare or "" not in self._signs or (self._only_digits and self.spellings == (ISO_DATE,))
        )
        self._usual = None if is_open else spellings.usual_pattern(self.spellings)
        if len(set(readings.values())) > 1:
            for one, reading in readings.items():
                for other in (other for other in readings if readings[other] != reading):
                    self._disputed.setdefault(frozenset((one, other)), (text, line))

    def _set_apart(self, text: str, line: int, times: int) -> None:
        kind = self.spellings[0].kind
        if kind is Kind.DATE and self._seen and not self._only_digits:
            # A date that was typed in another way, and leaves no doubt.
            others = (s for s in spellings.DATES if not (s.convention and self.spellings[0].convention))
            if len(found := {s.read(text) for s in others} - {None}) == 1 and not text.isdigit():
                self._respelled[text] = str(found.pop())
                return
        bare = text.partition(" ")[0] if isinstance(text, Number) else text
        if not self._declared and _LEADING_ZERO.fullmatch(text) and kind is Kind.NUMBER:
            self.spellings = ()  # codes
        elif not self._declared and spellings.kind_of(bare) is kind:
            # To leave out what is a number too, in another currency say, would give a wrong sum.
            self._misfit, self.spellings = (text, line), ()
        else:
            self.odd.setdefault(text, line)
            self.odd_count += times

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

    def _choose_century(self) -> None:
        """Years of two digits that would lie in the future go to the century that is nearer to the others."""
        days = {text: day for text in sorted(self._seen) if (day := self.reading(text))}
        ahead = {text: int(day[:4]) for text, day in days.items() if int(day[:4]) > date.today().year}
        if not ahead:
            return
        past = [int(day[:4]) for text, day in days.items() if text not in ahead]
        if past and min(past) - (max(ahead.values()) - 100) < min(ahead.values()) - max(past):
            self._respelled |= {text: f"{year - 100}{days[text][4:]}" for text, year in ahead.items()}
        text = next(iter(ahead))
        problem = f"has a year of two digits, which may be {ahead[text] - 100} or {ahead[text]}."
        self._notice(f"{problem} It is read as {self.reading(text)}. If that is wrong, write four.", text, 0)

    def _require_declared(self) -> None:
        if self._declared and self.odd:
            advice = f"Write them like {_EXAMPLES[self._declared]}, or declare them as string."
            raise self._error(f"is not a {self._declared}. {advice}", *next(iter(self.odd.items())))

    def _mention_misfit(self) -> None:
        """A column that stays text has no order and no sums, which its owner should know."""
        text, line = self._misfit or next(iter(self.odd.items()), ("", 0))
        kind, unit = spellings.kind_of(text), undress(text).unit
        if not (self._inferred and text) or text.isdigit():
            return
        if not self._file.options.dates and any(s.read(text) for s in spellings.SHORT_DATES):
            problem, advice = "has a year of two digits", f"Give {_FLAGS[Kind.DATE]}."
        elif self._misfit and (unit or self.mixes_units):
            if not self._takes_units:
                return
            problem, advice = "has another unit than the values above it", "Nothing is summed across units."
        elif self._misfit:
            problem, advice = (
                "is written in another way than the others",
                f"Write them like {_EXAMPLES.get(kind, 'the others')}.",
            )
        elif self.spellings and self.odd_count <= 0.4 * self._count:
            kind = self.spellings[0].kind
            problem, advice = f"is not a {kind}", f"Write them like {_EXAMPLES[kind]}."
        else:
            return
        self._notice(f"{problem}, so all these values stay text. {advice}", text, line)

    def _notice(self, problem: str, text: str, line: int) -> None:
        self._file.on_notice(str(self._error(problem, text, line)))

    def _error(self, problem: str, text: str, line: int) -> Exception:
        return self._file.error(f"{shorten(text, 40)!r} under {self.name!r} {problem}", line)


def _read(spelling: Spelling, text: str, number: str) -> str | None:
    if spelling.kind is not Kind.NUMBER:
        return spelling.read(text)
    return (PLAIN if isinstance(text, Number) else spelling).read(number)
