"""Everything that the map says to a model."""

from factwalk.researching.reader import Form

CONCEPTS = Form(
    "Name the main concepts of the text as an index would, the most important first, with semicolons between "
    "them: its subject, and the things, methods and technical terms that it is about. Each has one to three "
    "words, as the text writes it.",
    ("concepts",),
    (
        (
            "# Sourdough\n[1] This note shows that wild yeast slows gluten breakdown.\n[2] Thanks for reading!\n"
            "[3] Rye or wheat will do, and a heavy Dutch oven keeps the crust soft.\n[4] See the next part.",
            "Sourdough; wild yeast; gluten breakdown; Rye; wheat; Dutch oven; crust | 1",
        ),
        (
            "# memo-12 › Summary\n[1] We propose to add a Lease type to the scheduler, for fair queueing.\n"
            "# memo-12 › Drawbacks\n[2] It makes preemption harder.\n[3] Comments are welcome.",
            "Lease; scheduler; fair queueing; preemption | 1",
        ),
    ),
    single=True,
    tokens=72,
    lead="Concepts:",
)

LINK = Form(
    "Say how the text relates the two concepts, with a verb phrase of one to four words.",
    ("concept", "relation", "concept"),
    (
        (
            "# Sourdough\n[1] Gluten breakdown is slowed by wild yeast.\nConcepts: gluten breakdown; wild yeast",
            "wild yeast | slows | gluten breakdown | 1",
        ),
        ("# Sourdough\n[1] We sell rye, wheat and spelt.\nConcepts: rye; wheat", "none"),
        (
            "# memo-12\n[1] A Lease, which the scheduler hands out, ends after a second.\nConcepts: Lease; scheduler",
            "scheduler | hands out | Lease | 1",
        ),
        (
            "# Sourdough\n[1] A flatbread never needs an oven.\nConcepts: flatbread; oven",
            "flatbread | does not need | oven | 1",
        ),
    ),
    single=True,
    tokens=32,
)
