"""Everything that the map says to a model."""

from factwalk.researching.reader import Form

CONCEPTS = Form(
    "List the main concepts of the text, the most important first: the things, methods and technical terms "
    "that an index would name. Each is a noun phrase of one to three words, as the text writes it.",
    ("concept",),
    (
        (
            "# Sourdough\n[1] This note shows that wild yeast slows gluten breakdown.\n"
            "[2] Rye ferments faster than wheat, and a Dutch oven keeps the crust soft.\n[3] See the next part.",
            "Sourdough | 1\nwild yeast | 1\ngluten breakdown | 1\nRye | 2\nwheat | 2\nDutch oven | 2\ncrust | 2",
        ),
        (
            "# memo-12 › Summary\n[1] We propose to add a Lease type to the scheduler, for fair queueing.\n"
            "# memo-12 › Drawbacks\n[2] It makes preemption harder.",
            "Lease type | 1\nscheduler | 1\nfair queueing | 1\npreemption | 2",
        ),
    ),
    tokens=9,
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
