"""The answer of research."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from factwalk.events import Answer
from factwalk.sources import Passage


@dataclass(frozen=True)
class ResearchAnswer(Answer):
    """An answer that also tells which passages were `read`, and which store holds its `run`."""

    read: list[Passage] = field(default_factory=list, repr=False)
    open_questions: list[str] = field(default_factory=list)
    run: Path | None = None

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {
            "read": [{"title": passage.title, "source": passage.source} for passage in self.read],
            "open_questions": self.open_questions,
            "run": self.run and str(self.run),
        }
