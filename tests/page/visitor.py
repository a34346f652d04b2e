"""A person at the page."""

import base64

from playwright.sync_api import expect

PATIENCE_SECONDS = 90

_COUNT_PIXELS = """async ([picture, role]) => {
    const bytes = Uint8Array.from(atob(picture), (character) => character.charCodeAt(0));
    const image = await createImageBitmap(new Blob([bytes]));
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context.drawImage(image, 0, 0);
    const { data } = context.getImageData(0, 0, image.width, image.height);
    const hex = getComputedStyle(document.documentElement).getPropertyValue(`--${role}`).trim();
    const colour = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
    let count = 0;
    for (let at = 0; at < data.length; at += 4) {
        count += colour.every((channel, index) => Math.abs(data[at + index] - channel) < 3);
    }
    return count;
}"""


class Visitor:
    """Keeps in `problems` each console error, uncaught exception, dialog and request to another host."""

    def __init__(self, page, url, at=None):
        self.page, self.url, self.problems = page, url, []
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        page.on("console", lambda message: message.type == "error" and self.problems.append(message.text))
        page.on("pageerror", lambda error: self.problems.append(str(error)))
        page.on("dialog", self._dismiss)
        page.route(lambda address: not address.startswith((f"{url}/", at or f"{url}/")), self._refuse)
        self.look_at(page)
        page.goto(at or url)

    def look_at(self, view):
        """`view` is the page, or a frame in it."""
        self.view = view
        self.turns = view.get_by_role("article")
        self.asked = self.turns.get_by_role("heading", level=2)
        self.answer = self.turns.last.get_by_role("region", name="Answer", exact=True)
        self.graph = view.get_by_role("region", name="Graph", exact=True)
        self.details = view.get_by_role("region", name="Details")
        self.question = view.get_by_role("textbox", name="Question")

    def excuse_failed_requests(self):
        """Chromium itself logs each one."""
        self.problems[:] = [text for text in self.problems if "Failed to load resource" not in text]

    def _dismiss(self, dialog):
        self.problems.append(f"dialog: {dialog.message}")
        dialog.dismiss()

    def _refuse(self, route):
        self.problems.append(f"outside request: {route.request.url}")
        route.abort()

    def button(self, name):
        return self.view.get_by_role("button", name=name, exact=True).last

    def send(self, question):
        self.question.fill(question)
        self.question.press("Enter")
        expect(self.turns.last.get_by_role("heading", level=2)).to_have_text(question)

    def ask(self, question):
        self.send(question)
        expect(self.turns.last).to_have_attribute("aria-busy", "false")

    def node(self, name):
        """A node's label. It is placed only once the canvas has drawn the node."""
        return self.page.locator(".node-label[data-placed]").filter(has_text=name)

    def pixels(self, role):
        """How many pixels of the canvas itself, without the text over it, have the colour of a role."""
        expect(self.page.locator(".labels[data-resting]")).to_be_attached()
        picture = self.page.locator("canvas").screenshot(style=".labels, .legend { visibility: hidden }")
        return self.page.evaluate(_COUNT_PIXELS, [base64.b64encode(picture).decode(), role])

    def download(self, link):
        with self.page.expect_download() as pending:
            link.click()
        return pending.value.path().read_text("utf-8-sig")
