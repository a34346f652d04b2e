"""Finds the amounts in a sentence, and what each measures."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from factwalk.answering.language.lexicon import languages
from factwalk.text import search_key

# Each unit with its size in the first unit of its kind. Sizes only need to tell magnitudes apart.
_KINDS = {
    "weight": """g gram grams gramme grammes=1 kg kilo kilos kilogram kilograms=1000 mg=.001
        lb lbs pound pounds=454 oz ounce ounces=28.35 tonne tonnes ton tons=1e6""",
    "length": """m metre metres meter meters=1 mm millimetres millimeters=.001 cm centimetres centimeters=.01
        km kilometre kilometres kilometer kilometers=1000 inch inches=.0254 ft foot feet=.3048
        mi mile miles=1609""",
    "time": """s sec secs second seconds=1 ms millisecond milliseconds=.001 min mins minute minutes=60
        h hr hrs hour hours=3600 day days=86400 week weeks=604800 month months=2629800
        yr yrs year years=31557600""",
    "volume": "l litre litres liter liters=1 ml millilitres milliliters=.001 gallon gallons=3.785",
    "size": """kb kilobytes=1 mb mib megabyte megabytes=1e3 gb gib gigabyte gigabytes=1e6
        tb tib terabyte terabytes=1e9""",
    "power": "w watt watts=1 kw kilowatt kilowatts=1000 hp=746",
    "energy": "wh=1 kwh=1000",
    "charge": "mah=1 ah=1000",
    "speed": "km/h kph kmh=1 mph=1.609 m/s=3.6 knots=1.852",
    "data rate": "mb/s=1 gb/s=1000 kb/s=.001 mbps mbit/s=.125 gbps gbit/s=125",
    "frequency": "hz=1 khz=1e3 mhz=1e6 ghz=1e9",
    "pressure": "pa pascal pascals=1 kpa=1000 bar bars=1e5 psi=6895",
    "noise": "db dba decibel decibels=1",
    "brightness": "lm lumen lumens=1",
    "temperature": "°c °f ° degrees=1",
    "voltage": "v volt volts=1",
    "share": "% percent=1",
    "price": "usd eur gbp chf jpy cad aud dollar dollars euro euros francs yen $ € £=1",
}
_UNITS = {
    unit: (kind, float(size))
    for kind, text in _KINDS.items()
    for units, size in re.findall(r"([^=]+)=(\S+)", text)
    for unit in units.split()
}
_SPELLED = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
# Units of one kind that cannot be turned into each other.
_MARKS = {
    word: group.split()[0]
    for group in ("$ usd dollar dollars", "€ eur euro euros", "£ gbp", "¥ jpy yen", "₹", "chf francs", "°f")
    for word in group.split()
}
_NUMBER = r"\d{1,3}(?:[, \u202f\u00a0]\d{3})+(?:\.\d+)?(?!\d)|\d+(?:[.,]\d+)*"
_AMOUNT = re.compile(
    rf"(?<![\w.,/#-])(?P<currency>(?:[A-Z]{{1,2}})?[$€£¥₹] ?|(?:USD|EUR|GBP|CHF) ?)?[-−]?"
    rf"(?P<number>{_NUMBER}|(?ai:{'|'.join(_SPELLED)})(?=[ -]))(?:(?: ?[-–x×] ?| to )(?:{_NUMBER}))*"
    r"(?: (?:thousand|million|billion))?"
)
_UNIT = re.compile(r"[ \u00a0-]?(°[CF]?|[%$€£]|[^\W\d]+[²³]?(?:/[^\W\d]+)?)")
_RATE = re.compile(r"(?:(?: per | ?/ ?)[a-z]+| an? (?:month|year|day|week|hour|user|seat)\b)+")
_AFTER_A_NAME = re.compile(r"\S+ [A-Z][\w+]* $")


@dataclass(frozen=True)
class Quantity:
    """`text[start:end]`. `kind` is what it measures: "weight", "year", a counted noun, or "number"."""

    start: int
    end: int
    kind: str
    size: float


def quantities(text: str) -> list[Quantity]:
    found: list[Quantity] = []
    for match in _AMOUNT.finditer(text):
        if (not found or match.start() >= found[-1].end) and (quantity := _quantity(text, match)):
            found.append(quantity)
    return found


def _quantity(text: str, match: re.Match[str]) -> Quantity | None:
    written, end = match["number"].lower(), match.end()
    size = _SPELLED.index(written) + 1 if written in _SPELLED else _number(written)
    unit = _UNIT.match(text, end)
    word = unit[1].lower() if unit else ""
    known = _UNITS.get(word) or _UNITS.get(word.partition("/")[0])
    if match["currency"]:
        kind = "price"
    elif unit and known:
        kind, size, end = known[0], size * known[1], unit.end()
    elif written == "one" or _AFTER_A_NAME.search(text, 0, match.start()):
        return None  # a pronoun, or a version as in "Apache 2.0"
    elif text[end : end + 1].isalpha():
        return None  # "3rd", or a code such as "4K"
    elif re.fullmatch(r"(?:1[5-9]|20)\d\d", match[0]) and not word.endswith("s"):
        return Quantity(match.start(), end, "year", size)
    elif unit and word not in languages()[0].function_words:
        kind, end = word.removesuffix("s"), unit.end()
    else:
        kind = "number"
    rate = _RATE.match(text, end)
    return Quantity(match.start(), rate.end() if rate else end, kind, size)


def _number(written: str) -> float:
    plain = re.sub(r"[, \u202f\u00a0](?=\d{3}(?!\d))", "", written).replace(",", ".")
    return min(float(".".join(plain.split(".")[:2])), 1e30)


def measure(value: str) -> Quantity | None:
    """The amount that a value consists of, give or take words such as "about"."""
    found = quantities(value)
    return found[0] if found and len(value[: found[0].start].split()) <= 2 else None


def value_key(value: str) -> str:
    """What two spellings of a value share: "1,200 g" and "1.2 kg", or "a gyroscope" and "Gyroscope"."""
    if (amount := measure(value)) and len(re.findall(r"\d+(?:[.,]\d+)*", value)) <= 1:
        marks = [_MARKS[word] for word in re.findall(r"[$€£¥₹]|°f|[a-z]+", value.lower()) if word in _MARKS]
        rate = re.findall(r"(?:per |/ ?|an? )([a-z]{4,})", value[amount.start : amount.end])
        return " ".join([f"{amount.size:.6g}", amount.kind, *marks[:1], *rate])
    return re.sub(r"^(?:an?|the) ", "", search_key(value)) + "".join(re.findall("[+#]", value))


def has_unit(kind: str) -> bool:
    """Whether amounts of this kind are measured, rather than counted."""
    return kind in _KINDS or kind == "year"


def in_one_unit(values: Sequence[str]) -> tuple[str, list[float]] | None:
    """The unit of the first value and each one's number in it, if all are amounts that can be compared."""
    keys = [value_key(value).partition(" ") for value in values]
    if len(values) < 2 or len({unit for _, _, unit in keys}) > 1 or not all(map(_is_one_amount, values)):
        return None
    first, written = measure(values[0]), re.search(_NUMBER, values[0])
    if not first or not written or not first.size:
        return None
    unit = (values[0][first.start : written.start()] + values[0][written.end() : first.end]).strip(" -")
    numbers = [float(f"{float(size) * _number(written[0]) / first.size:.6g}") for size, _, _ in keys]
    return unit or "figures", [int(number) if number.is_integer() else number for number in numbers]


def _is_one_amount(value: str) -> bool:
    plain = not re.search(r"[-−]\d|illion|thousand", value)
    return plain and measure(value) is not None and len(re.findall(r"\d+(?:[.,]\d+)*", value)) == 1
