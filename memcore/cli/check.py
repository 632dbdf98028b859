"""`memlens check`."""

from pathlib import Path

import click

from memcore.cli.options import emit
from memcore.readers.claims import read_claims


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
def check(file: Path) -> None:
    """Say whether each memory is supported by its dialogue.

    Each line of FILE is a conversation with a list of texts under "memories". Prints a line for each memory.
    """
    from memcore.audit import support

    for conversation, memories in read_claims(file):
        for memory, result in zip(memories, support.check(conversation.messages, memories), strict=True):
            emit({"id": conversation.id, "memory": memory} | result.model_dump(mode="json"))
