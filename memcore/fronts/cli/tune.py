"""`memlens tune`."""

from pathlib import Path

import click

from memcore.fronts.cli.options import database_option, emit, open_workspace, progress_bar
from memcore.services.judges import Judges


@click.command()
@database_option
@click.option("--adopt", metavar="NAME", help="Train nothing, and adopt the judge that the last tuning made.")
@click.option("--list", "only_list", is_flag=True, help="Train nothing, and print a line for each tuned judge.")
def tune(db: Path | None, adopt: str | None, only_list: bool) -> None:
    """Train the local judge on from the team's settled labels.

    Prints how the old judge and the new one do on conversations that were kept aside. Nothing uses the new one until
    it is adopted. Then "audit" and "check" take its name as --judge.
    """
    judges = Judges(open_workspace(db))
    if only_list:
        results = judges.tuned()
    elif adopt:
        results = [judges.adopt(adopt)]
    else:
        with progress_bar("Tuning", 100) as move_to:
            results = [judges.tune(lambda share: move_to(round(100 * share)))]
        click.echo(f"To use it, run: memlens tune --adopt {results[0].name}", err=True)
    for judge in results:
        emit(judge.model_dump(mode="json"))
