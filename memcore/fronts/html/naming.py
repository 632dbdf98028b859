"""What to call a run in a list of them."""

import shlex
from collections import Counter
from collections.abc import Sequence

from memcore.model.projects import DEFAULT_PROJECT
from memcore.model.run import Run
from memcore.model.systems import System
from memcore.model.text import shorten


def run_labels(runs: Sequence[Run]) -> dict[str, str]:
    """Names each run by its conversation, system and project, and adds its settings only if that is ambiguous."""
    names = {run.id: _name(run) + f" · {run.project}" * (run.project != DEFAULT_PROJECT) for run in runs}
    uses = Counter(names.values())
    return {run.id: names[run.id] + f" ({_details(run)})" * (uses[names[run.id]] > 1) for run in runs}


def server_command(system: System) -> str:
    """How to start a server that may run the system. It is quoted, since an uploaded run can say anything."""
    parts = (system.name, "CONFIG" if system.config else "", system.python or "")
    return shlex.join(["memlens", "--system", ",".join(parts).rstrip(",")])


def _name(run: Run) -> str:
    if run.fork:
        return f"Fork: {shorten(run.fork.summary, 60)} · {run.title}"
    return run.title + f" · {run.system}" * run.is_imported


def _details(run: Run) -> str:
    settings = f"{run.settings.model or f'gate {run.settings.gate}'}, budget {run.settings.budget}, "
    return f"{settings if run.has_settings and not run.fork else ''}run {run.id[:4]}"
