"""`memlens generate`."""

import json
import os
from pathlib import Path

import click

from memcore.formats.chats import native
from memcore.fronts.cli.llm import endpoint_options, fail
from memcore.fronts.cli.options import emit, progress_bar, write_file
from memcore.lab import generating
from memcore.lab.generating import halumem
from memcore.model.calls import Endpoint
from memcore.model.conversation import Transcript
from memcore.model.errors import InputError
from memcore.model.text import count_tokens, plural


@click.command(context_settings={"show_default": True})
@click.option("--tokens", type=click.IntRange(*generating.TOKEN_RANGE), required=True, metavar="N", help="The length.")
@click.option("--seed", type=int, default=0, help="Each seed gives a different history.")
@click.option(
    "-o", "--output", "file", type=click.Path(dir_okay=False, path_type=Path), required=True, help="Where to write it."
)
@click.option("--format", type=click.Choice(["native", "halumem"]), default="native", help="The file's format.")
@click.option(
    "--questions",
    type=click.IntRange(*generating.QUESTION_RANGE),
    default=generating.DEFAULT_QUESTIONS,
    metavar="N",
    help="The maximum number of questions.",
)
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
@click.option("--engine", type=click.Choice(["local", "llm"]), default="local", help="What writes the dialogue.")
@click.option("--model", metavar="NAME", help="The large model, at $OPENAI_BASE_URL.")
@endpoint_options
def generate(
    tokens: int,
    seed: int,
    file: Path,
    format: str,
    questions: int,
    force: bool,
    engine: str,
    model: str | None,
    endpoint: Endpoint,
) -> None:
    """Invent one user's history, with gold memories and questions, as a stress test.

    Prints a line of counts. With the local engine, the same options always give the same file.
    """
    if (engine == "llm") != bool(model):
        raise click.UsageError("--engine llm and --model go together.")
    _check_writable(file, force)
    writer = None
    if model:
        with progress_bar("Writing", 100) as move_to:
            writer = generating.Writer(model, endpoint, lambda done, total: move_to(100 * done // total))
            transcript = generating.generate(tokens, seed, questions=questions, writer=writer)
    else:
        transcript = generating.generate(tokens, seed, questions=questions)
    content = (
        halumem.write(transcript) if format == "halumem" else native.write(transcript.conversation, transcript.gold)
    )
    write_file(file, json.dumps(content, ensure_ascii=False).encode() + b"\n", overwrite=force)
    model_counts = {"written_by_model": writer.written, "fallbacks": dict(writer.fallbacks)} if writer else {}
    emit({"file": str(file)} | _counts(transcript) | model_counts)
    if writer:
        _report(writer)


def _check_writable(file: Path, force: bool) -> None:
    """Checks before generating, because generating may cost money."""
    if os.path.lexists(file):
        if not force:
            raise InputError(f"{file} exists. Choose another name, or replace it with --force.")
    elif not os.access(file.parent, os.W_OK) or not file.parent.is_dir():
        raise InputError(f"Cannot write to {file}: its folder does not exist, or is read-only.")


def _counts(transcript: Transcript) -> dict[str, object]:
    messages, memories = transcript.conversation.messages, transcript.gold.memories
    return {
        "conversation": transcript.conversation.id,
        "tokens": sum(count_tokens(message.text) for message in messages),
        "sessions": len({message.session for message in messages}),
        "messages": len(messages),
        "facts": sum(not memory.must_not_store for memory in memories),
        "updates": sum(bool(memory.replaces) for memory in memories),
        "false_claims": sum(memory.must_not_store for memory in memories),
        "questions": len(transcript.conversation.questions),
    }


def _report(writer: generating.Writer) -> None:
    if count := writer.fallbacks.total():
        causes = "; ".join(f"{cause}: {times:,}" for cause, times in writer.fallbacks.most_common())
        offered = plural(count + writer.written, "message")
        click.echo(f"The template's wording was kept for {count:,} of {offered} ({causes}).", err=True)
    if not writer.written:
        fail("nothing that the model wrote could be used. The file is valid, but has only template wording.")
