"""Roughly how many tokens a replay will take, and whether the endpoint answers at all."""

from collections.abc import Iterable

from memcore.inference.llm import prompts
from memcore.inference.llm.client import Client, Prompt
from memcore.inference.llm.sizes import estimate_tokens
from memcore.memory.builtin.llm import compress
from memcore.memory.builtin.pipeline import windows
from memcore.model.calls import Endpoint
from memcore.model.conversation import Conversation
from memcore.model.errors import ModelError, StepError
from memcore.model.run import Settings

TOKENS_SAID_FOR_A_UNIT, TOKENS_OF_A_UNIT, TOKENS_AROUND_A_MESSAGE = 30, 85, 18
TOKENS_OF_KNOWN_UNITS, TOKENS_TO_COMPARE_A_UNIT = 150, 90
TOKENS_OF_A_QUESTION = 500


def tokens(conversations: Iterable[Conversation], settings: Settings) -> int:
    """Estimates the tokens in prompts and replies, assuming no cache. A model's reasoning tokens are not counted."""
    size = {
        task: estimate_tokens(settings.prompts.get(task, text) + prompts.REPLIES.get(task, "") + prompts.ONLY_DATA)
        for task, text in prompts.ALL.items()
    }
    total = 0.0
    for conversation in conversations:
        said = sum(estimate_tokens(m.text) for m in conversation.messages if m.role == "user")
        heard = sum(
            estimate_tokens(m.text[-compress.CONTEXT_CHARACTERS :])
            for m in conversation.messages
            if m.role == "assistant"
        )
        units, calls = said / TOKENS_SAID_FOR_A_UNIT, len(windows.cut(conversation.script(), settings.window))
        asking = size["plan"] + size["reflect"] + size["answer"] + TOKENS_OF_A_QUESTION + 1.5 * settings.budget
        by_stage = {
            "compress": calls * (size["compress"] + TOKENS_OF_KNOWN_UNITS)
            + said
            + heard
            + TOKENS_AROUND_A_MESSAGE * len(conversation.messages)
            + units * TOKENS_OF_A_UNIT,
            "synthesize": calls * size["synthesize"] + units * TOKENS_TO_COMPARE_A_UNIT,
            "retrieve": len(conversation.questions) * asking,
        }
        total += sum(by_stage[stage] for stage in settings.llm)
    return int(float(f"{total:.2g}"))


def try_out(endpoint: Endpoint, model: str) -> None:
    """Tests the endpoint with one small call. Raises ModelError if it fails."""
    client = Client(endpoint.model_copy(update={"retries": 0}))
    schema = {"type": "object", "properties": {}, "required": [], "additionalProperties": False}
    try:
        client.chat(Prompt("test", model, "Reply with the JSON object {} and nothing else.", "{}"), schema, str)
    except StepError as error:
        raise ModelError(str(error)) from None
