"""Trains the local pipeline's models from data/training, and puts them in the package. Run it in a checkout."""

import json

import click

from memcore.inference import reader, tagger
from memcore.lab.pipeline import changing, chats, reading, tagging
from memcore.memory.builtin.local import changes
from memcore.paths import APP_ROOT

WORK = APP_ROOT / "build" / "pipeline"
STEPS = ("tagger", "changes", "reader")


@click.command()
@click.argument("steps", nargs=-1, type=click.Choice(STEPS))
def train(steps: tuple[str, ...]) -> None:
    """Train all the models, or only those named. An interrupted step resumes from build/pipeline."""
    WORK.mkdir(parents=True, exist_ok=True)
    for step in steps or STEPS:
        checkpoint = WORK / f"{step}.checkpoint"
        match step:
            case "tagger":
                tagger.WEIGHTS.write_bytes(tagging.train(chats.read_all(), checkpoint))
            case "changes":
                pairs = changing.pairs_in(chats.read_all())
                fitted = changing.fit_filter(pairs)
                changes.FILTER.write_text(json.dumps(fitted._asdict(), indent=2) + "\n", encoding="utf-8")
                changes.WEIGHTS.write_bytes(changing.train(pairs, fitted, checkpoint))
            case "reader":
                reader.WEIGHTS.write_bytes(reading.train(checkpoint))
        checkpoint.unlink(missing_ok=True)


train()
