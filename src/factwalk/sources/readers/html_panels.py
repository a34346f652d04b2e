"""Folded panels and tabs. They are hidden only until a click, so their text belongs to the page."""

import re
from collections import defaultdict
from collections.abc import Collection

from lxml.html import HtmlElement

_TARGETS = ("aria-controls", "data-target", "data-bs-target", "data-tab", "data-tab-target")
_OPENERS = "//*[@aria-expanded or @role='tab' or @data-toggle or @data-bs-toggle or {}]".format(
    " or ".join(f"@{name}" for name in _TARGETS)
)
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_PANEL = re.compile(r"accordion|collaps|\btab|panel|answer|faq|toggle", re.IGNORECASE)
_POP_UP = re.compile(r"menu|modal|dialog|dropdown|popup|tooltip|search|cookie|\bnav", re.IGNORECASE)
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)


def unfold(root: HtmlElement) -> list[HtmlElement]:
    """Turns what opens a panel into its label, and gives the hidden elements that are no panels."""
    by_id = {element.get("id"): element for element in root.xpath("//*[@id]")}
    panels = set(root.xpath("//*[@role='tabpanel']"))
    tabs = defaultdict[HtmlElement, list[HtmlElement]](list)
    for opener in root.xpath(_OPENERS):
        ids = " ".join(opener.get(name, "") for name in (*_TARGETS, "href")).replace("#", " ").split()
        opened = [by_id[id] for id in ids if id in by_id and not _is_pop_up(by_id[id])]
        if _is_pop_up(opener) and not _is_tab(opener):
            continue
        panels.update(opened)
        if opened and _is_tab(opener):
            tabs[opened[0]].append(opener)
        elif opener.tag == "button" and (opened or not ids):
            opener.tag = "div"
    for panel in panels - tabs.keys():
        if (label := by_id.get(panel.get("aria-labelledby"))) is not None and _is_tab(label):
            tabs[panel].append(label)
    # A heading would also stand over any text after the tabs.
    tag = "h6" if all(_ends_a_section(panel, tabs) for panel in tabs) else "p"
    for panel, openers in tabs.items():
        _label(panel, openers, tag)
    for button in root.xpath(
        "//button[parent::dt or parent::summary or parent::h2 or parent::h3 or parent::h4]"
    ):
        if button.text_content().strip() == button.getparent().text_content().strip():
            button.tag = "span"
    hidden = root.xpath("//*[@hidden and @hidden!='until-found']")
    hidden += [element for element in root.xpath("//*[@style]") if _HIDDEN_STYLE.search(element.get("style"))]
    return [element for element in hidden if element not in panels and not _unfolds(element)]


def _is_tab(opener: HtmlElement) -> bool:
    said = {opener.get(name) for name in ("role", "data-toggle", "data-bs-toggle")}
    return not said.isdisjoint(("tab", "pill")) or any(name.startswith("data-tab") for name in opener.attrib)


def _is_pop_up(element: HtmlElement) -> bool:
    said = " ".join(
        element.get(name, "") for name in ("class", "id", "role", "data-toggle", "data-bs-toggle")
    )
    return element.tag in ("nav", "dialog") or "aria-haspopup" in element.attrib or bool(_POP_UP.search(said))


def _unfolds(element: HtmlElement) -> bool:
    """A script that no attribute tells of may open it. Its name or the label before it shows that."""
    if _is_pop_up(element):
        return False
    before = element.getprevious()
    opens = before is not None and (
        before.tag in ("button", "dt") or "aria-expanded" in before.attrib or "onclick" in before.attrib
    )
    if opens and before.tag == "button":
        before.tag = "div"
    return opens or bool(_PANEL.search(f"{element.get('class', '')} {element.get('id', '')}"))


def _ends_a_section(panel: HtmlElement, tabs: Collection[HtmlElement]) -> bool:
    """Whether only another tab or a heading follows it."""
    following = panel.xpath("following::*[normalize-space(text())][not(self::script)][1]")
    owners = [*following, *following[0].iterancestors()] if following else []
    return not owners or any(owner in tabs or owner.tag in (*_HEADINGS, "footer") for owner in owners)


def _label(panel: HtmlElement, openers: list[HtmlElement], tag: str) -> None:
    """A tab's name moves into its panel."""
    label = panel.makeelement(tag)
    label.text, label.tail, panel.text = openers[0].text_content(), panel.text, None
    for opener in openers:
        if opener.getparent() is not None and opener is not panel:
            opener.drop_tree()
    panel.insert(0, label)
