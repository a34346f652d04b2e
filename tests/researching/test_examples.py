"""The examples of the research commands' docs run as they are written."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from factwalk.cli import main
from scripted_reader import ScriptedReader

ROOT = Path(__file__).parents[2]
BORN = "Where was the designer of the Gull Point lighthouse born?"
DESIGNER = "Who is the designer of the Gull Point lighthouse?"
WHY = "Why did Saltmere abandon its lighthouse?"
FILES = {
    "handbook/lyon.md": "# Lyon office\n\n- Leader: Zoë Marchand\n- Desks: 12\n",
    "papers/tides.md": "# Tides Under Ice\n\nTides lift glaciers, and so the glaciers move faster.\n",
    "papers/sliding.md": "# Sliding\n\nGlaciers move by sliding. See [the tides](tides.md).\n",
} | {
    f"pages/{name}.md": f"# {name}\n\n{name} is a camping stove.\n\n- Weight: {grams} g\n- Fuel: gas\n"
    for name, grams in (("Ember One", 410), ("Flint Duo", 520))
}


@pytest.fixture(autouse=True)
def _files(plugin, use_model, path_picker):
    reader = ScriptedReader(
        products=["Ember One", "Flint Duo"],
        spots=["Josiah Crane"],
        steps={BORN: [DESIGNER, "Where was #1 born?"]},
        answers={DESIGNER: "Edda Marlin", "Where was Edda Marlin born?": "Oxbury"},
        accounts={WHY: "Agnes Holt said that the cracked tower could not be saved."},
    )
    use_model(path_picker(other=reader))
    shutil.copytree(ROOT / "examples/research", "examples/research")
    for name, text in FILES.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


@pytest.mark.parametrize(
    ("page", "printed", "written"),
    [
        ("research.md", ["sources: Oxbury", "Josiah Crane", "could not be saved"], ["report.html"]),
        ("matrix-and-map.md", ["410 g", "Tides Under Ice"], ["stoves.html", "stoves.xlsx", "map.html"]),
        ("extract.md", ["Lyon office leader Zoë Marchand", "lyon.md"], ["handbook.db"]),
    ],
)
def test_examples_run(capsys, page, printed, written):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    for language, block in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            exec(block, {})
        for command in re.findall(r"^(?:\$ )?factwalk (?!chat)(.*)", block, re.MULTILINE):
            with pytest.raises(SystemExit) as exited:
                main(shlex.split(command))
            assert exited.value.code == 0, command
    out = " ".join(capsys.readouterr().out.split())
    assert [part for part in printed if part not in out] == []
    assert [name for name in written if not Path(name).is_file()] == []
