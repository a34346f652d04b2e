"""The `doctor` command."""

from typing import TYPE_CHECKING, Any

import typer

from factwalk.cli import options

if TYPE_CHECKING:
    from factwalk.cli.diagnosis import Check

_MARKS = {"ok": ("✓", "green"), "warning": ("!", "yellow"), "failed": ("✗", "bold red")}


@options.taking(graph=options.GraphOption, **options.READING, model=options.ModelOption)
def doctor(
    *,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
    **flags: Any,
) -> None:
    """Check the settings, the graph and the model, and say how to mend them."""
    import traceback

    from factwalk.cli.diagnosis import diagnose
    from factwalk.cli.display.progress import showing_progress
    from factwalk.cli.display.terminal import console, plain, print_json

    with showing_progress() as progress:
        checks = list(diagnose(progress, **flags))
    for check in checks:
        if debug and check.error:
            console(stderr=True).print(
                plain("".join(traceback.format_exception(check.error))), soft_wrap=True
            )
        if not as_json:
            _show(check)
    status = max(check.exit_status for check in checks)
    if as_json:
        rows = [{"name": c.name, "status": c.status, "detail": c.detail, "advice": c.advice} for c in checks]
        print_json({"ok": not status, "checks": rows})
    raise typer.Exit(status)


def _show(check: "Check") -> None:
    from factwalk.cli.display.terminal import console, plain

    screen, (mark, style) = console(), _MARKS[check.status]
    # Lines are left whole, so that a statement or a command in them can be copied.
    screen.print(plain(f"{mark} {check.name:<8}", style), plain(check.detail), soft_wrap=True)
    for advice in check.advice:
        screen.print(plain(f"{'':<11}{advice}", "yellow"), soft_wrap=True)
