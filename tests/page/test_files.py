from playwright.sync_api import expect

from factwalk.testing import ScriptedMethod

from .scripts import MARKUP

DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""
TOOLS = f"name,deposit,{MARKUP}\nLadder,20,a\nDrill,35,b\nSaw,15,c\n"


def test_a_dropped_file_is_read_asked_corrected_and_deleted(visit):
    visitor = visit(methods={"walk": ScriptedMethod({"Deposit?": ["Drill", "deposit"]})})
    page = visitor.page
    visitor.button("Add files").click()
    broken = {"name": "shed.xlsx", "mimeType": "application/zip", "buffer": b"PK\3\4 cut off"}
    page.get_by_label("choose them").set_input_files(broken)
    expect(page.get_by_role("alert")).to_contain_text("shed.xlsx: the workbook is damaged")

    visitor.button("New conversation").click()
    page.evaluate(DROP, ["tools.csv", TOOLS])
    report = page.get_by_role("region", name="How it was read")
    expect(report).to_contain_text('read as the table "tools" of 3 rows')
    expect(report).to_contain_text(MARKUP)
    visitor.button("Ask about it").click()
    visitor.ask("Deposit?")
    expect(visitor.answer).to_contain_text("35")

    visitor.graph.get_by_role("button", name="Drill").first.click()
    visitor.button("Correct deposit").click()
    page.get_by_role("textbox", name="Values").fill("40")
    visitor.button("Save").click()
    expect(visitor.details).to_contain_text("Correction 1")
    visitor.button("Retry").click()
    expect(visitor.answer).to_contain_text("40")

    for name in ("Delete the files", "Delete", "Delete for good"):
        visitor.button(name).click()
    expect(page.get_by_role("region", name="Files")).to_have_count(0)
    expect(visitor.turns).to_have_count(0)
    visitor.excuse_failed_requests()
