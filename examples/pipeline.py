"""Two tasks: one splits sentences into words, and the other counts the sentences that each word is in."""

import sys

from factwalk.tasks import Changes, Item, Nodes, Orchestrator, Task, Unit, for_each, open_run


@for_each(Nodes("Sentence"))
def split(sentence: Item) -> Changes:
    changes = Changes()
    for word in sentence.name.lower().rstrip(".").split():
        changes.edge(sentence, "contains", changes.node("Word", word))
    return changes


class Count(Task):
    after = ("split",)

    def due(self, graph):
        for word in graph.find(Nodes("Word").lacking("sentences")):
            yield Unit(word.id, graph.count(Nodes().linked_to(word, "contains")))

    def work(self, unit):
        return Changes().set(unit.key, "sentences", unit.input)


start = Changes()
for text in ("The river bends.", "The road follows the river.", "The road ends."):
    start.node("Sentence", text)
status = Orchestrator([split, Count()], sys.argv[1] if sys.argv[1:] else None, start=start).run()
print(status)
with open_run(status.path) as graph:
    for word in graph.find(Nodes("Word").order_by("sentences", descending=True), limit=3):
        print(word.name, word["sentences"])
