"""Family ties, which texts state from either side and in many words."""

from collections.abc import Iterator

CHILD, PARENT, SPOUSE, SIBLING = "child", "parent", "spouse", "sibling"

# Each role's tie, and the gender of whoever holds it.
KIN = {
    "son": (CHILD, "male"),
    "daughter": (CHILD, "female"),
    "child": (CHILD, ""),
    "father": (PARENT, "male"),
    "mother": (PARENT, "female"),
    "parent": (PARENT, ""),
    "husband": (SPOUSE, "male"),
    "wife": (SPOUSE, "female"),
    "widow": (SPOUSE, "female"),
    "spouse": (SPOUSE, ""),
    "brother": (SIBLING, "male"),
    "sister": (SIBLING, "female"),
    "sibling": (SIBLING, ""),
}
# Nouns that name a tie between two people or bodies.
ROLES = (
    *KIN,
    *(
        "uncle",
        "aunt",
        "nephew",
        "niece",
        "cousin",
        "grandson",
        "granddaughter",
        "grandfather",
        "grandmother",
    ),
    *("teacher", "pupil", "student", "heir", "successor", "friend", "partner", "employer", "manager"),
    *("founder", "owner", "director", "president", "subsidiary", "capital"),
)


def ties(role: str, owner_gender: str, holder_gender: str) -> Iterator[tuple[str, bool]]:
    """What "the `role` of A is B" amounts to: each relation, and whether it leads from B to A."""
    tie = KIN[role][0]
    if tie in (SPOUSE, SIBLING):
        yield from ((tie, False), (tie, True))
        return
    upward = tie == CHILD
    yield from ((CHILD, not upward), (PARENT, upward))
    if gender := owner_gender if upward else holder_gender:
        yield "father" if gender == "male" else "mother", upward
