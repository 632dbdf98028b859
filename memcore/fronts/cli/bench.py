"""`memlens bench`."""

from pathlib import Path

import click

from memcore.fronts.cli.options import emit, progress_bar
from memcore.fronts.cli.settings import settings_options
from memcore.model.errors import InputError
from memcore.model.run import Settings
from memcore.services.workspace import read


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Use only the first N conversations.")
@click.option(
    "--ablations/--no-ablations", default=True, help="Also run without the gate, synthesis and planning, in turn."
)
@click.option(
    "--gate-curve", is_flag=True, help="Instead, show what each gate threshold drops and loses. This is quick."
)
@settings_options
def bench(file: Path, limit: int | None, ablations: bool, gate_curve: bool, settings: Settings) -> None:
    """Measure the pipeline on a file with gold, such as LoCoMo or HaluMem.

    Prints a line for each variant: scores by category, context tokens, and time to build and to answer. Nothing
    is stored.
    """
    from memcore.lab.bench import answers, gate

    transcripts = read(file)[:limit]
    if not any(transcript.gold.answers or (gate_curve and transcript.gold.memories) for transcript in transcripts):
        raise InputError(f"{file}: it has no gold answers to measure against")
    if gate_curve:
        with progress_bar("Gating", len(gate.THRESHOLDS)) as move_to:
            for done, threshold in enumerate(gate.THRESHOLDS, 1):
                emit(gate.measure(transcripts, settings.model_copy(update={"gate": threshold})))
                move_to(done)
        return
    steps = sum(len(transcript.conversation.script()) for transcript in transcripts)
    for name, changes in (answers.VARIANTS if ablations else {"full": {}}).items():
        with progress_bar(name.capitalize(), steps) as move_to:
            figures = answers.measure(transcripts, settings.model_copy(update=changes), move_to)
        emit({"variant": name} | figures)
