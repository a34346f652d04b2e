"""Pages about made-up products: many layouts and phrasings, gaps, rivals' values and off-topic pages."""

import random
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from made_up.files import Block, made_up_words

DOMAINS = tomllib.loads(Path(__file__).with_name("products.toml").read_text(encoding="utf-8"))

_TITLES = ["{}", "{} review", "Hands-on with the {}", "{} | Gear Notes", "{}: specifications", "Meet {}"]
_FILLERS = ["We liked it more than we expected.", "Opinions among owners vary.", "Read on for the details."]
_GAPS = ["The {} has not been published.", "We could not find out the {}."]
_OFF_TOPIC = {
    "Lentil soup": "This soup serves 4 people. Simmer 300 g of lentils for 25 minutes. It costs about $3.",
    "Tarnwick Castle": "Tarnwick Castle is a ruin on the north coast. It was built in 1312. Entry costs €9.",
    "Match report": "Ashby Rovers won by 3 goals. Ashby Rovers played for 94 minutes before 2,100 people.",
}


@dataclass
class Product:
    name: str
    spellings: list[str]
    # By the feature's first label. None is a gap.
    values: dict[str, str | None] = field(default_factory=dict)


@dataclass
class Catalogue:
    topic: str
    products: list[Product]
    labels: dict[str, list[str]]
    pages: list[tuple[str, list[Block]]] = field(default_factory=list)


def generate(domain: str, seed: int, count: int = 8) -> Catalogue:
    spec, rng = DOMAINS[domain], random.Random(f"{domain} {seed}")
    *names, stranger, outsider = made_up_words(rng, count + 2)
    products = [_product(name, rng.choice(spec["models"])) for name in names]
    features = spec["features"]
    for feature in features:
        for product, value in zip(products, _values(feature, count, rng), strict=True):
            product.values[feature["labels"][0]] = value if rng.random() > 0.18 else None
    catalogue = Catalogue(spec["topic"], products, {f["labels"][0]: f["labels"] for f in features})
    writer = _Writer(spec, products, outsider, rng)
    compared = rng.sample(products, 3)
    shared = rng.sample(features, 2)
    for number, product in enumerate(products):
        known = [f for f in features if _value(product, f) and not (product in compared and f in shared)]
        rng.shuffle(known)
        second = known[:2] if number % 3 == 0 else []
        catalogue.pages.append(writer.page(product, product.name, known[len(second) :], number % 6))
        if second:
            catalogue.pages.append(writer.page(product, rng.choice(product.spellings), second, 0))
    catalogue.pages += [writer.table(compared, shared[:1]), writer.round_up(compared, shared[1])]
    catalogue.pages += [(title, [("paragraph", text)]) for title, text in _OFF_TOPIC.items()]
    text = f"{stranger} is {spec['stranger']}. {stranger} costs $77. It was first sold in 1988."
    catalogue.pages.append((f"{stranger} review", [("paragraph", text)]))
    advice = (
        f"Before you choose {spec['kinds'][0]}, think about what you need. Most people spend 2 weeks on it."
    )
    catalogue.pages.append((f"How to choose {spec['kinds'][0]}", [("paragraph", advice)]))
    rng.shuffle(catalogue.pages)
    return catalogue


def _product(word: str, model: str) -> Product:
    if not model:
        return Product(word, [word.upper(), word[:3] + word[3:].capitalize()])
    return Product(f"{word} {model}", [f"{word}-{model}", word + model, f"{word.upper()} {model}"])


def _values(feature, count, rng):
    if "no" in feature:
        return [rng.choice(["yes", "no"]) for _ in range(count)]
    if "values" in feature:
        pool = rng.sample(feature["values"], len(feature["values"]))
    else:
        numbers = range(feature["low"], feature["high"])
        pool = [rng.choice(feature["forms"]).format(n) for n in rng.sample(numbers, min(count, len(numbers)))]
    return [pool[i % len(pool)] for i in range(count)]


def _value(product, feature):
    return product.values[feature["labels"][0]]


def _capital(text):
    return text[0].upper() + text[1:]


class _Writer:
    def __init__(self, spec, products, outsider, rng):
        self.spec, self.products, self.outsider, self.rng = spec, products, outsider, rng

    def page(self, product, name, features, layout):
        rng = self.rng
        blocks = [("paragraph", f"{name} is {rng.choice(self.spec['kinds'])}. {rng.choice(_FILLERS)}")]
        listed = features[:-2] if layout in (1, 3) else features if layout == 5 else []
        pairs = [[rng.choice(f["labels"]), _capital(_value(product, f))] for f in listed]
        gaps = [f for f in self.spec["features"] if _value(product, f) is None]
        if pairs:
            pairs += [[f["labels"][0], rng.choice(["n/a", "Not stated"])] for f in gaps[1:2]]
            table = ("table", [["Feature", "Value"], *pairs]) if layout == 1 else ("terms", pairs)
            blocks += [("heading", "Specifications"), table]
        sentences = [
            self.sentence(f, _value(product, f), name, pronouns=True) for f in features[len(listed) :]
        ]
        sentences += [rng.choice(_GAPS).format(f["labels"][0].lower()) for f in gaps[2:3]]
        if layout == 4:
            blocks += [("heading", "Highlights"), ("list", sentences)]
        else:
            blocks += [("paragraph", " ".join(sentences[i : i + 3])) for i in range(0, len(sentences), 3)]
        # A rival's value is most tempting where the product's own is missing.
        for feature in [*gaps[:1], rng.choice(self.spec["features"])]:
            rivals = [p for p in self.products if p is not product and _value(p, feature)]
            if rivals:
                blocks.append(("paragraph", self.aside(name, rng.choice(rivals), feature)))
        return rng.choice(_TITLES).format(name), blocks

    def sentence(self, feature, value, name, *, pronouns=False):
        """With `pronouns`, the product may be "it" or go unnamed."""
        forms = feature["no"] if value == "no" else feature["says"]
        form = self.rng.choice([f for f in forms if pronouns or "{p}" in f])
        return _capital(form.format(p=self.rng.choice([name, "it"]) if pronouns else name, v=value))

    def aside(self, name, rival, feature):
        value, style = _value(rival, feature), self.rng.randrange(6)
        other = self.outsider if style == 5 else self.rng.choice([rival.name, *rival.spellings])
        said = self.sentence(feature, value, other)
        leading = [f for f in (feature["no"] if value == "no" else feature["says"]) if f.startswith("{p} ")]
        predicate = self.rng.choice(leading).format(p="", v=value).strip(" .")
        return [
            f"Unlike {other}, which {predicate}, {name} keeps things simple.",
            f"Some buyers prefer {other}. It {predicate}.",
            f"{name} competes with {other}, which {predicate}.",
            f"Its closest rival {predicate}.",
            f"{said} That is worth bearing in mind.",
            f"By comparison, {other} {predicate}.",
        ][style]

    def table(self, products, features):
        rows = [["Product", *(self.rng.choice(f["labels"]) for f in features)]]
        rows += [[p.name, *(_value(p, f) or "–" for f in features)] for p in products]
        if self.rng.random() < 0.5:
            rows = [list(column) for column in zip(*rows, strict=True)]
        lead = f"Each of these is {self.spec['kinds'][0]}."
        return " vs ".join(p.name for p in products), [("paragraph", lead), ("table", rows)]

    def round_up(self, products, feature):
        said = [self.sentence(feature, _value(p, feature), p.name) for p in products if _value(p, feature)]
        if len(said) > 1:
            rest = (
                said[1]
                if said[1].startswith(tuple(p.name for p in products))
                else said[1][0].lower() + said[1][1:]
            )
            said[:2] = [f"{said[0][:-1]}, while {rest}"]
        lead = f"Looking for {self.spec['kinds'][0]}? We tried three."
        return "Our picks this year", [("paragraph", " ".join([lead, *said]))]
