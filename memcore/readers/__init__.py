"""Files to transcripts. The format is told from the content, never from the file's name."""

from pathlib import Path, PurePath

from memcore.model.conversation import Transcript
from memcore.model.errors import InputError
from memcore.readers import halumem, locomo, native, openai
from memcore.readers.document import Node, parse

MAX_FILE_MEGABYTES = 500

# The most particular first: an OpenAI list has "messages", as a native file does.
FORMATS = (halumem, locomo, openai, native)


def read_file(path: Path) -> list[Transcript]:
    return read_content(load(path), str(path))


def read_content(content: bytes | str, name: str) -> list[Transcript]:
    """Every conversation in `content`, or an InputError if any of them is faulty."""
    nodes = _conversations(parse(content, name))
    stem = PurePath(name).stem
    transcripts: dict[str, Transcript] = {}
    for number, node in enumerate(nodes, 1):
        transcript = read_conversation(node, stem if len(nodes) == 1 else f"{stem} {number}")
        if (id := transcript.conversation.id) in transcripts:
            raise node.error(f'the conversation id "{id}" is used twice')
        transcripts[id] = transcript
    return list(transcripts.values())


def read_conversation(node: Node, default_id: str) -> Transcript:
    for format in FORMATS:
        if format.recognises(node):
            transcript: Transcript = format.read(node, default_id)
            return transcript
    raise node.error(
        'found no "messages". MemLens reads its native format, OpenAI-style message lists, LoCoMo and HaluMem.'
    )


def load(path: Path) -> bytes:
    limit = MAX_FILE_MEGABYTES * 2**20
    try:
        with path.open("rb") as file:
            # A pipe has no size to look at, so the read is bounded too.
            if path.stat().st_size > limit or len(content := file.read(limit + 1)) > limit:
                raise InputError(f"{path}: the file is larger than the limit of {MAX_FILE_MEGABYTES} MB")
    except OSError as error:
        raise InputError(f"{path}: cannot read the file ({error.strerror})") from None
    return content


def _conversations(nodes: list[Node]) -> list[Node]:
    """One node a conversation, whether they come alone, in a list or a line each, or as bare messages."""
    whole = nodes[0]
    if len(nodes) == 1 and isinstance(whole.value, list):
        nodes = whole.items()
        if not nodes:
            raise whole.error("the list is empty")
    if _is_message(nodes[0]):
        return [Node({"messages": nodes}, whole.origin)]
    return [Node({"messages": node.items()}, node.origin) if isinstance(node.value, list) else node for node in nodes]


def _is_message(node: Node) -> bool:
    return any(map(node.has, ("role", "speaker", "text", "content"))) and not node.has("messages")
