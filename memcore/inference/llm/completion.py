"""Reading a server's response: the reply, the tokens used, and whether the reply is usable."""

import json
from dataclasses import dataclass
from typing import Any

from memcore.inference.llm import refusals, sizes
from memcore.inference.llm.chat_request import ChatRequest
from memcore.inference.llm.replies import THINKING
from memcore.model.errors import StepError
from memcore.model.text import well_formed

OLLAMA_CONTEXTS = {2**power for power in range(11, 19)}


@dataclass
class Exchange:
    """The results of a call. They are filled in as it proceeds, so a failed call has some too."""

    reply: str = ""
    reasoning: str = ""
    prompt_tokens: int = 0
    reply_tokens: int = 0
    retries: int = 0


def read_usage(response: dict[str, Any], exchange: Exchange) -> None:
    """Counts reasoning as reply tokens, as it is billed. Gemini and xAI leave it out of `completion_tokens`."""
    usage = response.get("usage") or {}
    prompt, reply, total = (int(usage.get(f"{name}_tokens") or 0) for name in ("prompt", "completion", "total"))
    if "output" in response:  # the Responses API has other names
        prompt, reply = (int(usage.get(f"{name}_tokens") or 0) for name in ("input", "output"))
    if (thinking := _reasoning_tokens(response)) > reply:
        reply += thinking
    exchange.prompt_tokens, exchange.reply_tokens = prompt, max(reply, total - prompt) if prompt else reply


def read_message(response: dict[str, Any], request: ChatRequest, context: int | None, exchange: Exchange) -> None:
    """Raises StepError unless the model saw the whole prompt and finished its reply."""
    try:
        [choice, *_] = response["choices"]
        message, ending = choice["message"], choice.get("finish_reason")
        content = message.get("content") or message.get("refusal") or ""
        if isinstance(content, list):
            content = "".join(part.get("text", "") for part in content)
    except (KeyError, TypeError, ValueError, AttributeError):
        exchange.reply = json.dumps(response)
        raise StepError("The server's reply has no message in it.") from None
    exchange.reply = well_formed(str(content))
    exchange.reasoning = well_formed(str(message.get("reasoning_content") or message.get("reasoning") or ""))
    counted = exchange.prompt_tokens
    if sizes.was_cut(request.instructions + request.data, counted) or _fills_context(response, counted, context):
        raise refusals.TooLong(
            f"{refusals.PROMPT_CUT}, to {counted:,} tokens. Give the server a larger context"
            " (for Ollama, OLLAMA_CONTEXT_LENGTH), and state its size with --context."
        )
    if message.get("refusal") or ending == "content_filter":
        raise StepError("The model refused.")
    if ending == "length":
        # If the prompt took nearly all of the context, a shorter one helps even a model that thinks.
        had_room = not counted or 2 * exchange.reply_tokens >= min(request.reply_limit, counted)
        if had_room and _is_mostly_thinking(response, exchange):
            raise refusals.StillThinking
        raise refusals.TooLong(refusals.CUT_OFF)
    if ending in ("error", "abort"):
        raise StepError("The server broke off its reply.")


def _fills_context(response: dict[str, Any], counted: int, context: int | None) -> bool:
    """Older versions of Ollama cut a prompt to exactly the context size, which `was_cut` misses if little is lost."""
    return counted == context or (response.get("system_fingerprint") == "fp_ollama" and counted in OLLAMA_CONTEXTS)


def _is_mostly_thinking(response: dict[str, Any], exchange: Exchange) -> bool:
    answer = THINKING.sub("", exchange.reply)
    shown = sizes.estimate_tokens(exchange.reasoning + exchange.reply.removesuffix(answer))
    uncounted = exchange.reply_tokens - int((response.get("usage") or {}).get("completion_tokens") or 0)
    return not answer or max(shown, uncounted, _reasoning_tokens(response)) > sizes.estimate_tokens(answer)


def _reasoning_tokens(response: dict[str, Any]) -> int:
    usage = response.get("usage") or {}
    return int((usage.get("completion_tokens_details") or usage).get("reasoning_tokens") or 0)
