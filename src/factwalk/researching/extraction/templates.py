"""A sentence that many pages repeat says the same of each, however the model read it there."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from factwalk.researching.extraction.pieces import Piece, ProseFinding
from factwalk.researching.names import name_key
from factwalk.text.sentences import sentence_spans

_FEWEST_PAGES = 3
# A reading that fewer of the pages got is the model's slip.
_LEAST_SHARE = 0.25

# A relation, its value, and whether that is a literal.
_Statement = tuple[str, str, bool]


def read_alike(pieces: Mapping[str, Piece], read: Mapping[str, Any]) -> dict[str, Any]:
    """`read`, in which each repeated sentence has its usual reading about the page's own subject."""
    findings = {key: [ProseFinding(*row) for row in read[key]["findings"]] for key in pieces}
    places = defaultdict[str, list[tuple[str, int]]](list)
    for key, piece in pieces.items():
        for number, (start, end) in enumerate(sentence_spans(piece.text) if piece.subject else ()):
            places[piece.text[start:end]].append((key, number))
    for holders in places.values():
        if len({pieces[key].subject for key, _ in holders}) < _FEWEST_PAGES:
            continue
        own = {(key, at): _about(pieces[key].subject, at, findings[key]) for key, at in holders}
        said = Counter[frozenset[_Statement]](
            frozenset((one.relation, one.object, one.literal) for one in some)
            for some in own.values()
            if some
        )
        usual = [one for one, count in said.most_common(1) if count >= _LEAST_SHARE * len(holders)]
        for (key, at), some in own.items():
            findings[key] = [one for one in findings[key] if one not in some] + [
                ProseFinding(pieces[key].subject, relation, value, at, literal)
                for statements in usual
                for relation, value, literal in sorted(statements)
            ]
    return {key: {**read[key], "findings": findings[key]} for key in pieces}


def _about(subject: str, sentence: int, findings: list[ProseFinding]) -> list[ProseFinding]:
    return [
        one for one in findings if one.sentence == sentence and name_key(one.subject) == name_key(subject)
    ]
