"""The English that tells a concept from the words around it."""

# Verbs that join two concepts. Many are nouns too, and a concept that ends in one is found by its acronym,
# as a keyword or not at all.
_VERBS = """achieve affect allow apply argue assume build cause combine compare confirm consider contain
contradict demonstrate depend derive describe determine develop discuss enable enhance examine exceed
explain explore extend follow generate govern improve include indicate inhibit introduce investigate involve
lead make observe offer outperform predict present prevent produce promote propose provide reduce refine
regulate relate rely remain replace require reveal revisit see seem suggest take understand use yield"""
# These are verbs with an -s, and nouns without: "friction controls speed", but "flow control".
_WITH_S = "control drive increase influence limit study measure support trigger shape report address cite lower raise"


def _forms(verb: str) -> set[str]:
    stem = verb[:-1] + "i" if verb.endswith("y") else verb.removesuffix("e")
    return {stem + "es" if verb.endswith(("y", "e", "s")) else verb + "s", stem + "ed"}


VERBS = frozenset(
    {form for verb in _VERBS.split() for form in (verb, *_forms(verb))}
    | {form for verb in _WITH_S.split() for form in _forms(verb)}
    | set(
        ["shows", "shown", "showed", "finds", "found", "taken", "made", "built", "led", "seen", "given", "using", "based", "measuring", "understanding", "towards", "toward", "however", "therefore", "thus", "hence", "under", "between", "without", "across", "after", "before", "against", "over", "more", "most", "less", "least", "not", "no", "only", "well", "often", "which", "what", "how", "why", "when", "where", "who", "whose", "whether", "although", "several", "other", "others", "same", "different", "new", "novel", "earlier", "later", "previous", "prior", "recent", "further", "two", "three", "first", "second", "et", "al"]
    )
)
# What every paper has, whatever it is about. In the singular.
EMPTY_WORDS = frozenset(
    ["abstract", "analysis", "approach", "article", "author", "background", "case", "chapter", "conclusion", "data", "detail", "discussion", "effect", "evidence", "example", "experiment", "field", "figure", "finding", "idea", "impact", "introduction", "journal", "method", "model", "note", "number", "page", "paper", "part", "problem", "process", "question", "reference", "report", "research", "result", "review", "role", "section", "study", "predictor", "factor", "summary", "survey", "system", "table", "test", "time", "trial", "value", "view", "way", "work", "year", "good", "poor", "large", "small", "main", "important", "significant", "key", "central", "strong", "weak", "high", "low", "simple", "general"]
)
