"""A small sailing club as tables, and a model that writes the queries that it is given."""

import pytest

import factwalk
from factwalk.models.base import Choice, Model, Reply
from factwalk.models.profile import Profile

TABLES = {
    "members": """member id,name,town,joined,dues
1,Ines Évrard,Brest,2019-04-02,120
2,Omar Haddad,Vannes,2021-06-15,80
3,Pia Lund,Brest,2022-01-20,80
4,Pia Lund,Lorient,2023-03-09,40
5,Ravi Nair,Vannes,2024-08-01,
6,Sol Ferrer,Quimper,2024-09-12,60
""",
    "boats": """boat id,boat name,class,length,fee
1,Sea Swallow,dinghy,4,10
2,Grey Heron,keelboat,7,30
3,Little Tern,dinghy,3,10
4,North Wind,keelboat,9,45
""",
    "outings": """outing id,member id,boat id,day,hours,status
1,1,2,2025-05-03,4,done
2,1,2,2025-05-10,3,done
3,2,1,2025-05-10,2,done
4,3,2,2025-06-01,5,cancelled
5,4,3,2025-06-07,5,done
6,,1,2025-06-08,1,done
7,1,1,2025-06-09,2,done
""",
}


class Writer(Model):
    """Gives its queries in turn, and then the last again. It picks the option `picks`, or else the first."""

    wants_embedder = False

    def __init__(self, *queries, picks=None, restates=""):
        self.queries, self.picks, self.prompts, self.restates = list(queries), picks, [], restates
        self.profile = Profile(steers=False, samples=len(queries) > 1)

    def generate(self, prompt, max_tokens, schema):
        if not prompt.system.count("SQLite"):
            yield self.restates if "Rewrite" in prompt.system else ""
            return
        self.prompts.append(prompt)
        yield self.queries.pop(0) if len(self.queries) > 1 else self.queries[0]

    def sample(self, prompt, temperatures, max_tokens=256):
        return [Reply("".join(self.generate(prompt, max_tokens, None))) for _ in temperatures]

    def choose(self, prompt, options):
        return Choice(options.index(self.picks) if self.picks in options else 0)


@pytest.fixture(scope="session")
def club_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("club")
    for name, text in TABLES.items():
        (folder / f"{name}.csv").write_text(text, "utf-8")
    return folder


@pytest.fixture(scope="module")
def club(club_folder):
    with factwalk.open_graph(club_folder) as graph:
        yield graph


@pytest.fixture
def writer():
    return Writer


@pytest.fixture
def ask(club):
    def asking(question, *queries, graph=club, picks=None, **options):
        return factwalk.ask(
            question, graph=graph, model=Writer(*queries, picks=picks), strict=True, **options
        )

    return asking
