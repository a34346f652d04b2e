"""Measures `extract`, with the model that --model names.

python benchmarks/extract.py site            extracts a generated site on loopback, and asks 20 questions
python benchmarks/extract.py text FILE       prints 40 sampled facts of a text, to be labelled
"""

import argparse
import json
import random
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from itertools import product
from pathlib import Path

import factwalk
from factwalk.researching.extraction import extract
from factwalk.settings import DEFAULT_MODEL
from factwalk.tasks import open_run
from factwalk.testing.loopback_web import LoopbackWeb
from factwalk.text import search_key

VENUES = {
    "Old Boiler House": "4 Foundry Lane",
    "Harbour Library": "18 Quay Street",
    "St. Anne's Hall": "2 Chapel Row",
    "Glass Pavilion": "77 Park Avenue",
    "North Observatory": "1 Beacon Hill",
    "Corn Exchange": "30 Market Square",
    "Lantern Theatre": "9 Candle Street",
    "Botanic Garden": "51 Fern Road",
}
CATEGORIES = ("Astronomy", "Music", "Robotics", "History", "Cooking", "Wildlife")
DAYS = {"12 June 2026": "2026-06-12", "13 June 2026": "2026-06-13"}
HOSTS = ("Mira Okafor", "Jonas Lindqvist", "Priya Raman", "Tomás Ferreira", "Wen Zhao", "Ingrid Solberg")
OPENINGS = ("Secrets of", "A Night with", "Listening to", "Drawing", "The Science of", "Chasing", "Mapping")
TOPICS = [
    "Comets",
    "Bees",
    "Clocks",
    "Rivers",
    "Shadows",
    "Bread",
    "Whales",
    "Magnets",
    "Volcanoes",
    "Violins",
    "Owls",
    "Storms",
]
BLURBS = (
    "Bring your curiosity and a warm coat. No booking is needed.",
    "An hour of stories and experiments for all ages. Seats are limited, so come early.",
    "Visitors can try everything themselves. Children must be with an adult.",
)


@dataclass(frozen=True)
class Event:
    name: str
    day: str
    time: str
    venue: str
    category: str
    host: str


def slug(name: str) -> str:
    return search_key(name).replace(" ", "-")


def link(folder: str, name: str) -> str:
    return f'<a href="/{folder}/{slug(name)}.html">{escape(name)}</a>'


def page(title: str, body: str, scope: str = "") -> str:
    menu = '<a href="/">Home</a> <a href="/programme.html">Programme</a> <a href="/visit.html">Visit</a>'
    return (
        f"<!doctype html><html><head><title>{escape(title)} | Wrenport Festival</title></head><body>"
        f'<nav>{menu}</nav><main {scope}><h1 itemprop="name">{escape(title)}</h1>{body}</main>'
        '<footer>© Wrenport Festival. <a href="/contact.html">Contact</a></footer></body></html>'
    )


def as_definitions(e: Event) -> str:
    fields = {"Date": e.day, "Time": e.time, "Venue": link("venues", e.venue)}
    fields |= {"Category": link("categories", e.category), "Host": e.host}
    return "<dl>" + "".join(f"<dt>{label}</dt><dd>{value}</dd>" for label, value in fields.items()) + "</dl>"


def as_labels(e: Event) -> str:
    fields = {"Date": e.day, "Starts": e.time, "Where": e.venue.replace("St. ", "St ")}
    fields |= {"Category": e.category.lower(), "Host": f"Dr. {e.host}"}
    return "<p>" + "<br>".join(f"<b>{label}:</b> {value}" for label, value in fields.items()) + "</p>"


def as_table(e: Event) -> str:
    fields = {"Date": e.day, "Time": e.time, "Location": e.venue, "Category": e.category, "Host": e.host}
    return "<table>" + "".join(f"<tr><th>{label}<td>{value}" for label, value in fields.items()) + "</table>"


def as_json_ld(e: Event) -> str:
    data = {"@context": "https://schema.org", "@type": "Event", "name": e.name, "genre": e.category}
    data |= {"startDate": f"{DAYS[e.day]}T{e.time}", "location": {"@type": "Place", "name": e.venue}}
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def as_microdata(e: Event) -> str:
    return (
        f'<div><time itemprop="startDate" datetime="{DAYS[e.day]}T{e.time}">{e.day}, {e.time}</time></div>'
        '<div itemprop="location" itemscope itemtype="https://schema.org/Place">'
        f'<span itemprop="name">{e.venue}</span></div><div itemprop="category">{e.category}</div>'
    )


def as_prose(e: Event) -> str:
    return f"<p>This event takes place at the {e.venue} on {e.day} at {e.time}. It is hosted by {e.host}.</p>"


STYLES: tuple[Callable[[Event], str], ...] = (
    as_definitions,
    as_labels,
    as_table,
    as_json_ld,
    as_microdata,
    as_prose,
)


def events(seed: int) -> list[Event]:
    rng = random.Random(seed)
    names = rng.sample([f"{opening} {topic}" for opening, topic in product(OPENINGS, TOPICS)], 82)
    times = [f"{hour}:{minute}" for hour in range(16, 23) for minute in ("00", "30")]
    return [Event(name, *map(rng.choice, ([*DAYS], times, [*VENUES], CATEGORIES, HOSTS))) for name in names]


def site(programme: list[Event]) -> dict[str, str]:
    """100 pages. Only an event's own page has its time and place, in one of six styles."""

    def listing(folder: str, names: list[str]) -> str:
        return "<ul>" + "".join(f"<li>{link(folder, name)}</li>" for name in names) + "</ul>"

    home = (
        f"<h2>Venues</h2>{listing('venues', [*VENUES])}<h2>Themes</h2>{listing('categories', [*CATEGORIES])}"
    )
    pages = {
        "/index.html": page("Wrenport Festival", f"<p>Two evenings of wonder by the sea.</p>{home}"),
        "/programme.html": page("Programme", listing("events", sorted(e.name for e in programme))),
        "/visit.html": page("Your visit", "<p>Buses run every ten minutes. All venues are step-free.</p>"),
        "/contact.html": page("Contact", "<p>Email: hello@festival.example</p>"),
    }
    for name, address in VENUES.items():
        pages[f"/venues/{slug(name)}.html"] = page(name, f"<dl><dt>Address</dt><dd>{address}</dd></dl>")
    for name in CATEGORIES:
        members = [e.name for e in programme if e.category == name]
        pages[f"/categories/{slug(name)}.html"] = page(name, listing("events", members))
    for number, event in enumerate(programme):
        style = STYLES[number % len(STYLES)]
        scope = 'itemscope itemtype="https://schema.org/Event"' if style is as_microdata else ""
        body = f"{style(event)}<p>{BLURBS[number // len(STYLES) % len(BLURBS)]}</p>"
        pages[f"/events/{slug(event.name)}.html"] = page(event.name, body, scope)
    return pages


def questions(e: list[Event]) -> list[tuple[str, list[str]]]:
    """Written before `extract` was. Consecutive events have different styles."""

    def named(**wanted: str) -> list[str]:
        return [one.name for one in e if all(getattr(one, key) == value for key, value in wanted.items())]

    return [
        (f"When does {e[0].name} start?", [e[0].time]),
        (f"What time is {e[1].name}?", [e[1].time]),
        (f"what time do I need to be there for {e[2].name.lower()}", [e[2].time]),
        (f"When is {e[3].name} on?", [e[3].time]),
        (f"At what time does {e[4].name} begin?", [e[4].time]),
        (f"What time does {e[5].name} start?", [e[5].time]),
        (f"Which day is {e[6].name}?", [DAYS[e[6].day]]),
        (f"Where is {e[7].name}?", [e[7].venue]),
        (f"Where does {e[8].name} take place?", [e[8].venue]),
        (f"Which venue hosts {e[9].name}?", [e[9].venue]),
        (f"where do I go for {e[10].name.lower()}?", [e[10].venue]),
        (f"Where is {e[11].name} held?", [e[11].venue]),
        (f"What's the address of the place where {e[12].name} is?", [VENUES[e[12].venue]]),
        (f"What's on at the {e[13].venue}?", named(venue=e[13].venue)),
        (f"What category is {e[14].name} in?", [e[14].category]),
        (f"What kind of event is {e[15].name}?", [e[15].category]),
        (f"Which category does {e[17].name} belong to?", [e[17].category]),
        (f"Which {e[18].category.lower()} events are there?", named(category=e[18].category)),
        (f"How many events are about {e[19].category.lower()}?", [str(len(named(category=e[19].category)))]),
        (
            f"Is there anything on {e[20].category.lower()} at the {e[20].venue}, and if so what?",
            named(category=e[20].category, venue=e[20].venue),
        ),
    ]


def is_right(values: list[str], expected: list[str]) -> bool:
    """Each expected value is in one that was given, and no other was, except a time's own date."""

    def holds(value: str, wanted: str) -> bool:
        return wanted in value if ":" in wanted or "-" in wanted else search_key(wanted) == search_key(value)

    extra = [value for value in values if not any(holds(value, wanted) for wanted in expected)]
    complete = all(any(holds(value, wanted) for value in values) for wanted in expected)
    return complete and all(value in DAYS.values() and ":" in expected[0] for value in extra)


def measure_site(model: factwalk.Model, run: Path, seed: int) -> None:
    programme = events(seed)
    with LoopbackWeb(site(programme)) as web:
        print(extract(web.url, run=run, model=model))
    right = 0
    with factwalk.open_graph(run) as graph:
        for question, expected in questions(programme):
            answer = factwalk.ask(question, graph=graph, model=model, strict=True)
            right += (good := answer.grounded and is_right(answer.values, expected))
            detail = "" if good else f" gave {answer.values[:4]} by [{answer.plan}], not {expected[:4]}"
            print(f"{'right' if good else 'WRONG'}  {question}{detail}", flush=True)
    print(f"{right} of 20 are right.")


def sample_text(model: factwalk.Model, run: Path, path: Path, seed: int) -> None:
    print(extract(path, run=run, model=model))
    with open_run(run) as graph:
        lines = [
            f"{graph.get(fact.subject)} | {fact.relation} | "
            f"{graph.get(fact.object) if fact.is_edge else fact.object}\n    {fact.origins[0].quote!r}"
            for fact in graph.facts()
            if fact.relation not in ("name", "alias")
        ]
    print("\n".join(random.Random(seed).sample(sorted(lines), min(40, len(lines)))))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["site", "text"])
    parser.add_argument("file", type=Path, nargs="?")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--run", type=Path, help="keep the graph in this store")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, factwalk.open_model(arguments.model) as opened:
        store = arguments.run or Path(folder, "run.db")
        if arguments.what == "site":
            measure_site(opened, store, arguments.seed)
        else:
            sample_text(opened, store, arguments.file or parser.error("Name a text."), arguments.seed)
