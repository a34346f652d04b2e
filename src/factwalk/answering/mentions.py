"""Finds what a question mentions in the graph: whole names, parts of long ones, aliases, values and typos."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import OSA

from factwalk.graphs.base import Graph, Match
from factwalk.graphs.terms import Node, Term
from factwalk.text import words
from factwalk.text.languages import singulars, stem
from factwalk.text.tokens import Sentence, Token, tokenize

_LONGEST_PHRASE = 12
_MOST_MENTIONS = 24
_MOST_SEARCHES = 10
_MOST_TERMS = 200
# Beyond this many words a name is really a text, and one word of it names nothing.
_LONG_TEXT = 22
_SHORT_NAME = 4
# Beside a real name, a match this poor is chance.
_FAINT = 0.44


@dataclass(frozen=True)
class Mention:
    """Words of the question and the terms that they may stand for, best first."""

    text: str
    terms: tuple[Term, ...]
    span: range
    # 1 for a whole name spelled as stored.
    quality: float
    whole: bool
    corrected: bool
    # It looks like a name, so its words are not the question's own and an answer must use it.
    firm: bool
    # Where the name has another word than the question, as "Red" in "Red Lion" for "White Lion".
    rivals: tuple[int, ...] = ()


class _Fit(NamedTuple):
    span: range
    quality: float
    whole: bool
    corrected: bool
    rivals: tuple[int, ...] = ()


def link(text: str, graph: Graph) -> list[Mention]:
    """The mentions, the most telling first. They may overlap. No model is called."""
    sentence = tokenize(text)
    if not sentence.tokens:
        return []
    counts = graph.word_counts([token.key for token in sentence.tokens])
    groups: dict[tuple[range, bool, bool], dict[Term, _Fit]] = defaultdict(dict)

    def consider(match: Match) -> None:
        for fit in _fits(sentence, match, counts):
            group = groups[fit.span, fit.whole, isinstance(match.term, Node)]
            if match.term not in group or group[match.term].quality < fit.quality:
                group[match.term] = fit

    for match in graph.find(text, _phrases(sentence)):
        consider(match)
    # The first search favours long matches, so it misses some names that hold only a word or two.
    mentions = _best(sentence, groups)
    linked = {i for mention in mentions for i in mention.span}
    stray = [
        t.text
        for i, t in enumerate(sentence.tokens)
        if i not in linked and _is_capitalised(t) and not t.function
    ]
    parts = [
        mention.text for mention in mentions if not mention.whole and len(mention.span) <= _LONGEST_PHRASE
    ]
    for part in (parts + stray)[:_MOST_SEARCHES]:
        for match in graph.search(part, _MOST_TERMS):
            consider(match)
    return _best(sentence, groups)


def _is_capitalised(token: Token) -> bool:
    return token.named or token.text[0].isupper()


def _has_capitals(sentence: Sentence) -> bool:
    """Whether the asker capitalises names, so that a word in lower case is hardly one."""
    return sentence.text[1:].lower() != sentence.text[1:]


def _phrases(sentence: Sentence) -> list[str]:
    """Every run of words that could be a name, the most name-like first."""
    tokens = sentence.tokens
    ranked = []
    for start in range(len(tokens)):
        for stop in range(start + 1, min(start + _LONGEST_PHRASE, len(tokens)) + 1):
            run = tokens[start:stop]
            if any(token.named or not token.function for token in run):
                likeness = sum(1.0 if token.named else -1.0 if token.function else -0.1 for token in run)
                ranked.append((-likeness, sentence.quote(range(start, stop))))
    forms = [form for token in tokens if not token.function for form in singulars(token.key)]
    return list(dict.fromkeys([phrase for _, phrase in sorted(ranked)] + forms))


def _fits(sentence: Sentence, match: Match, counts: Mapping[str, int]) -> list[_Fit]:
    name = words(match.text)
    vocabulary = set(name)
    spelled = [_as_in_name(token, vocabulary, sentence, counts) for token in sentence.tokens]
    whole = [
        range(i, i + len(name)) for i in range(len(spelled)) if name and spelled[i : i + len(name)] == name
    ]
    fits = [_whole_fit(sentence, span, name, match) for span in whole]
    # A few words of a descriptive property do not name its owner.
    described = not isinstance(match.term, Node) and len(name) > _SHORT_NAME
    if not any(fits):
        fits = [
            _part_fit(sentence, span, spelled, name)
            for span in _runs(sentence, spelled, name)
            if len(span) > 3 * described
        ]
    return [fit for fit in fits if fit and not _splits_code(sentence, fit.span)]


def _as_in_name(token: Token, name: set[str], sentence: Sentence, counts: Mapping[str, int]) -> str | None:
    """The word of the name that a token spells, allowing for endings and typos but never in codes."""
    if token.key in name:
        return token.key
    if token.function or len(token.key) < 4 or not token.key.isalpha() or len(name) > 4 * _LONG_TEXT:
        return None
    # A word that the graph knows is no typo.
    is_known = counts.get(token.key) or token.key in sentence.language.months
    allowed = 0 if is_known else 1 if len(token.key) < 9 else 2
    for word in sorted(word for word in name if word[0] == token.key[0] and word.isalpha()):
        if _is_inflection(token, word, sentence) or (
            len(word) > 3 and OSA.distance(word, token.key) <= allowed
        ):
            return word
    return None


def _is_inflection(token: Token, word: str, sentence: Sentence) -> bool:
    if word in singulars(token.key):
        return token.key == word + "s" or stem(word, sentence.language) == stem(token.key, sentence.language)
    return False


def _is_typo(sentence: Sentence, span: range, spelled: Sequence[str | None]) -> bool:
    pairs = zip((sentence.tokens[i] for i in span), spelled, strict=True)
    return any(
        word and token.key != word and not _is_inflection(token, word, sentence) for token, word in pairs
    )


def _whole_fit(sentence: Sentence, span: range, name: list[str], match: Match) -> _Fit | None:
    run = [sentence.tokens[i] for i in span]
    typed = sentence.quote(span)
    corrected = _is_typo(sentence, span, name)
    as_stored = match.text.strip('"') in (typed, typed.upper())
    if all(token.function for token in run) and not (as_stored and any(t.named for t in run)):
        return None
    if corrected and len(run) == 1 and len(typed) < (5 if run[0].named else 6):
        return None
    quality = 0.8 if corrected else 1.0 if [token.key for token in run] == name else 0.9
    if typed not in match.text:
        is_code = len(typed) <= 3 and match.text.isupper()
        if is_code and len(typed) < 3 and typed.isalpha() and typed.islower() and _has_capitals(sentence):
            return None
        quality -= 0.25 if is_code else 0.04
    if match.text != str(match.term):
        quality -= 0.06
    return _Fit(_with_type(sentence, span, match.term), quality, True, corrected)


def _with_type(sentence: Sentence, span: range, term: Term) -> range:
    """In "invoice 1004", the type is part of the name. Without it, 1004 could be a year or an amount."""
    if span.start and isinstance(term, Node) and sentence.quote(span).isdigit():
        before = sentence.tokens[span.start - 1].key
        if any(words(name)[-1:] == [before] for name in term.types):
            return range(span.start - 1, span.stop)
    return span


def _runs(sentence: Sentence, spelled: Sequence[str | None], name: list[str]) -> list[range]:
    """Stretches of the question made of the name's words. In a long text they must keep its order."""
    pairs = set(pairwise(name)) if len(name) > _LONG_TEXT else None
    runs: list[list[int]] = []
    for i, word in enumerate(spelled):
        if word is None:
            continue
        if runs and runs[-1][-1] == i - 1 and (pairs is None or (spelled[i - 1], word) in pairs):
            runs[-1].append(i)
        else:
            runs.append([i])
    tokens = sentence.tokens
    solid = [[i for i in run if tokens[i].named or not tokens[i].function] for run in runs]
    return [range(run[0], run[-1] + 1) for run in solid if run]


def _part_fit(sentence: Sentence, span: range, spelled: Sequence[str | None], name: list[str]) -> _Fit | None:
    content = [sentence.tokens[i] for i in span if not sentence.tokens[i].function]
    part = list(spelled[span.start : span.stop])
    corrected = _is_typo(sentence, span, part)
    if not content or all(len(token.key) < 3 or token.key.isdigit() for token in content):
        return None
    if len(content) == 1:
        token = content[0]
        telling = len(name) <= _SHORT_NAME + 2 * (name[0] == part[0]) and not corrected
        if not (_is_capitalised(token) or telling) or len(name) > _LONG_TEXT:
            return None
    in_order = [i for i in range(len(name)) if name[i : i + len(part)] == part]
    quality = 0.5 + 0.3 * min(len(part) / len(name), 1) + 0.06 * bool(in_order) + 0.08 * (0 in in_order)
    quality -= 0.15 * corrected + 0.1 * (len(name) > _LONG_TEXT)
    if not any(map(_is_capitalised, content)) and _has_capitals(sentence):
        quality -= 0.25
    rivals = _rivals(sentence, span, name.index(part[0] or "") > 0)
    if name[-1] != part[-1] and any(token.named for token in sentence.tokens[span.stop : span.stop + 1]):
        rivals += (span.stop,)
    return _Fit(span, quality, False, corrected, rivals)


def _rivals(sentence: Sentence, span: range, name_starts_earlier: bool) -> tuple[int, ...]:
    tokens, before = sentence.tokens, span.start - 1
    if before < 0 or not name_starts_earlier or tokens[before].function or sentence.language.capital_nouns:
        return ()
    adjective = before > 0 and tokens[before - 1].key in sentence.language.articles
    return (
        (before,) if _is_capitalised(tokens[before]) or (adjective and not tokens[span.start].named) else ()
    )


def _splits_code(sentence: Sentence, span: range) -> bool:
    tokens = sentence.tokens
    return tokens[span.start].continues or (span.stop < len(tokens) and tokens[span.stop].continues)


def _best(
    sentence: Sentence, groups: Mapping[tuple[range, bool, bool], Mapping[Term, _Fit]]
) -> list[Mention]:
    mentions = sorted(
        (_mention(sentence, fits) for fits in groups.values()), key=lambda m: -mention_weight(sentence, m)
    )
    kept: list[Mention] = []
    for mention in mentions:
        if not any(_hides(sentence, other, mention) for other in kept):
            kept.append(mention)
    floor = _FAINT if any(mention.firm for mention in kept) else 0.0
    return [mention for mention in kept if mention.quality >= floor][:_MOST_MENTIONS]


def _mention(sentence: Sentence, fits: Mapping[Term, _Fit]) -> Mention:
    ranked = sorted(fits, key=lambda term: -fits[term].quality)
    best = fits[ranked[0]]
    # An exact name shuts out typos of it, but namesakes stay.
    terms = [term for term in ranked if fits[term].quality >= best.quality - (0.12 if best.whole else 0.14)]
    run = [sentence.tokens[i] for i in best.span]
    content = [token for token in run if not token.function] or run
    firm = all(token.named or token.key.isdigit() for token in content) and any(t.named for t in content)
    capitalised = all(map(_is_capitalised, content))
    firm = firm or len(content) >= 4 or (len(content) >= 2 and (best.whole or capitalised))
    firm = firm or (best.whole and capitalised and best.span.start == 0)
    text = sentence.quote(best.span)
    return Mention(
        text,
        tuple(terms[:_MOST_TERMS]),
        best.span,
        best.quality,
        best.whole,
        best.corrected,
        firm,
        best.rivals,
    )


def token_weight(token: Token) -> float:
    """How much it matters that a word is accounted for."""
    if token.function:
        return 0.6 if token.named else 0.15
    return 1.6 if token.named else 1.0


def mention_weight(sentence: Sentence, mention: Mention) -> float:
    return mention.quality * sum(token_weight(sentence.tokens[i]) for i in mention.span)


def _hides(sentence: Sentence, better: Mention, other: Mention) -> bool:
    """Whether `other` is only a worse reading of words that `better` accounts for."""
    shared = set(better.span) & set(other.span)
    if not shared:
        return False
    if (
        len(better.span) <= _SHORT_NAME
        and other.whole
        and not isinstance(better.terms[0], Node)
        and other.firm
    ):
        # A phrase that happens to be some property's value leaves the names in it standing.
        return not isinstance(other.terms[0], Node) and other.span != better.span
    outside = [i for i in other.span if i not in shared and not sentence.tokens[i].function]
    if better.span == other.span:
        return better.whole and not other.whole and (better.firm or not better.corrected)
    if outside:
        return better.whole and better.firm and not other.whole
    if better.whole:
        # "the Jane Eyre" may be the title with or without its article.
        return not other.whole or any(not sentence.tokens[i].function for i in set(better.span) - shared)
    return not other.whole or len(better.span) >= 2 * len(other.span) + 2
