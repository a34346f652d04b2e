"""What speaks for the result that most queries gave. Queries also agree on a column that is only nearby."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from factwalk.answering.likeness import Likeness
from factwalk.answering.mentions import Mention
from factwalk.answering.periods import Period
from factwalk.answering.query import judgements
from factwalk.answering.weights import Signals, log_odds
from factwalk.errors import InvalidReply
from factwalk.graphs.view import CheckedStatement, reading
from factwalk.models.base import Model, Prompt
from factwalk.text import words
from factwalk.text.tokens import tokenize

# What a question of nothing but names counts as.
_USUAL_COVERAGE = 0.5
# The log odds of a "yes" from a model that gives no probabilities.
_BARE_YES = 2.0


@dataclass(frozen=True)
class Trust:
    signals: Signals
    # The question's word that the query has least to do with.
    least_met: str
    # A model that gives no probabilities said no.
    is_disowned: bool


def trust_in(
    statement: CheckedStatement,
    agreement: float,
    question: str,
    used: Sequence[Mention],
    period: Period | None,
    model: Model,
) -> Trust:
    """`used` are the mentions whose terms the query has, perhaps in another spelling."""
    said = reading(statement)
    wordings = (
        (table.wording, *(c.wording for c in columns)) for table, columns in statement.columns.items()
    )
    topics = list(dict.fromkeys(chain.from_iterable(wordings)))
    sentence = tokenize(question)
    names = [i for i, token in enumerate(sentence.tokens) if token.named or token.key.isdigit()]
    likeness = Likeness(sentence, names, (), model.embedder)
    known = words(" ".join([said, *(mention.text for mention in used)]))
    met = likeness.of(list(dict.fromkeys([*topics, *known])))[0].max(axis=0)
    dated = f"{question} ({period})" if period else question
    checks = {
        "columns": _odds(model, *judgements.check_columns(question, topics)),
        "reading": _odds(model, *judgements.check_reading(dated, said)),
    }
    signals = {
        "agreement": agreement,
        "coverage": float(met.mean()) if len(met) and model.embedder else _USUAL_COVERAGE,
        **{name: -_BARE_YES if odds is None else odds for name, odds in checks.items()},
    }
    least_met = sentence.tokens[likeness.positions[met.argmin()]].text if len(met) else ""
    return Trust(signals, least_met, None in checks.values())


def _odds(model: Model, prompt: Prompt, options: list[str]) -> float | None:
    """The log odds of "yes", or None for a bare "no"."""
    try:
        choice = model.choose(prompt, options)
    except InvalidReply:  # which has been counted as an instruction error
        return None
    if choice.probabilities:
        return log_odds(choice.probabilities[0])
    return None if choice.index else _BARE_YES
