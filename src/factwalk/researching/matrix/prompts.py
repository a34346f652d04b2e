"""Everything that the matrix says to a model. In a column's question, X stands for the solution."""

from collections.abc import Sequence

from factwalk.models.base import Prompt
from factwalk.researching.reader import Form

CLOSED = "yes or no"

_SKUA_PAGE = (
    "# skua-manual\n[1] The Skua 14 is a light dinghy from Haldor.\n[2] Unlike the Tern, it has a keel."
)
_SAILS = "# Caring for sails\n[1] Rinse them after each trip.\n[2] Dacron lasts for years."
_MOWERS = (
    "# Two mowers on test\n[1] We took the Greenway 40 and the Clipso to a meadow.\n"
    "[2] Both have Velden engines.\n[3] The Clipso is the quieter."
)
SUBJECT = Form(
    "Name the one product, tool or service that the whole page is about. A page about several has none.",
    ("name",),
    (
        (_SKUA_PAGE, "Skua 14 | 1"),
        (_MOWERS, "none"),
        (
            "# ledgr › What is a ledger?\n[1] A ledger lists accounts.\n[2] Ledgr keeps one for clubs.",
            "Ledgr | 2",
        ),
        (_SAILS, "none"),
    ),
    single=True,
    tokens=16,
    lead="Product:",
)
PRODUCTS = Form(
    "Name the products, tools or services that the page presents, with semicolons between them. Leave out "
    "makers, parts and headings.",
    ("names",),
    ((_MOWERS, "Greenway 40; Clipso | 1"), (_SAILS, "none"), (_SKUA_PAGE, "Skua 14; Tern | 1")),
    single=True,
    tokens=60,
    lead="Products:",
)

_BELONGS = "{}\n\nWe are comparing {}. Is “{}” one of them?"
_WIDTHS = "# Tests\nModel | Width\nClipso | 32 cm"
_BELONGING = tuple(
    (_BELONGS.format(text, topic, name), reply)
    for text, topic, name, reply in (
        ("# Skua 14\nIt is a light dinghy from Haldor.", "small sailing boats", "Skua 14", "yes"),
        ("# Drylock\nDrylock is a cover for dinghies.", "small sailing boats", "Drylock", "no"),
        ("# Clipso › Mowing wet grass\nMowing wet grass is easy.", "lawn mowers", "Mowing wet grass", "no"),
        ("# ledgr\nPlain bookkeeping for clubs.", "accounting software", "ledgr", "yes"),
        (_WIDTHS, "lawn mowers", "Width", "no"),
        (_WIDTHS, "lawn mowers", "Clipso", "yes"),
        ("# Tallyo\nTallyo is a time tracker that exports to ledgers.", "accounting software", "Tallyo", "no"),
    )
)  # fmt: skip


def belongs(text: str, topic: str, name: str) -> tuple[Prompt, list[str]]:
    task = "Say whether the name is that of a product of the kind that is being compared."
    return Prompt(_BELONGS.format(text, topic, name), task, _BELONGING), ["yes", "no"]


_NAME, _KIND = "name", "kind"
_NAMING = "{}\nWhat is “{}” here?"
_NAMINGS = tuple(
    (_NAMING.format(text, name), reply)
    for text, name, reply in (
        ("ledgr keeps the books of a club.", "ledgr", _NAME),
        ("The Clipso is a lawn mower.", "lawn mower", _KIND),
        ("Dinghies are cheap to keep.", "Dinghies", _KIND),
        ("It is quiet, and mows wet grass.", "The Greenway Mower", _NAME),
        ("We took two to a meadow.", "Mowers on test", _KIND),
        ("Time Sheet tracks your hours.", "Time Sheet", _NAME),
    )
)


def name_or_kind(text: str, name: str) -> tuple[Prompt, list[str]]:
    task = f"Say whether the words are the {_NAME} of one product, or a {_KIND} of product."
    return Prompt(_NAMING.format(text, name), task, _NAMINGS), [_NAME, _KIND]


_FIRST_ROWS = (
    ("Item | Details\nWeight | 90 kg", "header"),
    ("Hull | Oak\nWeight | 90 kg", "data"),
    ("Licence | MIT\nPlatforms | Linux", "data"),
    ("Option | Meaning\n--year | the year to close", "header"),
)


def first_row(line: str, below: str) -> tuple[Prompt, list[str]]:
    task = "Say whether the first row of the table is a header or data."
    return Prompt(f"{line}\n{below}", task, _FIRST_ROWS), ["header", "data"]


FEATURES = Form(
    "List the features by which a buyer would compare the product with others of its kind. Name each in one "
    "to three general words, and copy its value from the text, or write yes or no.",
    ("feature", "value"),
    (
        (
            "# Skua 14\n[1] Everyone we asked was fond of the Skua.\n[2] It tips the scales at 90 kg and seats "
            "three.\n[3] The oak mast can be folded flat.\n[4] It lacks a motor, unlike the Tern.\n"
            "Product: Skua 14",
            "weight | 90 kg | 2\nseats | three | 2\nmast material | oak | 3\nfolding mast | yes | 3\n"
            "motor | no | 4",
        ),
        (
            "# ledgr\n[1] It is written in Ada, and runs on Linux and BSD.\n[2] Join our chat!\n"
            "[3] Bank feeds: statements arrive by themselves.\nProduct: ledgr",
            "language | Ada | 1\nplatforms | Linux and BSD | 1\nbank feeds | yes | 3",
        ),
    ),
    tokens=14,
)

_SAME = "{}\n{}\nIs that one feature?"
_PAIRS = tuple(
    (_SAME.format(one, other), reply)
    for one, other, reply in (
        ("weight: 90 kg", "mass: 75 kg", "yes"),
        ("hull material: oak", "mast material: steel", "no"),
        ("runs on: Linux", "platforms: BSD, Windows", "yes"),
        ("delivery time: 3 weeks", "delivery cost: €20", "no"),
        ("folding mast: yes", "mast can be lowered", "yes"),
        ("bank feeds: yes", "bank transfers: no", "no"),
    )
)


def same_feature(one: str, other: str) -> tuple[Prompt, list[str]]:
    task = "Say whether two labels name the same feature, and so belong in one column of a comparison."
    return Prompt(_SAME.format(one, other), task, _PAIRS), ["yes", "no"]


_COLUMN = "Comparing: {}\nColumn: {}"
_OPEN = "a value"
_COLUMNS = (
    ("dinghies", "hull material", _OPEN, "What is the hull of X made of? | wood, fibreglass, aluminium"),
    ("dinghies", "folding mast", CLOSED, "Does X have a folding mast? | hinged, lowered, collapsible"),
    ("accounting software", "supported banks", _OPEN, "Which banks does X support? | HSBC, ING, Barclays"),
    ("accounting software", "payroll", CLOSED, "Does X offer payroll? | wages, salaries, payslips"),
    ("lawn mowers", "weight (such as 14 kg)", _OPEN, "How much does X weigh? | kg, lb, light"),
    ("lawn mowers", "self-propelled", CLOSED, "Is X self-propelled? | driven wheels, drive"),
    ("accounting software", "export format", _OPEN, "Which format does X export? | CSV, PDF, XML"),
    ("accounting software", "mobile app or client", CLOSED, "Does X have a mobile app? | Android, iOS, phone"),
    ("accounting software", "sends late reminders", CLOSED, "Does X send reminders? | overdue, dunning"),
    ("lawn mowers", "power source", _OPEN, "What powers X? | petrol, battery, mains"),
    ("lawn mowers", "mulching", CLOSED, "Does X support mulching? | mulch plug, shreds clippings"),
)  # fmt: skip


def _column(topic: str, feature: str, values: Sequence[str]) -> str:
    return _COLUMN.format(topic, f"{feature} (such as {'; '.join(values)})" if values else feature)


_TICKS, _NAMES = "ticks", "names"
_KINDS = (
    ("dinghies", "hull material", _NAMES),
    ("dinghies", "folding mast", _TICKS),
    ("accounting software", "supported banks", _NAMES),
    ("accounting software", "payroll", _TICKS),
    ("accounting software", "web dashboard", _TICKS),
    ("accounting software", "formula syntax", _NAMES),
    ("lawn mowers", "rust protection", _TICKS),
    ("lawn mowers", "weight (such as 14 kg)", _NAMES),
    ("accounting software", "duplicate detection", _TICKS),
    ("accounting software", "licence", _NAMES),
    ("lawn mowers", "self-propelled", _TICKS),
    ("accounting software", "scripting language", _NAMES),
    ("accounting software", "mobile app or client", _TICKS),
    ("lawn mowers", "power source", _NAMES),
    ("accounting software", "fault resilience", _TICKS),
)


def column_kind(topic: str, feature: str, values: Sequence[str]) -> tuple[Prompt, list[str]]:
    """The first option is yes or no. Under that name, a small model picks it less well."""
    task = (
        f"Say what a comparison table shows in this column: {_TICKS}, if a product has the feature or lacks it, "
        f"or {_NAMES}, if each product has its own."
    )
    examples = tuple((_COLUMN.format(*column), kind) for *column, kind in _KINDS)
    return Prompt(_column(topic, feature, values), task, examples), [_TICKS, _NAMES]


def column_question(topic: str, feature: str, closed: bool) -> Prompt:
    task = (
        "Write the question that the column answers of a product X, and a few words that a text with the "
        "answer would have, as: question | words"
    )
    examples = tuple(
        (f"{_COLUMN.format(*column)}\nHolds: {kind}", reply) for *column, kind, reply in _COLUMNS
    )
    request = f"{_COLUMN.format(topic, feature)}\nHolds: {CLOSED if closed else _OPEN}"
    return Prompt(request, task, examples, stop=("\n",))


def plain_question(feature: str, closed: bool) -> str:
    return f"Does X have {feature}?" if closed else f"What is the {feature} of X?"


_SKUA = (
    "# Skua 14\n[1] The Skua is a light dinghy with an oak hull.\n[2] It now costs €900, down from €1,200.\n"
    "[3] Unlike the Tern, which has a cabin, it can be sailed alone.\n[4] No trailer is included."
)
_LEDGR = (
    "# ledgr › Features\n[1] Reads statements from Holm Bank, Tarnsparkasse and Velda.\n[2] Nightly backups"
)
VALUE = Form(
    "Answer the question about the product with a few words copied from the text. Name all that it lists.",
    ("answer",),
    (
        (f"{_SKUA}\nQuestion: What is the price of Skua 14?", "€900 | 2"),
        (f"{_LEDGR}\nQuestion: Which banks does ledgr support?", "Holm Bank, Tarnsparkasse and Velda | 1"),
        (f"{_LEDGR}\nQuestion: Under which licence is ledgr published?", "none"),
        (
            "# Clipso\n[1] A quiet electric mower for small lawns.\nQuestion: What powers Clipso?",
            "electric | 1",
        ),
    ),
    single=True,
    tokens=32,
    lead="Short answer:",
)
WHETHER = Form(
    "Answer the question about the product with yes, or with no if the text denies it.",
    (CLOSED,),
    (
        (f"{_SKUA}\nQuestion: Does Skua 14 come with a trailer?", "no | 4"),
        (f"{_LEDGR}\nQuestion: Does ledgr back up its data?", "yes | 2"),
        (f"{_LEDGR}\nQuestion: Does ledgr send invoices?", "none"),
        ("# Clipso\n[1] It is quiet.\n[2] It mows wet grass without clogging.\nQuestion: Can Clipso mow in the wet?", "yes | 2"),
    ),
    single=True,
    tokens=8,
)  # fmt: skip
