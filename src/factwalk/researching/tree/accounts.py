"""The roll-up of an open question: sentences, each tied by code to the quotes that support it."""

import re
from collections.abc import Sequence

from factwalk.models.base import Model
from factwalk.researching.judging import Judge, language_of, negates, terms
from factwalk.researching.tree import prompts
from factwalk.researching.tree.evidence import as_text
from factwalk.researching.tree.names import names_in
from factwalk.researching.tree.records import Case, Claim, Quote, Verdict
from factwalk.researching.tree.retrieving import Scored, with_title
from factwalk.sources import Passage, split_sentences

_RELEVANT = -4.0
# How far a passage's relevance may be behind the best one's.
_BEHIND = 6.0
_SENTENCES_JUDGED = 14
_QUOTES_A_SECTION = 4
_SEQUEL = 2
_ASKS_WHY = re.compile(r"\b(?:why|reasons?|caused?|warum|wieso|weshalb|pourquoi|por qué)\b", re.IGNORECASE)
_SHORTEST_QUOTE = 25
# The share of a sentence's words that its quotes must have.
_COVERED = 0.75
_QUOTES_A_CLAIM = 3
_REASON = re.compile(
    r"\b(?:because|due to|so that|therefore|as a result|weil|parce qu|porque)", re.IGNORECASE
)
_LIST_MARK = re.compile(r"^\s*(?:[-*•]|\d+\.)\s+|\*\*|\s*\[\d+(?:[,–-] ?\d+)*\]")


def telling(question: str, root: str, passages: Sequence[Scored], judge: Judge) -> list[Quote]:
    """The sentences of the relevant passages that best answer a question and the root's, best first."""
    language = language_of(root)
    asked = terms(question, language) | terms(root, language)
    least = max([_RELEVANT, *(relevance - _BEHIND for _, relevance in passages)])
    candidates = [
        (Quote(passage.id, sentence), relevance)
        for passage, relevance in passages
        if relevance >= least
        for sentence in passage.sentences()
        if len(sentence) >= min(_SHORTEST_QUOTE, len(passage.text))
    ]
    candidates.sort(key=lambda entry: -len(asked & terms(entry[0].text, language)) - entry[1] / 4)
    del candidates[_SENTENCES_JUDGED:]
    texts = [quote.text for quote, _ in candidates]
    judged = zip(candidates, judge.relevance(question, texts), judge.relevance(root, texts), strict=True)
    # A sentence with half a quotation in it is hard to follow alone.
    scores = {q: own + whole / 2 + around - 4 * (q.text.count('"') % 2) for (q, around), own, whole in judged}
    return sorted(scores, key=lambda quote: -scores[quote])


def account(case: Case, model: Model | None, judge: Judge) -> Verdict:
    """The model words the root's answer, and a large one each section too. Otherwise the quotes speak."""
    inquiry = case.inquiry
    quotes = [quote for finding in inquiry.findings or () for quote in finding.quotes]
    parts = {child.id: child.verdict for child in case.children if child.verdict and child.verdict.grounded}
    worded = model is not None and (inquiry.branch.role == "root" or model.profile.fluent)
    if parts and (worded or not quotes):
        every = list(dict.fromkeys([*quotes, *(quote for part in parts.values() for quote in part.quotes)]))
        alone = judge.relevance(inquiry.text, [quote.text for quote in every])
        around = judge.relevance(inquiry.text, [with_title(case.passages[q.passage][0]) for q in every])
        scores = {quote: own + whole for quote, own, whole in zip(every, alone, around, strict=True)}
        quotes = sorted(every, key=lambda quote: -scores[quote])
    if quotes and inquiry.branch.role == "root" and _ASKS_WHY.search(inquiry.text):
        quotes = _with_sequel(quotes, case.passages[quotes[0].passage][0])
    passages = {quote.passage: case.passages[quote.passage][0] for quote in quotes}
    claims = _written(inquiry.text, quotes, passages, model) if model and worded and quotes else []
    if not any(claim.quotes for claim in claims):
        order, chosen = list(passages), quotes[:_QUOTES_A_SECTION]
        chosen.sort(key=lambda q: (order.index(q.passage), passages[q.passage].text.index(q.text)))
        claims = [Claim(quote.text, (quote,)) for quote in chosen]
    return Verdict(claims=tuple(claims), through=tuple(parts))


def _with_sequel(quotes: list[Quote], passage: Passage) -> list[Quote]:
    """The best match for "why" tells what happened. The reasons tend to follow it, in other words."""
    best, sentences = quotes[0], passage.sentences()
    following = sentences[sentences.index(best.text) + 1 :] if best.text in sentences else []
    return list(dict.fromkeys([best, *(Quote(best.passage, text) for text in following[:_SEQUEL]), *quotes]))


def within(quotes: Sequence[Quote], model: Model, share: float) -> list[Quote]:
    """The first quotes, up to a share of the model's reading budget."""
    room = share * min(model.profile.reading_budget, model.context_size // 2)
    taken: list[Quote] = []
    for quote in quotes:
        room -= model.count_tokens(quote.text)
        if room < 0 and taken:
            break
        taken.append(quote)
    return taken


def _written(question: str, quotes: list[Quote], passages: dict[str, Passage], model: Model) -> list[Claim]:
    shown, large = within(quotes, model, 1.0), model.profile.fluent
    text = as_text(shown, list(passages.values()))
    prompt = prompts.explain(
        text, question, language_of(question).name, "two to six" if large else "two or three"
    )
    reply = "".join(model.stream(prompt, 400 if large else 100))
    sentences = (_LIST_MARK.sub("", sentence).strip() for sentence in split_sentences(reply))
    whole = [
        sentence
        for sentence in dict.fromkeys(sentences)
        if sentence.rstrip("\"”')").endswith((".", "!", "。"))
    ]
    if not whole or whole[0].lower().startswith(prompts.UNKNOWN):
        return []
    claims = [Claim(sentence, support(sentence, question, shown, passages)) for sentence in whole]
    return [claim if large or _literal(claim, question) else Claim(claim.text) for claim in claims]


def _literal(claim: Claim, question: str) -> bool:
    """A small model embroiders, and joins any two facts by "because".

    So it may add no word, and the quotes of a reason must be from one passage and speak of what was asked.
    """
    language = language_of(question)
    claimed, asked = terms(_REASON.sub(" ", claim.text), language), terms(question, language)
    said = terms(" ".join(quote.text for quote in claim.quotes), language)
    one_story = len({quote.passage for quote in claim.quotes}) == 1
    on_topic = len(claimed & asked & said) >= _COVERED * len(claimed & asked)
    return claimed <= said | asked and (not _REASON.search(claim.text) or (one_story and on_topic))


def support(
    claim: str, question: str, quotes: Sequence[Quote], passages: dict[str, Passage]
) -> tuple[Quote, ...]:
    """A few quotes that have the claim's names, numbers and negation, and most of its other words."""
    language = language_of(question)
    wanted = terms(claim, language)
    if not (news := wanted - terms(question, language)):
        news = wanted
    said = {quote: terms(quote.text, language) for quote in quotes}
    chosen: list[Quote] = []
    missing = set(wanted)
    while missing and said and len(chosen) < _QUOTES_A_CLAIM:
        best = max(said, key=lambda quote: (len(said[quote] & missing & news), len(said[quote] & wanted)))
        if len(said[best] & missing) < (2 if chosen and len(missing) > 1 else 1):
            break
        chosen.append(best)
        missing -= said.pop(best)
    around = " ".join(
        f"{passages[q.passage].title} {passages[q.passage].heading} {passages[q.passage].text}"
        for q in chosen
    )
    names = terms(" ".join(name for name in names_in(claim) if not claim.startswith(name)), language)
    exact = not {term for term in missing if term[0].isdigit()} and (
        language.capital_nouns or names <= terms(around, language)
    )

    denied = [negates(quote.text, language) for quote in chosen]
    agrees = any(denied) if negates(claim, language) else not all(denied)
    return tuple(chosen) if exact and agrees and len(news - missing) >= _COVERED * len(news) else ()
