"""Made-up papers that cite each other in several styles, beside papers that none of them cites."""

import random
from dataclasses import dataclass, field

from made_up.files import Block, made_up_words

# "glaciers" was used while developing, "compilers" only to measure. Each is the other's unrelated field.
FIELDS = {
    "glaciers": (
        "how glaciers move",
        "basal sliding, meltwater drainage, ice shelf buttressing, calving front, firn compaction, "
        "surge cycle, grounding line, crevasse formation, till deformation, surface albedo, mass balance, "
        "subglacial lakes",
    ),
    "compilers": (
        "compiler optimisation",
        "register allocation, loop unrolling, escape analysis, constant folding, instruction scheduling, "
        "alias analysis, dead code elimination, branch prediction, type inference, garbage collection, "
        "inline caching, vector instructions",
    ),
}
STYLES = ("title", "author-year", "numbered", "link", "file", "bibliography", "code")

_TITLES = [
    "{A} and {b}",
    "On the role of {a} in {b}",
    "A model of {a} under {b}",
    "Measuring {a}: evidence from {b}",
    "Does {a} explain {b}?",
]
_FINDINGS = [
    "We show that {a} controls {b}.",
    "In our data, {a} depends on {b}.",
    "{A} is a poor predictor of {b}.",
    "Our results suggest that {a} limits {b} in most cases.",
    "We compare {a} with {b} over many trials.",
]
_CITING = ["We build on {}.", "A different view is taken in {}.", "The method follows {}.", "See also {}."]


@dataclass(eq=False)
class Paper:
    title: str
    file: str
    code: str
    authors: list[str]
    year: int
    concepts: list[str]
    cites: list["Paper"] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)


@dataclass
class Library:
    topic: str
    papers: list[Paper]
    starts: list[Paper]

    def reachable(self) -> list[Paper]:
        found = list(self.starts)
        for paper in found:
            found += [cited for cited in paper.cites if cited not in found]
        return found


def generate(subject: str, seed: int, count: int = 30, style: str | None = None) -> Library:
    """Seven in ten can be reached from the starts. Half of the rest share their subject, and cite them."""
    rng = random.Random(f"{subject} {seed}")
    other = next(name for name in FIELDS if name != subject)
    inside, aside = count * 7 // 10, count * 17 // 20
    surnames, numbers = made_up_words(rng, max(8, min(count * 2 // 3, 400))), rng.sample(range(count), count)
    papers: list[Paper] = []
    while len(papers) < count:
        paper = _paper(subject if len(papers) < aside else other, numbers[len(papers)], surnames, rng)
        if all(
            p.title != paper.title and (p.authors[0], p.year) != (paper.authors[0], paper.year)
            for p in papers
        ):
            papers.append(paper)
    for number in range(2, inside):
        # Most are cited by one paper alone, in a long chain, so one missed reference loses several.
        papers[rng.randrange(max(0, number - 4), number)].cites.append(papers[number])
    for number, paper in enumerate(papers):
        pool = papers[:inside] if number < aside else papers[aside:]
        extra = rng.sample(pool, min(len(pool), rng.randrange(2) if number < inside else 2))
        paper.cites += [p for p in extra if p is not paper and p not in paper.cites]
    for paper in papers:
        # A work that the folder lacks, with a title and an author close to those of an unrelated paper.
        near = rng.choice(papers[inside:])
        missing = Paper(f"{near.title.rstrip('?')} revisited", "gone.md", "TR-9999", near.authors, 1971, [])
        _write(paper, [*paper.cites, missing], style or rng.choice(STYLES), rng)
    return Library(FIELDS[subject][0], papers, papers[:2])


def _paper(subject, number, surnames, rng):
    concepts = rng.sample(FIELDS[subject][1].split(", "), 4)
    title = _fill(rng.choice(_TITLES), *concepts[:2])
    file = f"paper-{number + 1}{rng.choice(['.md', '.md', '.html', '.txt', '.pdf'])}"
    authors = rng.sample(surnames, rng.randint(1, 3))
    return Paper(title, file, f"TR-{number + 1}", authors, rng.randint(1995, 2024), concepts)


def _fill(form, a, b):
    return form.format(a=a, A=a[0].upper() + a[1:], b=b)


def _write(paper, cited, style, rng):
    names = ", ".join(f"{rng.choice(['Ana', 'J.', 'Tomas', 'Wei'])} {name}" for name in paper.authors)
    byline = rng.choice([[f"{names} ({paper.year})"], [f"Authors: {names}", f"Published: {paper.year}"]])
    findings = [_fill(rng.choice(_FINDINGS), *rng.sample(paper.concepts, 2)) for _ in range(4)]
    mentions = [rng.choice(_CITING).format(_mention(p, n, style, rng)) for n, p in enumerate(cited, 1)]
    paper.blocks = [
        *(("paragraph", line) for line in [*byline, f"Report {paper.code}"]),
        ("heading", "Abstract"),
        ("paragraph", f"This paper studies {paper.concepts[0]}. {' '.join(findings[:2])}"),
        ("heading", "Discussion"),
        ("paragraph", " ".join(findings[2:] + mentions)),
    ]
    if style in ("numbered", "bibliography"):
        entries = [
            f"[{n}] {_authors(p)}. {p.title.title()}. Field Letters, {p.year}."
            if style == "numbered"
            else f"{', '.join(f'{a}, A.' for a in p.authors)} ({p.year}). {p.title}. Field Letters 12, 1-9."
            for n, p in enumerate(cited, 1)
        ]
        paper.blocks += [
            ("heading", rng.choice(["References", "Bibliography", "Works cited"])),
            ("list", entries),
        ]


def _authors(paper):
    return f"{paper.authors[0]} et al." if len(paper.authors) > 2 else " and ".join(paper.authors)


def _mention(paper, number, style, rng):
    if style in ("author-year", "bibliography"):
        return rng.choice(["{} ({})", "earlier work ({}, {})"]).format(_authors(paper), paper.year)
    return {
        "title": f"“{paper.title}”",
        "numbered": f"earlier work [{number}]",
        "link": f"[an earlier study]({paper.file})",
        "file": f"the notes in {paper.file}",
        "code": f"report {paper.code}",
    }[style]
