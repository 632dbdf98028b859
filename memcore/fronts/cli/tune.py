"""`memlens tune`."""

from pathlib import Path

import click

from memcore.fronts.cli.options import database_option, emit, open_workspace, percent_bar
from memcore.services.judges import Judges


@click.command()
@database_option
@click.option("--adopt", metavar="NAME", help="Train nothing, and adopt the judge that the last tuning made.")
@click.option("--list", "only_list", is_flag=True, help="Train nothing, and print a line for each tuned judge.")
def tune(db: Path | None, adopt: str | None, only_list: bool) -> None:
    """Fine-tune the local judge on the team's settled labels.

    Prints how the old judge and the new one do on held-out conversations. Nothing uses the new one until
    it is adopted. Then "audit" and "check" take its name as --judge.
    """
    judges = Judges(open_workspace(db))
    if only_list:
        results = judges.tuned()
    elif adopt:
        results = [judges.adopt(adopt)]
    else:
        with percent_bar("Tuning") as move_to:
            results = [judges.tune(move_to)]
        click.echo(f"To use it, run: memlens tune --adopt {results[0].name}", err=True)
    for judge in results:
        emit(judge.model_dump(mode="json"))
