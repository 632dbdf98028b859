"""Trains the local judge from data/training, and puts it in the package. Run it in a checkout."""

import json
import shutil

import click

from memcore.analysis.audit import junk
from memcore.analysis.audit.judge import Judge
from memcore.inference import weights
from memcore.lab.judge import calibration, histories, teaching
from memcore.lab.judge.junk import fit as fit_junk
from memcore.paths import APP_ROOT

WORK = APP_ROOT / "build" / "judge"


@click.command()
@click.argument("steps", nargs=-1, type=click.Choice([*weights.UNTRAINED, "junk", "calibration"]))
def train(steps: tuple[str, ...]) -> None:
    """Train the four adapters and the junk classifiers, then calibrate. Name steps to run only those.

    Interrupted training resumes from build/judge. That folder is deleted after calibration.
    """
    WORK.mkdir(parents=True, exist_ok=True)
    for name in (name for name in steps or weights.UNTRAINED if name in weights.UNTRAINED):
        (weights.FOLDER / f"{name}.safetensors").write_bytes(teaching.train(name, WORK).weights)
    if not steps or "junk" in steps:
        junk.FILE.write_text(json.dumps(fit_junk(Judge())) + "\n", encoding="utf-8")
    if not steps or "calibration" in steps:
        aside = [each.history for each in histories.kept_aside()]
        fitted = calibration.fit(aside, Judge(weights.load()))
        weights.CALIBRATION.write_text(json.dumps(fitted, indent=2) + "\n", encoding="utf-8")
        shutil.rmtree(WORK)


train()
