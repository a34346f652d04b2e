"""A document's concepts. Its text proposes phrases, and the embedder and the model say which matter."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from factwalk.answering.language.lexicon import languages
from factwalk.errors import InvalidReply
from factwalk.models.base import Model, Prompt
from factwalk.researching.concept_map.catalogue import AUTHOR_YEAR
from factwalk.researching.concept_map.wording import BREAKS, EMPTY_WORDS, OPENS_TERMS
from factwalk.researching.judging import language_of
from factwalk.researching.likeness import likeness
from factwalk.text import fold, shorten

TOKEN = re.compile(r"[^\W_]+(?:[-'’][^\W_]{2,})*")
LONGEST = 4

_KEYWORDS = re.compile(
    r"(?:key ?words|key (?:terms|concepts)|index terms|tags|concepts|topics)[:—] ?(.+)", re.I
)
_DEFINES = re.compile(
    r"\b(?:called|known as|termed|we (?:call|introduce|propose|define)(?: it| this)?) (?:an? |the )?$",
    re.I,
)
_ACRONYM = re.compile(r" \(([A-Z]{2,6})s?\)")
# A quoted title, a file name or an address, and the number of a report.
_NO_CONCEPT = re.compile(
    r"[“\"](?:[^ ”\"]+ ){3,}[^”\"]*[”\"]|\S*\w[./_]\w\S*|\b[A-Z]{1,5}-?\d{2,}\b|\b[A-Z]+-\d\b"
)
_SHORTLIST = 40


@dataclass(frozen=True)
class Term:
    """`score` is 1 for a document's main concept."""

    name: str
    score: float
    acronym: str = ""


def word_key(word: str) -> str:
    """The singular, near enough: "lakes" and "lake" are one concept."""
    word = fold(word)
    return (
        re.sub(r"(?<=\w{3})ies$", "y", word)
        if word.endswith("ies")
        else re.sub(r"(?<=\w\w[^siu])s$", "", word)
    )


def term_key(term: str) -> str:
    return " ".join(word_key(word) for word in TOKEN.findall(term.replace("-", " ")))


def terms_of(title: str, sentences: Sequence[str], model: Model) -> list[Term]:
    """The best first. `sentences` are the document's prose."""
    texts = [title, *sentences]
    grammar = languages()[0].function_words | language_of(" ".join(texts[:10])[:600]).function_words
    spellings: dict[str, Counter[str]] = {}
    marks: Counter[str] = Counter()
    acronyms: dict[str, str] = {}
    for text in texts:
        if listed := _KEYWORDS.match(text):
            for phrase in filter(term_key, (part.strip(" .") for part in re.split("[,;·]", listed[1]))):
                spellings.setdefault(term_key(phrase), Counter())[phrase] += 1
                marks[term_key(phrase)] += 2
            continue
        for start, end in _phrases(text, grammar):
            key = term_key(text[start:end])
            spellings.setdefault(key, Counter())[text[start:end]] += 1 if start and text != title else 0
            marks[key] += bool(_DEFINES.search(text, 0, start))
            if short := _ACRONYM.match(text, end):
                acronyms[key] = short[1]
    keyed = [f" {term_key(text)} " for text in texts]
    for phrase in _named_by(model, title, sentences):
        key = term_key(phrase)
        if key and len(key.split()) <= LONGEST and any(f" {key} " in text for text in keyed):
            written = re.search(re.escape(phrase), " ".join([*sentences, title]), re.IGNORECASE)
            if written and list(_phrases(written[0], grammar - {"of"})) == [(0, len(written[0]))]:
                spellings.setdefault(key, Counter({written[0]: 0}))
                marks[key] += 1
    scores = {}
    for key, written_as in spellings.items():
        # "Ice" has no weight of its own where it is only ever part of "ice shelf".
        count = sum(f" {key} " in text for text in keyed) if " " in key else max(written_as.total() - 1, 0)
        if (
            (count or marks[key])
            and key.upper() not in acronyms.values()
            and not set(key.split()) <= EMPTY_WORDS
        ):
            weight = math.log2(1 + count) + marks[key] + (f" {key} " in keyed[0])
            scores[key] = weight * (1.0 if " " in key else 0.6)
    best = sorted(scores, key=lambda key: -scores[key])[:_SHORTLIST]
    names = [
        max(spellings[key], key=lambda s: (spellings[key][s] > 0, s.islower(), spellings[key][s]))
        for key in best
    ]
    fit = likeness(model.embedder, [lead_of(title, sentences)], names)[0]
    weighed = [scores[key] * (0.3 + max(float(like), 0)) for key, like in zip(best, fit, strict=True)]
    top = max(weighed, default=1.0)
    terms = [
        Term(n, round(w / top, 3), acronyms.get(k, "")) for k, n, w in zip(best, names, weighed, strict=True)
    ]
    most = min(6 + len(sentences) // 10 + model.profile.reading_budget // 500, 25)
    return [term for term in sorted(terms, key=lambda term: -term.score)[:most] if term.score >= 0.2]


def lead_of(title: str, sentences: Sequence[str], length: int = 600) -> str:
    return shorten(" ".join([f"{title.rstrip('.')}.", *sentences[:200]]), length)


def _phrases(text: str, grammar: frozenset[str]) -> Iterator[tuple[int, int]]:
    """The runs of words between grammar, verbs and punctuation."""
    cited = [match.span() for pattern in (AUTHOR_YEAR, _NO_CONCEPT) for match in pattern.finditer(text)]
    run: list[re.Match[str]] = []
    for token in [*TOKEN.finditer(text), None]:
        word = fold(token[0]) if token else ""
        verb = word in BREAKS or (word.endswith("ly") and len(word) > 7)
        breaks = not token or word in grammar or verb or len(word) < 2 or any(map(str.isdigit, word[:1]))
        if token and any(start <= token.start() < end for start, end in cited):
            breaks = True
        if (run and token and (breaks or text[run[-1].end() : token.start()] != " ")) or (run and not token):
            while run and (word_key(run[0][0]) in EMPTY_WORDS and word_key(run[0][0]) not in OPENS_TERMS):
                run.pop(0)
            while run and re.search(r"[^e]ed$", run[-1][0]):
                run.pop()
            if 0 < len(run) <= LONGEST:
                yield run[0].start(), run[-1].end()
            run = []
        if token and not breaks:
            run.append(token)


def _named_by(model: Model, title: str, sentences: Sequence[str]) -> list[str]:
    """A larger model reads more of the document."""
    prompt = Prompt(
        lead_of(title, sentences, model.profile.reading_budget * 2 // 3),
        system="List the main technical terms of the text, as it writes them.",
        examples=(
            ("Sourdough. We find that wild yeast slows gluten breakdown.", "wild yeast; gluten breakdown"),
        ),
    )
    try:
        reply = "".join(model.stream(prompt, min(model.profile.reading_budget // 20, 120)))
    except InvalidReply:
        return []
    return [part.strip(' .-*"') for part in re.split(r"[;,\n]", reply)]
