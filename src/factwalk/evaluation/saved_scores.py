"""The scores of runs that are on the disk, alone or as one. No model or graph is opened."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from factwalk.errors import InputError
from factwalk.evaluation.folder import MANIFEST, RESULTS, Folder, Result
from factwalk.evaluation.manifest import expected_results, input_differences, setting_differences
from factwalk.evaluation.prompt_log import PromptLog, read_log
from factwalk.evaluation.report import write_report
from factwalk.evaluation.summary import summarize
from factwalk.evaluation.trial import ResultKey, result_key
from factwalk.evaluation.variants import Variant

_READING = ("name", "dates", "decimal", "map", "encoding")
_ASKING = ("strict", "use_seeds")


@dataclass(frozen=True)
class _SavedRun:
    folder: Folder
    manifest: dict[str, Any]
    results: list[Result]

    @property
    def questions(self) -> str:
        return str(self.manifest["questions"]["sha256"])


def merge_runs(paths: Sequence[Path], out: Path | None = None, *, blind: bool = False) -> dict[str, Any]:
    """The summary of all their results, which with `out` also become a folder there.

    Where runs have answered the same question in the same way, the first that did not fail counts.
    """
    runs = [_read(path) for path in {path.resolve(): path for path in paths}.values()]
    prefixes = _id_prefixes(runs) if len(runs) > 1 else [""]
    merged: dict[ResultKey, Result] = {}
    for run, prefix in zip(runs, prefixes, strict=True):
        for result in run.results:
            key = result_key(result := _renamed(result, prefix))
            if key not in merged or merged[key]["error"] is not None:
                merged[key] = result
    results = list(merged.values())
    expected = len(results) + sum(max(expected_results(run.manifest) - len(run.results), 0) for run in runs)
    manifest = runs[0].manifest
    if len(runs) > 1 or (out and "runs" not in manifest):
        manifest = {"expected": expected, "runs": [run.manifest for run in runs]}
    summary = {"expected": expected, **summarize(results), "manifest": manifest}
    if out:
        folder = Folder(out, [run.folder.path / RESULTS for run in runs])
        with folder.locked():
            if folder.manifest() is not None:
                raise InputError(f"{out} holds a run already. Give another --out.")
            folder.write_json(MANIFEST, manifest)
            folder.keep_only(results)
            write_report(folder, summary, results, blind=blind)
            log = PromptLog(folder, fresh=True)
            for run, prefix in zip(runs, prefixes, strict=True):
                log.add(_renamed(line, prefix) for line in read_log(run.folder))
    return summary


def _read(path: Path) -> _SavedRun:
    folder = Folder(path)
    if not (path / MANIFEST).is_file() or (manifest := folder.manifest()) is None:
        raise InputError(f"{path} has no {MANIFEST}. Give a folder that `factwalk eval --out` wrote.")
    if not (results := folder.results()):
        raise InputError(f"{path} has no results yet. Resume that run, or leave it out.")
    return _SavedRun(folder, manifest, results)


def _id_prefixes(runs: Sequence[_SavedRun]) -> list[str]:
    """What keeps each run's ids apart from those of other question sets, once the runs are found to fit."""
    for place, run in enumerate(runs):
        if "runs" in run.manifest:
            raise InputError(f"{run.folder.path} is merged already. Give the runs that it was made of.")
        for earlier in runs[:place]:
            _require_fit(earlier, run)
    stems = {run.questions: Path(run.manifest["questions"]["file"]).stem for run in runs}
    if len(stems) == 1:
        return [""] * len(runs)
    if len(set(stems.values())) < len(stems):
        stems = {digest: f"{stem}-{digest[:6]}" for digest, stem in stems.items()}
    return [f"{stems[run.questions]}/" for run in runs]


def _require_fit(first: _SavedRun, second: _SavedRun) -> None:
    """One set of questions needs the same data, and one group the same way of asking."""
    old, new = first.manifest, second.manifest
    differences = []
    if first.questions == second.questions:
        differences += setting_differences(old, new, _READING) + input_differences(old, new)
    if set(map(Variant.of, first.results)) & set(map(Variant.of, second.results)):
        differences += setting_differences(old, new, _ASKING)
        if (version := old["versions"].get("factwalk")) != new["versions"].get("factwalk"):
            differences.append(f"the first was made by factwalk {version}")
    if differences:
        raise InputError(
            f"{first.folder.path} and {second.folder.path} cannot be merged: {'; '.join(differences)}. "
            "Show their scores one at a time."
        )


def _renamed(record: dict[str, Any], prefix: str) -> dict[str, Any]:
    return record | {key: prefix + record[key] for key in ("id", "conversation") if record.get(key)}
