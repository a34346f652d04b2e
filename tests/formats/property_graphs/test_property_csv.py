import pytest

NODES = "~id,~label,name:String,age:Int,tags:String[]\n1,person;author,Ada,36,maths;a\\;b\n2,city,London,,\n"
EDGES = "~id,~from,~to,~label,since:Int,note\n9,1,2,lives in,1815,by birth\n"


def test_gremlin(files):
    assert files.types(NODES) == {"1": ("person", "author"), "2": ("city",)}
    assert files.facts(EDGES, NODES) == [
        ("1", "name", ("Ada", "text")),
        ("1", "age", ("36", "number")),
        ("1", "tags", ("maths", "text")),
        ("1", "tags", ("a;b", "text")),
        ("2", "name", ("London", "text")),
        ("1", "lives in", "2", ("note", "by birth", "text"), ("since", "1815", "number")),
    ]


@pytest.mark.parametrize("delimiter", ",;|\t")
def test_neo4j_admin_with_id_spaces(files, delimiter):
    sources = [
        "personId:ID(Person),:LABEL,dc:type,secret:IGNORE\n1,Person,human,x\n",
        "title, :id(Film)\nUp,1\n",
        ":START_ID(Person),role,:END_ID(Film),:TYPE\n1,Carl,1,ACTED_IN\n",
    ]
    sources = [source.replace(",", delimiter) for source in sources]
    assert files.facts(*sources) == [
        ("1", "personId", ("1", "text")),
        ("1", "dc:type", ("human", "text")),
        ("1", "title", ("Up", "text")),
        ("1", "ACTED_IN", "1", ("role", "Carl", "text")),
    ]
    person, _, _, film, _, edge = files.records(*sources)
    assert (edge.subject, edge.object) == (person.ref, film.ref)
    assert person.ref != film.ref


def test_a_nodes_identity_depends_on_its_own_file_alone(files):
    alone = files.records(NODES)[0].ref
    assert alone.local
    assert files.records("~id\n77\n", NODES, EDGES)[-1].subject == alone


def test_edges_join_the_nodes_of_their_own_folder(files):
    paths = [
        files.write(NODES, "a/nodes.csv"),
        files.write("~id\n1\n2\n", "b/nodes.csv"),
        files.write(EDGES, "a/edges.csv"),
        files.write(EDGES, "b/edges.csv"),
    ]
    *_, from_a, from_b = files.records(*paths)
    assert from_a.subject == files.records(paths[0])[0].ref
    assert from_b.subject == files.records(paths[1])[0].ref != from_a.subject


@pytest.mark.parametrize(
    ("sources", "message"),
    [
        ([EDGES], "Pass the node file and the edge file together"),
        ([NODES, "~id\n1\n", EDGES], "line 2: the id '1' is declared in"),
        ([NODES, ":START_ID(Film),:END_ID(Film)\n1,2\n"], "no node file declares the id space 'Film'"),
        ([NODES, "~from,~label\n1,x\n"], "line 1: the header has 0 ~to or :END_ID columns"),
        ([NODES, "~from,~to\n1,\n"], "line 2: ~to is empty"),
        ([":ID,name\n1,a\n1,b\n"], "line 3: the id '1' is used twice"),
        (["~id,,name\n1,x,a\n"], "line 2: column 2 has a value but no name"),
        ([NODES + "3,ci"], "line 4: the row has 2 of 5 cells"),
    ],
)
def test_refusals(files, sources, message):
    assert message in files.refusal(*sources)


@pytest.mark.parametrize(
    "content",
    [
        'id:ID{label:Film},title,tags:string[],:LABEL\n1,"Up, ""now""",a;b,Hit;New\n',
        "id:ID;title;tags:string[];:LABEL\n1;'Up, \"now\"';'a|b';Film|Hit|New\n2;'a;b';;\n",
        'id:ID,title,tags:string[],:LABEL\n1,"Up, \\"now\\"",a;b,Film;Hit;New\n',
        'id:ID\ttitle\ttags:string[]\t:LABEL\n1\tUp, "now"\ta,b\tFilm,Hit,New\n',
    ],
)
def test_other_delimiters_and_quotes(files, content):
    assert files.types(content)["1"] == ("Film", "Hit", "New")
    assert [fact[2][0] for fact in files.facts(content)[:4]] == ["1", 'Up, "now"', "a", "b"]


def test_a_title_in_single_quotes_keeps_them(files):
    assert files.values("title", ":ID,title\n1,'Heroes'\n2,Low\n")[0] == ("'Heroes'", "text")


def test_a_rule_gives_the_mark_between_items(files):
    files.give("films=arrays:/")
    assert files.values("n", *files.tables(films=":ID,n:int[]\n1,4/5\n")) == [
        ("4", "number"),
        ("5", "number"),
    ]


def test_an_id_of_several_columns(files):
    nodes, edges = "a:ID,b:ID\nx,1\nx,2\n", ":START_ID,:START_ID,:END_ID,:END_ID\nx,1,x,2\n"
    assert files.edges(nodes, edges) == [("x 1", "related to", "x 2")]


def test_headers_in_files_of_their_own(files):
    files.tables(films_header=":ID,title,year:int\n", films_part1="1,Up,2009\n", films_part2="2,Cars,2006\n")
    files.tables(roles_header=":START_ID,:END_ID,:TYPE", roles="1,2,FOLLOWS\n")
    assert files.values("title", files.folder) == [("Up", "text"), ("Cars", "text")]
    assert files.edges(files.folder) == [("1", "FOLLOWS", "2")]
    assert files.facts(":ID,name\n", "7,Ada\n") == [("7", "name", ("Ada", "text"))]
