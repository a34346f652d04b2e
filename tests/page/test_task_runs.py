from playwright.sync_api import expect

from factwalk.tasks import Agent, Orchestrator, ask_person, step
from factwalk.testing import ScriptedModel, ToolUse

from .scripts import MARKUP


def depth(lake: str) -> int:
    return 251


@step
def sounding() -> str:
    return Agent([depth])("How deep is the lake?")


@step
def dive(sounding: str) -> bool:
    return ask_person(f"Dive? {sounding}", bool)


def test_a_run_is_drawn_as_it_grows_with_its_trace_and_takes_a_reply(visit):
    run = Orchestrator(
        [sounding, dive], model=ScriptedModel(ToolUse("depth", lake="Constance"), f"Deep. {MARKUP}")
    )
    run.run()
    page = visit(runs=[run.path]).page
    page.get_by_role("link", name="sounding, dive").click()
    expect(page.get_by_role("heading", name="Graph: 1 node")).to_be_visible()

    page.get_by_role("button", name="sounding", exact=True).click()
    page.get_by_label("Details").get_by_role("button", name="sounding").click()
    calls = page.get_by_role("list", name="Calls")
    expect(calls).to_contain_text(f"Deep. {MARKUP}")
    calls.locator("summary", has_text="depth").click()
    expect(calls.get_by_text("Constance", exact=True)).to_be_visible()
    page.get_by_role("button", name="Close the details").click()

    page.get_by_role("form", name="Question from dive").get_by_role("button", name="Yes").click()
    expect(page.get_by_role("main")).to_contain_text("It has its replies")
    assert run.run().output(dive) is True
    expect(page.get_by_role("heading", name="Graph: 2 nodes")).to_be_visible()
    expect(page.get_by_role("main").get_by_role("status")).to_have_text("complete")
