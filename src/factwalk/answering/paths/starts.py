"""Where paths begin: at what the question names, at several names together, at a type, at the last result."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce

from factwalk.answering.fact_text import is_prose, name_of
from factwalk.answering.mentions import Mention
from factwalk.answering.paths.path import ONE_OF, Path, Stop
from factwalk.answering.paths.scene import Scene
from factwalk.answering.survey import Survey
from factwalk.graphs.plans import Start
from factwalk.graphs.terms import Node, Term
from factwalk.text import spoken

_MOST_NAMED = 6
# With fewer words, matching a description is chance.
_QUOTATION = 4
# Between the names of a list stand this many words of grammar at most.
_LIST_GAP = 2
# A worse match beside a name is chance.
_LISTED = 0.6
_LONGEST_LABEL = 48


def named_starts(scene: Scene) -> list[Path]:
    """A name with another word in the place of one of its own is another name."""
    likely = [mention for mention in scene.mentions if not mention.rivals and not scene.means_type(mention)]
    chosen = [mention for rank, mention in enumerate(likely) if rank < _MOST_NAMED or mention in scene.names]
    return [path for mention in chosen for path in _from_mention(mention, scene)]


def _from_mention(mention: Mention, scene: Scene) -> Iterator[Path]:
    terms, survey = mention.terms, scene.survey
    if not isinstance(terms[0], Node) and is_prose(terms[0]) and len(mention.span) < _QUOTATION:
        return
    # Of namesakes, those that the conversation has met are meant.
    met = {
        end for turn in scene.question.history[-1:] for f in turn.evidence for end in (f.subject, f.object)
    }
    terms = tuple(term for term in terms if term in met) or terms
    stored = name_of(terms[0], 200)
    # The model has to see where a name is not the one that was asked for.
    differs = mention.corrected or not mention.whole
    label = stored if differs and len(stored) <= _LONGEST_LABEL else scene.short(mention)
    notes = (
        (f"Read “{mention.text}” as “{stored}”.",)
        if differs and not terms[1:] and len(stored) <= 2 * _LONGEST_LABEL
        else ()
    )
    start = start_at(terms, label, scene)
    start = replace(start, used=tuple((i, mention.quality) for i in mention.span), notes=notes)
    # A value that only one node has, such as its code, names that node.
    may_name = not isinstance(terms[0], Node) and (mention.whole or mention.firm)
    offers = survey.offers(start.plan) if may_name else []
    naming = [offer for offer in offers if offer.count == 1]
    yield replace(start, from_code=bool(naming) and naming == offers)
    for offer in naming:
        owner = start_at((offer.samples[0].subject,), label, scene)
        yield replace(owner, used=start.used, notes=notes, premises=offer.samples)


def start_at(terms: Sequence[Term], label: str, scene: Scene) -> Path:
    stop = Stop(terms[0], spoken(scene.survey.kind(terms)), label)
    scene.survey.learn(plan := Start(tuple(terms)), terms)
    return Path(plan, (stop,), tuple(terms), tuple(terms), echoes=True)


def listed_starts(named: Sequence[Path], scene: Scene) -> Iterator[Path]:
    """Names of one kind that stand side by side, as one set."""
    tokens = scene.sentence.tokens
    best: dict[int, Path] = {}
    for path in (path for path in named if path.used and path.used[0][1] >= _LISTED):
        first = min(path.positions)
        # A code's owner comes after the code itself.
        if first not in best or (path.premises and path.positions == best[first].positions):
            best[first] = path

    runs: list[list[Path]] = []
    for first, path in sorted(best.items()):
        last = runs[-1][-1] if runs else None
        after = max(last.positions) + 1 if last else 0
        if first < after:
            continue
        close = first - after <= _LIST_GAP and all(token.function for token in tokens[after:first])
        if last and close and _are_alike(last, path, scene):
            runs[-1].append(path)
        else:
            runs.append([path])
    for run in runs:
        if not run[2:] and not (run[1:] and scene.lists(*(path.name(0) for path in run))):
            continue
        united = reduce(lambda one, other: replace(one, **one.using(other)), run)
        terms = tuple(dict.fromkeys(term for path in run for term in path.origin))
        label = "; ".join(path.name(0) for path in run[:3]) + "; …" * (len(run) > 3)
        together = start_at(terms, ONE_OF + label, scene)
        yield replace(together, is_list=True, used=united.used, premises=united.premises, notes=united.notes)


def _are_alike(one: Path, other: Path, scene: Scene) -> bool:
    """Of one type or, without types, with most of their relations in common."""
    if one.stops[0].kind or other.stops[0].kind:
        return one.stops[0].kind == other.stops[0].kind
    first, second = ({(o.relation, o.direction) for o in scene.survey.offers(p.plan)} for p in (one, other))
    return 2 * len(first & second) >= len(first | second) > 0


def seed_starts(scene: Scene) -> list[Path]:
    """The seeds. Each stands for the words that name it, if any do."""
    starts = []
    for seed in scene.question.seeds:
        mention = next((mention for mention in scene.mentions if seed in mention.terms), None)
        start = start_at((seed,), scene.short(mention) if mention else name_of(seed, _LONGEST_LABEL), scene)
        starts.append(replace(start, used=tuple((i, 1.0) for i in (mention.span if mention else ()))))
    return starts


def type_starts(scene: Scene) -> Iterator[Path]:
    return filter(None, (type_start(name, scene.survey) for name in scene.likely_types))


def type_start(name: str, survey: Survey) -> Path | None:
    members = survey.result(plan := survey.of_type(name)).terms
    return Path(plan, (Stop(members[0], spoken(name)),), members, kinds=(spoken(name),)) if members else None
