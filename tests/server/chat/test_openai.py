"""With OpenAI's own client."""

import json

import openai
import pytest

from factwalk.graphs.memory import MemoryGraph
from factwalk.graphs.terms import Fact, Node, Relation
from factwalk.settings import load_settings

SPOUSE = {"role": "user", "content": "Who is Ada Lindqvist's spouse?"}
FOLLOW_UP = {"role": "user", "content": "What is his place of birth?"}


def connect(client, key="unused"):
    return openai.OpenAI(base_url=f"{client.base_url}/v1", api_key=key, max_retries=0, http_client=client)


def say(api, *messages, model="factwalk"):
    said = [{"role": "user", "content": m} if isinstance(m, str) else m for m in messages]
    return api.chat.completions.create(model=model, messages=said).choices[0].message.content


def test_a_reply_holds_its_evidence_whether_or_not_it_is_streamed(client):
    api = connect(client)
    messages = [{"role": "system", "content": "Be brief."}, SPOUSE]
    whole = api.chat.completions.create(model="any-name", messages=messages, temperature=0.7)
    text = whole.choices[0].message.content
    assert "Evidence:\n- Ada Lindqvist → spouse → Bruno Keller" in text
    assert "NOT GROUNDED" not in text
    assert whole.factwalk["values"] == ["Bruno Keller"]

    usage = {"include_usage": True}
    with api.chat.completions.stream(model="factwalk", messages=messages, stream_options=usage) as stream:
        streamed = stream.get_final_completion()
    assert (streamed.choices[0].message.content, streamed.choices[0].finish_reason) == (text, "stop")
    assert streamed.usage == whole.usage
    assert client.json("/api/conversations") == []


def test_an_answer_from_memory_says_so(client):
    api = connect(client)
    text = say(api, "Where is Mordor?")
    assert "Atlantis" in text
    assert "NOT GROUNDED" in text
    assert "Evidence" not in text


def test_earlier_messages_are_the_conversation(start):
    api = connect(start())
    reply = {"role": "assistant", "content": say(api, SPOUSE)}
    assert "Bruno Keller → place of birth → Zürich" in say(api, SPOUSE, reply, FOLLOW_UP)
    assert "NOT GROUNDED" in say(api, FOLLOW_UP)

    # Neither a restart nor a reply that the client wrote loses the thread.
    api = connect(start())
    written = {"role": "assistant", "content": [{"type": "text", "text": "That is Bruno Keller."}]}
    for earlier in (reply, written):
        assert "Bruno Keller → place of birth → Zürich" in say(api, SPOUSE, earlier, FOLLOW_UP)


def test_each_graph_is_a_model_and_its_text_stays_text(start, people):
    odd = MemoryGraph(
        [Fact(Node("a", "Ada Lindqvist"), Relation("spouse"), Node("b", "<img src=x>\n![](y)"))]
    )
    odd.name = "odd"
    api = connect(start(graphs=[people, odd]))
    assert [model.id for model in api.models.list()] == ["factwalk", "factwalk/odd"]
    assert api.models.retrieve("factwalk/odd").id == "factwalk/odd"
    assert r"- Ada Lindqvist → spouse → \<img src=x> ![\](y)" in say(api, SPOUSE, model="factwalk/odd")
    with pytest.raises(openai.NotFoundError):
        say(api, SPOUSE, model="factwalk/od")


def test_failures_are_the_clients_own_errors(start, puppet):
    client = start(settings=load_settings(method="echo"), token="key", queue=0)
    with pytest.raises(openai.AuthenticationError):
        say(connect(client), "hi")
    api = connect(client, "key")
    with pytest.raises(openai.BadRequestError, match="last message"):
        say(api, SPOUSE, {"role": "assistant", "content": "Well"})
    with pytest.raises(openai.InternalServerError, match="The model is down"):
        say(api, "fail")

    def stream(text):
        return api.chat.completions.create(
            model="m", messages=[{"role": "user", "content": text}], stream=True
        )

    with pytest.raises(openai.APIError, match="The model is down"):
        list(stream("fail"))
    with stream("wait"), pytest.raises(openai.RateLimitError):
        say(api, "hi")
    client.headers["Authorization"] = "Bearer key"
    client.until_queue(0, 0)


def test_a_clients_housekeeping_starts_no_walk(start, puppet):
    api = connect(start(settings=load_settings(method="echo")))
    history = '<chat_history>\nUSER: Who is {"x": "y"}?\nASSISTANT: Nobody.\n</chat_history>'
    title = f'### Task:\nName the chat.\nJSON format: {{ "title": "here" }}\n{history}'
    assert json.loads(say(api, title)) == {"title": 'Who is {"x": "y"}?'}
    tags = [{"role": "user", "content": f'### Task:\nJSON format: {{ "tags": ["a"] }}\n{history}'}]
    with api.chat.completions.stream(model="factwalk", messages=tags) as stream:
        assert stream.get_final_completion().choices[0].message.content == '{"tags": []}'
    with pytest.raises(openai.InternalServerError, match="The model is down"):
        say(api, "### Task:\nUse the passages.\n<context>None.</context>\n<user_query>fail</user_query>")
