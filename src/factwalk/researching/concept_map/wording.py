"""The English that tells a concept from the words around it."""

from factwalk.text import words

# Verbs that join two concepts.
_VERBS = """achieve affect allow apply argue assume build cause combine compare confirm consider contain
contradict demonstrate depend derive describe determine develop discuss enable enhance examine exceed
explain explore extend follow generate govern improve include indicate inhibit introduce investigate involve
lead make observe offer outperform predict present prevent produce promote propose provide reduce refine
regulate relate rely remain replace require reveal revisit see seem suggest take understand use yield"""
# These are verbs with an ending, and nouns without: "friction controls speed", but "flow control".
_ALSO_NOUNS = """address cite control drive increase influence limit lower measure raise report shape study
support trigger"""
_OTHER_BREAKS = """shows shown showed finds found taken made built led seen given using based measuring
understanding towards toward however therefore thus hence under between without across after before against
over more most less least not no only well often which what how why when where who whose whether although
several other others same different new novel earlier later previous prior recent further two three first
second et al"""
# What every paper has, whatever it is about. In the singular.
_EMPTY = """abstract analysis approach article author background case chapter conclusion data detail
discussion effect evidence example experiment factor field figure finding idea impact introduction journal
method model note number page paper part predictor problem process question reference report research result
review role section study summary survey system table test time trial value view way work year good poor
large small main important significant key central strong weak high low simple general"""


def _forms(verb: str) -> set[str]:
    stem = verb[:-1] + "i" if verb.endswith("y") else verb.removesuffix("e")
    return {stem + "es" if verb.endswith(("y", "e", "s")) else verb + "s", stem + "ed"}


# A concept ends at any of these.
BREAKS = frozenset(words(f"{_VERBS} {_OTHER_BREAKS}")).union(*map(_forms, words(f"{_VERBS} {_ALSO_NOUNS}")))
EMPTY_WORDS = frozenset(words(_EMPTY))
# Empty alone, but they can open a term, as in "model checking".
OPENS_TERMS = frozenset(words("data field high low model process system test time value"))
