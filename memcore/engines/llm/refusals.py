"""A request, and what to leave out of it when a server refuses it. Each words its refusals differently."""

import re
from typing import Any

from memcore.model.errors import StepError

TOO_LONG = re.compile(
    r"context[ _-]?(length|size|window)|too many tokens|(prompt|input|request) (is )?too (long|large)|maximum context",
    re.IGNORECASE,
)
NO_SUCH_MODEL = re.compile(
    r"model_not_found|(invalid|unknown) model|model\b.{0,120}(not found|does not exist)", re.IGNORECASE
)
OUT_OF_CREDIT = re.compile(r"insufficient_quota|insufficient (credits|balance)", re.IGNORECASE)
MAX_REPLY_TOKENS = 4096
CUT_OFF = "The reply was cut off."


class TooLong(StepError):
    """The prompt does not fit, or the reply was cut off. Less at a time may work."""


def is_too_long(failure: str) -> bool:
    """A 429 may speak of too many tokens too, but it means in a minute."""
    return failure == CUT_OFF or (bool(TOO_LONG.search(failure)) and " 429: " not in failure)


def concession(request: dict[str, Any], complaint: str) -> str | None:
    """What to give up so that a refused request may pass: what is complained of, or else structured output."""
    for parameter in ("temperature", "max_tokens", "max_completion_tokens"):
        if parameter in request and parameter in complaint:
            return parameter
    if len(request["messages"]) > 1 and re.search(
        r"system.{0,30}(role|message|prompt)|role.{0,40}system", complaint, re.IGNORECASE
    ):
        return "system"
    return None if TOO_LONG.search(complaint) else request.get("response_format", {}).get("type")


def request(model: str, instructions: str, data: str, schema: dict[str, Any], given_up: set[str]) -> dict[str, Any]:
    messages = [{"role": "system", "content": instructions}, {"role": "user", "content": data}]
    formats: list[dict[str, Any]] = [
        {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema, "strict": True}},
        {"type": "json_object"},
    ]
    optional = {
        "temperature": 0,
        "max_completion_tokens" if "max_tokens" in given_up else "max_tokens": MAX_REPLY_TOKENS,
        "response_format": next((each for each in formats if each["type"] not in given_up), None),
    }
    return {
        "model": model,
        "messages": [{"role": "user", "content": f"{instructions}\n\n{data}"}] if "system" in given_up else messages,
        **{name: value for name, value in optional.items() if name not in given_up and value is not None},
    }
