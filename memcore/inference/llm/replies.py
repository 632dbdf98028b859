"""Extracting the JSON from a model's reply, and building the JSON schema that asks for a record."""

import json
import re
from typing import Any

from pydantic import BaseModel, ValidationError

from memcore.model.errors import StepError
from memcore.model.text import well_formed

THINKING = re.compile(r"\A(?:\s*<(think|thinking|reasoning)>.*?(?:</\1>|\Z)|(?!\s*\{).*?</think>)", re.DOTALL)
ANOTHER_OBJECT = re.compile(r'\{\s*"')
FENCED = re.compile(r"```\w*\s*(?=\{)")


def json_in(reply: str) -> dict[str, Any]:
    """The reply's JSON object. It may follow reasoning, and be in a code fence or among other text."""
    if not (text := THINKING.sub("", reply).strip()):
        raise StepError("The reply was empty.")
    fence = None if text.startswith("{") else FENCED.search(text)
    try:
        value, end = json.JSONDecoder(strict=False).raw_decode(text, fence.end() if fence else max(0, text.find("{")))
        value = json.loads(well_formed(json.dumps(value, ensure_ascii=False)))
    except (ValueError, RecursionError):
        raise StepError("The reply is not valid JSON.") from None
    if ANOTHER_OBJECT.search(text, end):
        raise StepError("The reply has more than one JSON object.")
    if not isinstance(value, dict):
        raise StepError("The reply is not a JSON object.")
    return value


def fault_in(error: ValidationError) -> str:
    fault = error.errors()[0]
    return ": ".join(filter(None, [".".join(map(str, fault["loc"])), fault["msg"].lower()]))


def schema_of(record: type[BaseModel]) -> dict[str, Any]:
    """The schema in the form that strict structured output needs: all fields required, no others, no defaults."""

    def strict(node: Any) -> Any:
        if isinstance(node, list):
            return list(map(strict, node))
        if not isinstance(node, dict):
            return node
        closed = {"required": list(node["properties"]), "additionalProperties": False} if "properties" in node else {}
        return {
            name: strict(value) for name, value in node.items() if name not in ("default", "title", "description")
        } | closed

    schema: dict[str, Any] = strict(record.model_json_schema())
    return schema
