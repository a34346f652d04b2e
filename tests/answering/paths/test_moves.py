"""The graph proposes every kind of path. The model's opinion is given, so this checks only logic."""

from datetime import date

import pytest

from factwalk.addresses.graphs import open_graph
from factwalk.models.base import Choice


@pytest.mark.parametrize(
    ("question", "means", "picks", "values"),
    [
        ("Who is the spouse of Barack Obama?", ["spouse"], [], {"Michelle Obama"}),
        ("Whose place of birth is Warsaw?", ["place of birth: Warsaw"], [], {"Marie Curie"}),
        ("The place of birth of Barack Obama's mother?", ["mother", "place of birth"], [], {"Wichita"}),
        ("How many children has Michelle Obama?", ["child", "the number of"], ["COUNT"], {"2"}),
        (
            "Which mountain in Spain has the highest elevation?",
            ["Spain", "elevation", "highest", "Answer: Teide"],
            ["ORDER BY"],
            {"Teide"},
        ),
        (
            "Which has the greater length, Ebro or Seine?",
            ["Compared", "length", "highest", "Answer: Ebro"],
            ["ORDER BY"],
            {"Ebro"},
        ),
        (
            "Where were Barack Obama and Michelle Obama both educated?",
            ["Barack Obama educated", "Michelle Obama", "\nBarack"],
            [],
            {"Harvard Law School"},
        ),
        (
            "What flows through Spain but not Portugal?",
            ["through: Spain", "through: not Portugal"],
            ["NOT"],
            {"Ebro", "Guadalquivir"},
        ),
        (
            "Which mountains have an elevation above 4000?",
            ["mountain", "elevation in metres: above 4000"],
            ["above"],
            {"Aconcagua", "Mauna Kea", "Mount Kenya"},
        ),
        ("Was Warsaw the place of birth of Marie Curie?", ["birth: Warsaw", ": yes"], ["EXISTS"], {"yes"}),
        (
            "Is Poland the place of birth of Marie Curie?",
            ["birth: Poland", ": yes"],
            ["EXISTS", "transitive"],
            {"yes"},
        ),
        (
            "The mountain in Spain of the second greatest elevation?",
            ["the second highest", "Answer: Mulh"],
            ["ORDER BY"],
            {"Mulhacén"},
        ),
        ("Was Warsaw the place of death of Marie Curie?", ["death: Warsaw", ": yes"], ["EXISTS"], {"no"}),
        (
            "Is Harvard Law School located in the United States?",
            ["School (university) located in: United States", ": yes"],
            ["EXISTS", "transitive"],
            {"yes"},
        ),
        (
            "Is Marie Curie's place of birth Paris or Warsaw?",
            ["birth", "one of Paris; Warsaw"],
            [],
            {"Warsaw"},
        ),
        (
            "In what year was Marie Curie awarded the Nobel Prize in Chemistry?",
            ["Curie", "Chemistry", "Answer: 1911"],
            [],
            {"1911"},
        ),
        (
            "Who held the position President of the United States in 2012?",
            ["during 2012"],
            [],
            {"Barack Obama"},
        ),
        (
            "The date and place of birth of Barack Obama?",
            ["date of birth", "place of birth"],
            ["two"],
            {"1961-08-04", "Honolulu"},
        ),
    ],
)
def test_on_the_demo_graph(walked, opinionated, question, means, picks, values):
    answer = walked(question, opinionated(*means, picks=picks))[-1]
    assert (set(answer.values), answer.grounded) == (values, True), answer.plan
    assert answer.evidence
    assert answer.reading


@pytest.fixture
def orchard(triples):
    trees = {
        "Bramley": (9, "North Field"),
        "Cox": (4, "North Field"),
        "Gala": (4, "North Field"),
        "Fuji": (6, "Glebe"),
    }
    return triples(
        *(f"{name}|height|{height}" for name, (height, _) in trees.items()),
        *(f"{name}|grows_in|{field}" for name, (_, field) in trees.items()),
        "Bramley|pollinator|Cox",
        "Cox|pollinator|Gala",
    )


@pytest.mark.parametrize(
    ("question", "means", "picks", "values"),
    [
        ("The total height of what grows in North Field?", ["the total height"], ["SUM"], {"17"}),
        ("The average height of Cox and Fuji?", ["one of Cox; Fuji", "the average"], ["AVG"], {"5"}),
        ("What grows in North Field, of a height above 5?", ["height: above 5"], ["above"], {"Bramley"}),
        (
            "What grows in North Field to more height than Fuji?",
            ["higher than that of Fuji"],
            ["ORDER BY"],
            {"Bramley"},
        ),
        (
            "What grows in North Field to the least height?",
            ["the lowest.\nAnswer: Cox"],
            ["ORDER BY"],
            {"Cox", "Gala"},
        ),
        ("What grows in North Field or Glebe?", ["in: one of"], [], {"Bramley", "Cox", "Gala", "Fuji"}),
        ("What grows in North Field besides Cox?", ["besides Cox"], [], {"Bramley", "Gala"}),
        ("What has the same height as Cox?", ["Cox height", "Gala height"], [], {"Gala"}),
        ("What is a pollinator of Bramley, at any level?", ["pollinator", "and so on"], [], {"Cox", "Gala"}),
        ("Which that grows in North Field has no pollinator?", ["pollinator: none"], ["NOT"], {"Gala"}),
        ("Is Cox the pollinator of Bramley?", ["Bramley pollinator: Cox", ": yes"], ["EXISTS"], {"yes"}),
        ("Is Bramley the pollinator of Cox?", ["Cox pollinator: Bramley", ": yes"], ["EXISTS"], {"no"}),
        (
            "Is Bramley the pollinator of Cox?",
            ["pollinator", ": yes", "Bramley", "Cox"],
            ["EXISTS", "symmetric"],
            {"yes"},
        ),
    ],
)
def test_on_a_graph_with_no_types(walked, opinionated, orchard, question, means, picks, values):
    answer = walked(question, opinionated(*means, picks=picks), orchard)[-1]
    assert set(answer.values) == values, answer.plan


def test_a_period_is_counted_from_today(walked, opinionated, triples):
    from datetime import date

    days = {"Regatta": "2031-05-06", "Fair": "2031-05-12", "Auction": "2031-05-18", "Gala": "2031-05-19"}
    graph = triples(
        *(line for name, day in days.items() for line in (f"{name}|day|{day}", f"{name}|venue|Old Quay"))
    )
    model = opinionated("day: next week", picks=["next week"])
    answer = walked("What has Old Quay as its venue next week?", model, graph, today=date(2031, 5, 7))[-1]
    assert set(answer.values) == {"Fair", "Auction"}


def test_a_whole_day_does_not_answer_for_a_part_of_it(walked, opinionated, triples):
    from datetime import date

    days = {"Regatta": "2031-05-08", "Fair": "2031-05-12"}
    graph = triples(*(f"{name}|{fact}" for name in days for fact in (f"day|{days[name]}", "venue|Old Quay")))

    def answer(*picks):
        model = opinionated("day: tomorrow", picks=["tomorrow", *picks])
        return walked("What has Old Quay as its venue tomorrow?", model, graph, today=date(2031, 5, 7))[-1]

    assert answer().values == ["Regatta"]
    assert not answer("evening").grounded


@pytest.mark.parametrize(("reads", "values"), [("yes", ["yes"]), ("no", [])])
def test_that_there_is_a_fact_is_a_yes_only_if_the_fact_says_so(walked, opinionated, triples, reads, values):
    model = opinionated("ramp", "Answer: yes", picks=["EXISTS"])
    choose = model.choose
    model.choose = lambda prompt, options: (
        Choice(options.index(reads)) if {"no", "unknown"} <= set(options) else choose(prompt, options)
    )
    answer = walked("Has Old Quay a ramp?", model, triples("Old Quay|ramp|closed", "Old Quay|town|Holm"))[-1]
    assert [value for value in answer.values if value == "yes"] == values


def test_edges_with_descriptions_are_offered_one_by_one(walked, opinionated, tmp_path):
    edges = {
        "KETCH": "Mara sails the old ketch along the coast every summer.",
        "TOWER": "Mara repairs the lamp of the tower on the cape.",
    }
    path = tmp_path / "told.graphml"
    path.write_text(
        '<graphml><key id="d" for="edge" attr.name="description" attr.type="string"/>'
        '<graph edgedefault="undirected"><node id="MARA"/><node id="KETCH"/><node id="TOWER"/>'
        + "".join(
            f'<edge source="MARA" target="{to}"><data key="d">{text}</data></edge>'
            for to, text in edges.items()
        )
        + "</graph></graphml>"
    )
    with open_graph(path) as graph:
        assert walked("What does Mara sail?", opinionated(edges["KETCH"]), graph)[-1].values == ["KETCH"]


@pytest.fixture
def ferries(tmp_path):
    (tmp_path / "nodes.csv").write_text(
        ":ID,name,code,:LABEL\n1,Holm,HLM,port\n2,Norwick,NWK,port\n3,Skerry,SKR,port\n"
    )
    crossings = [(1, 2, 14), (2, 1, 14), (2, 3, 9), (3, 2, 9)]
    lines = "".join(f"{start},{end},crossing,{time}\n" for start, end, time in crossings)
    (tmp_path / "edges.csv").write_text(f":START_ID,:END_ID,:TYPE,dura:int\n{lines}")
    with open_graph(tmp_path) as graph:
        yield graph


def weighed_samples(walked, model, question, graph):
    samples, weigh = [], model.weigh
    model.weigh = lambda prompts, text: samples.extend(p.reply_start for p in prompts) or weigh(prompts, text)
    return walked(question, model, graph)[-1], "\n".join(samples)


def test_two_names_in_different_parts_lead_to_what_their_link_records(walked, opinionated, ferries):
    model = opinionated("HLM crossing: NWK", "dura", picks=["link"])
    answer, samples = weighed_samples(walked, model, "The duration of the crossing from HLM to NWK?", ferries)
    assert answer.values == ["14"]
    assert "one of" not in samples


def test_a_relation_that_leads_straight_back_has_no_levels(walked, opinionated, ferries):
    model = opinionated("crossing", "every further level")
    _, samples = weighed_samples(walked, model, "Where is there a crossing from Holm?", ferries)
    assert "crossing" in samples and "further level" not in samples


@pytest.fixture
def harbour(tmp_path):
    """Its nodes all have one label, and their kinds are nodes too."""
    nodes = ["ferry", "IMO", *(f"{kind} {n}" for n in range(40) for kind in ("Skua", "9014"))]
    edges = [
        edge
        for n in range(40)
        for edge in (f"Skua {n},ferry,sorted as", f"9014 {n},IMO,sorted as", f"Skua {n},9014 {n},registered")
    ]
    (tmp_path / "nodes.csv").write_text(":ID,name,:LABEL\n" + "".join(f"{n},{n},node\n" for n in nodes))
    (tmp_path / "edges.csv").write_text(":START_ID,:END_ID,:TYPE\n" + "\n".join(edges))
    with open_graph(tmp_path) as graph:
        yield graph


def test_types_that_are_stated_as_facts_count_as_types(walked, opinionated, harbour):
    model = opinionated("registered")
    answer, samples = weighed_samples(walked, model, "Which IMO has the ferry Skua 7 registered?", harbour)
    assert answer.values == ["9014 7"]
    assert "Skua 7 (ferry) registered: 9014 7 (imo)" in samples
    model = opinionated("(ferry)", "the number of", picks=["COUNT"])
    assert walked("How many ferry are there?", model, harbour)[-1].values == ["40"]


def test_a_relation_that_sorts_things_of_one_kind_gives_no_types(walked, opinionated, tmp_path):
    names = ["Sales", "Stores", *(f"Clerk {n}" for n in range(60))]
    edges = [
        f"Clerk {n},{names[n % 2]},works in\nClerk {n},Clerk {(n + 1) % 60},covers for" for n in range(60)
    ]
    (tmp_path / "nodes.csv").write_text(":ID,name,:LABEL\n" + "".join(f"{n},{n},node\n" for n in names))
    (tmp_path / "edges.csv").write_text(":START_ID,:END_ID,:TYPE\n" + "\n".join(edges))
    with open_graph(tmp_path) as graph:
        model = opinionated("Clerk 7 covers for", "works in")
        assert walked("Whom Clerk 7 covers for works in what?", model, graph)[-1].values == ["Sales"]


def test_the_model_is_shown_the_relations_beyond_the_first_step(walked, opinionated, triples):
    model, graph = (
        opinionated("keeper", "born in"),
        triples("Vault|keeper|Ines Roth", "Ines Roth|born in|Ulm"),
    )
    walked("Where was the keeper of Vault born?", model, graph)
    assert any(prompt.user.startswith("Fields: keeper, born in\n") for prompt in model.prompts)


def test_a_weekday_is_no_unknown_name_and_means_the_date_that_all_have(walked, opinionated, triples):
    days = {"Regatta": "2025-07-06", "Concert": "2025-07-05", "Fair": "2025-07-04"}
    facts = [line for name, day in days.items() for line in (f"{name}|place|Quay", f"{name}|day|{day}")]
    graph, model = triples(*facts, "Fair|packed up|2025-07-06"), opinionated(": Sunday", picks=["Sunday"])
    answer = walked("What has the place Quay on Sunday?", model, graph, today=date(2025, 7, 4))[-1]
    assert (answer.values, answer.grounded) == (["Regatta"], True)


def test_a_word_may_imply_a_value_that_narrows_the_answer(walked, opinionated, triples):
    class Reader(opinionated):
        def choose(self, prompt, options):
            refuses = "unknown" in options and "sex: male." in prompt.user
            return Choice(options.index("unknown")) if refuses else super().choose(prompt, options)

    graph = triples("Westfield|horse|Comet", "Westfield|horse|Blaze", "Comet|sex|mare", "Blaze|sex|male")
    says, question = {"database fields": "horse, sex, mare"}, "Which horse of Westfield could foal?"
    assert walked(question, Reader("horse", says=says), graph)[-1].values == ["Comet"]
    # This one takes any member as an answer.
    assert len(walked(question, opinionated("horse", says=says), graph)[-1].values) == 2


def test_a_type_that_is_called_like_the_relation_does_not_narrow_it(walked, opinionated, tmp_path):
    (tmp_path / "nodes.csv").write_text(":ID,name,:LABEL\n1,Emma,book\n2,Harbor,publisher\n3,Alder,firm\n")
    (tmp_path / "edges.csv").write_text(":START_ID,:END_ID,:TYPE\n1,2,publisher\n1,3,publisher\n")
    with open_graph(tmp_path) as graph:
        _, samples = weighed_samples(walked, opinionated("publisher"), "The publisher of Emma?", graph)
    assert "Emma (book) publisher:" in samples and "publisher: Harbor (publisher)" not in samples


def test_a_ranking_in_which_very_many_tie_is_not_offered(walked, opinionated, triples):
    facts = [line for n in range(40) for line in (f"Westfield|horse|Pony {n}", f"Pony {n}|tag|Label {n}")]
    model = opinionated("horse", "fewest", picks=["ORDER BY"])
    _, samples = weighed_samples(
        walked, model, "Which horse of Westfield has the fewest tag?", triples(*facts)
    )
    assert "horse" in samples and "the fewest" not in samples
