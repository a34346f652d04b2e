"""`sql`: the model writes a query from the schema, with one repair after an error. Nothing is bound."""

from collections.abc import Iterator
from dataclasses import replace

from factwalk.answering.query.outline import table_text
from factwalk.answering.query.prompts import ENDS, query_in
from factwalk.answering.query.shortlist import shortlist
from factwalk.answering.question import Question
from factwalk.answering.reference import prompts
from factwalk.answering.tables import table_answer
from factwalk.events import Answer, Chosen, Event, Option, Remark
from factwalk.graphs.base import Graph
from factwalk.graphs.view import QueryError, TableView
from factwalk.metering import current_meter
from factwalk.models.base import Model, Prompt
from factwalk.text.tokens import tokenize

_MOST_TOKENS = 256


def sql(question: Question, graph: Graph, model: Model) -> Iterator[Event]:
    view = TableView(graph)
    tables = [
        table_text(table, columns, {column: view.samples(column, 2) for column in columns})
        for table, columns in shortlist(view.schema, question.text, (), model).items()
    ]
    asked = Prompt("", "\n".join([*tables, "", prompts.SQL]), reply_start="```sql\n", stop=ENDS)
    prompt = prompts.posed(asked, question)
    for attempt in (1, 2):
        query = query_in(model.write(prompt, _MOST_TOKENS).text, "")
        yield Chosen(attempt, (Option(query),))
        try:
            yield table_answer(view, view.run(query), question.text)
            return
        except QueryError as error:
            problem = str(error)
        yield Remark(problem)
        prompt = replace(
            prompt, user=prompts.SQL_REPAIR.format(request=prompt.user, query=query, error=problem)
        )
    current_meter().usage.instruction_errors += 1
    yield Answer(question.text, tokenize(question.text).language.phrases["declined"], notes=[problem])
