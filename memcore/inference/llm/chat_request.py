"""A chat request, and what to leave out of it when a server refuses it."""

import re
from dataclasses import dataclass
from typing import Any

from memcore.inference.llm import refusals
from memcore.model.errors import ModelError

LIMIT_NAMES = ("max_tokens", "max_completion_tokens")
LIMIT_THIS_TIME = "limit"
"""Drops the reply limit for one prompt only. Every other dropped option is remembered for the server."""
ABOUT_SYSTEM_MESSAGE = re.compile(r"system.{0,30}(role|message|prompt)|role.{0,40}system", re.IGNORECASE)
ABOUT_EFFORT = re.compile(r"reasoning.?effort|support thinking|think value", re.IGNORECASE)


@dataclass(frozen=True)
class ChatRequest:
    model: str
    instructions: str
    data: str
    schema: dict[str, Any]
    reply_limit: int
    effort: str | None

    def body(self, given_up: set[str]) -> dict[str, Any]:
        messages = [{"role": "system", "content": self.instructions}, {"role": "user", "content": self.data}]
        if "system" in given_up:
            messages = [{"role": "user", "content": f"{self.instructions}\n\n{self.data}"}]
        formats: list[dict[str, Any]] = [
            {"type": "json_schema", "json_schema": {"name": "reply", "schema": self.schema, "strict": True}},
            {"type": "json_object"},
        ]
        limit_name = "max_completion_tokens" if "max_tokens" in given_up else "max_tokens"
        optional = {
            "temperature": 0,
            limit_name: None if LIMIT_THIS_TIME in given_up else self.reply_limit,
            "reasoning_effort": self.effort,
            "response_format": next((each for each in formats if each["type"] not in given_up), None),
        }
        kept = {name: value for name, value in optional.items() if name not in given_up and value is not None}
        return {"model": self.model, "messages": messages, **kept}


def concession(body: dict[str, Any], complaint: str) -> str | None:
    """The option to drop from a refused request: the one that the error names, or else structured output."""
    limit_name = next((name for name in LIMIT_NAMES if name in body), None)
    if refusals.TOO_LONG.search(complaint):
        # vLLM and others need room for the whole reply limit. Without a limit, the reply gets the room that is left.
        return LIMIT_THIS_TIME if limit_name else None
    if "temperature" in body and "temperature" in complaint:
        return "temperature"
    if limit_name and any(name in complaint for name in LIMIT_NAMES):  # OpenAI says "max_tokens" for both names
        return limit_name
    if "reasoning_effort" in body and ABOUT_EFFORT.search(complaint):
        raise ModelError(f'The model takes no reasoning effort of "{body["reasoning_effort"]}". {complaint}')
    if len(body["messages"]) > 1 and ABOUT_SYSTEM_MESSAGE.search(complaint):
        return "system"
    structure: str | None = body.get("response_format", {}).get("type")
    return structure
