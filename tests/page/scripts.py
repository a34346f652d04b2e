"""The graph and the model behind the page's tests."""

import threading

from factwalk import Model, ServiceError
from factwalk.metering import current_meter
from factwalk.models.base import Choice
from factwalk.testing import ScriptedMethod

MARKUP = "<img src=x onerror=alert(1)>"
MEMBERS = [f"Member {number:02}" for number in range(30)]

NODES = f"""\
~id,~label,name,born:int
ada,person,Ada Lindqvist,1815
bruno,person,Bruno Keller,1901
paris-fr,city,Paris,
paris-tx,city,Paris,
zurich,city,Zürich,
france,country,France,
usa,country,United States,
swiss,country,Switzerland,
chess,club,Chess Club,
mallory,person,Mallory Stone,
markup,cat,{MARKUP},
tokyo,cat,東京 القاهرة 🐈,
""" + "".join(f"m{index},person,{name},\n" for index, name in enumerate(MEMBERS))

EDGES = """\
~from,~to,~label
ada,bruno,spouse
ada,paris-fr,place of birth
bruno,zurich,place of birth
paris-fr,france,country
paris-tx,usa,country
zurich,swiss,country
mallory,markup,pet
mallory,tokyo,pet
""" + "".join(f"chess,m{index},member\n" for index in range(len(MEMBERS)))

# It stands in for the default method, so that no test here rests on how that understands a question.
walk = ScriptedMethod(
    {
        "Who is Ada Lindqvist's spouse?": ["Ada Lindqvist", "spouse"],
        "Who is the spouse of Bruno Keller?": ["Bruno Keller", "spouse"],
        "What is the place of birth of Ada Lindqvist's spouse?": [
            "Ada Lindqvist",
            "spouse",
            "place of birth",
        ],
        "And what is his place of birth?": ["", "place of birth"],
        "Which country is Paris in?": ["Paris", "country"],
        "Who are the members of the Chess Club?": ["Chess Club", "member"],
        "Who are the pets of Mallory Stone?": ["Mallory Stone", "pet"],
    }
)


class ScriptedModel(Model):
    """Takes the first option, and says the first of `knows` that its prompt holds, or else "Atlantis"."""

    name = "scripted"
    wants_embedder = False
    reading_budget = 350

    def __init__(self):
        self.knows = []
        self.down = False
        # While this is clear, every call waits.
        self.free = threading.Event()
        self.free.set()
        self.waiting = threading.Event()
        self.interrupted = threading.Event()

    def generate(self, prompt, max_tokens, schema):
        self.hesitate()
        yield next((text for text in self.knows if text in prompt.user), "Atlantis")

    def choose(self, prompt, options):
        self.hesitate()
        return Choice(0)

    def hesitate(self):
        if self.down:
            raise ServiceError("The model is down.")
        while not self.free.wait(0.02):
            self.waiting.set()
            try:
                current_meter().check()
            except BaseException:
                self.interrupted.set()
                raise
