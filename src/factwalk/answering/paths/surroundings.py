"""The relations that lie around what a question names."""

from collections.abc import Sequence

from factwalk.answering.fact_text import description, is_opaque, wording
from factwalk.answering.survey import Survey, far_end
from factwalk.graphs.plans import Start
from factwalk.graphs.terms import Node, Term

_ENDS_FOLLOWED = 2


def relations_around(terms: Sequence[Term], depth: int, enough: int, survey: Survey) -> list[list[str]]:
    """The wording of those first met at each distance. A few neighbours stand for the others."""
    levels: list[list[str]] = []
    met: set[str] = set()
    while terms and len(levels) < depth and len(met) < enough:
        offers = [
            offer
            for offer in survey.offers(Start(tuple(terms)))
            if not (is_opaque(offer.samples[0].object) or description(offer.samples[0]))
        ]
        levels.append(list(dict.fromkeys(w for offer in offers if (w := wording(offer.relation)) not in met)))
        met.update(levels[-1])
        ends = (far_end(f, o.direction, terms) for o in offers for f in o.samples[:_ENDS_FOLLOWED])
        terms = [end for end in dict.fromkeys(ends) if isinstance(end, Node) and end not in terms]
    return levels
