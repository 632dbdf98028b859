"""Reading the requests and responses that pass between another memory system and its model."""

import json
import re
from collections.abc import Iterator
from typing import Any

from memcore.inference.llm import refusals
from memcore.inference.llm.replies import THINKING
from memcore.model.text import plural, well_formed

Body = dict[str, Any]
UUID = re.compile(r"(?<![0-9a-f])[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}(?![0-9a-f])")
"""With or without hyphens, and also as part of a name, as in LangMem's <session_...>."""
PLACEHOLDER = re.compile(r"<memlens id (\d+)>")
ASKS_FOR_JSON = re.compile(r"(?i)\b(?:return|respond|reply|output|answer)\b[^.\n]{0,60}\bjson\b")
START_OF_JSON = re.compile(r"[\[{]")


class FreshIds:
    """A request's UUIDs, which are new in every run. In the cache they are numbered in order of appearance."""

    def __init__(self, request: str) -> None:
        self._numbers = {id: number for number, id in enumerate(dict.fromkeys(UUID.findall(request)))}

    def numbered(self, text: str) -> str:
        if not self._numbers:  # searching a response of vectors is slow
            return text
        return UUID.sub(lambda id: f"<memlens id {self._numbers[id[0]]}>" if id[0] in self._numbers else id[0], text)

    def restored(self, text: str) -> str:
        ids = list(self._numbers)
        return PLACEHOLDER.sub(lambda found: ids[int(found[1])] if int(found[1]) < len(ids) else found[0], text)


def prompt_of(request: Body) -> tuple[str, str]:
    """The instructions, and the rest of the prompt, as a person would read them."""
    given = request.get("messages") or request.get("input") or []
    items = [
        each if isinstance(each, dict) else {"content": each}
        for each in (given if isinstance(given, list) else [given])
    ]
    own = [item for item in items if item.get("role") in ("system", "developer")]
    rest = [item for item in items if item not in own]
    instructions = [str(request.get("instructions") or ""), *map(_text, own)]
    if tools := request.get("tools"):
        instructions.append(f"Tools: {json.dumps(tools, indent=1, ensure_ascii=False)}")
    data = (f"{item['role']}: {_text(item)}" if rest[1:] and "role" in item else _text(item) for item in rest)
    return well_formed("\n\n".join(filter(None, instructions))), well_formed("\n\n".join(data))


def reply_of(response: Body) -> tuple[str, str]:
    """The reply and the reasoning, as a person would read them."""
    if isinstance(vectors := response.get("data"), list):
        return plural(len(vectors), "vector"), ""
    message = _message(response)
    return well_formed(_text(message)), well_formed(
        str(message.get("reasoning_content") or message.get("reasoning") or "")
    )


def fault_in(request: Body, response: Body) -> str | None:
    """Why the system cannot have used a reply, if that is plain from the request."""
    if "data" in response:
        return None
    message, ending = _message(response), (response.get("choices") or [{}])[0].get("finish_reason")
    content, calls = THINKING.sub("", _content(message)).strip(), list(_tool_calls(message))
    if ending == "length" or response.get("status") == "incomplete":
        return refusals.CUT_OFF
    if message.get("refusal") or ending == "content_filter":
        return "The model refused."
    if calls:
        is_sound = all(_json_in(arguments) is not None for _, arguments in calls)
        return None if is_sound else "The arguments of a tool call are not valid JSON."
    if request.get("tool_choice") not in (None, "auto", "none"):
        return "The system asked for a tool call, and the reply has none."
    if request.get("tools"):
        return None  # calling no tool is how a model says that there is nothing to do
    return _fault_in_text(request, content)


def _fault_in_text(request: Body, content: str) -> str | None:
    form = request.get("response_format") or (request.get("text") or {}).get("format") or {}
    if not content:
        return "The reply was empty."
    if not str(form.get("type")).startswith("json") and not ASKS_FOR_JSON.search(" ".join(prompt_of(request))):
        return None
    if (value := _json_in(content)) is None:
        return "The reply is not valid JSON."
    required = ((form.get("json_schema") or form).get("schema") or {}).get("required", ())
    missing = [name for name in required if name not in value]
    return f'The reply lacks "{missing[0]}", which the system asked for.' if missing else None


def fault_in_shape(response: Body, shape: str | None) -> str | None:
    """The shape "memory.text" is an object with a list named "memory", whose items each have a "text"."""
    if not shape:
        return None
    name, _, field = shape.partition(".")
    value = _json_in(THINKING.sub("", _content(_message(response))))
    if not isinstance(value, dict) or not isinstance(items := value.get(name), list):
        return f'The reply lacks the list "{name}", which the system asked for.'
    if not all(isinstance(item, dict) and field in item for item in items):
        return f'An item in the reply lacks "{field}", which the system asked for.'
    return None


def as_stream(response: Body) -> bytes:
    """A whole chat response as server-sent events. It is fetched whole, so that it can be checked and cached."""

    def delta(message: Body) -> Body:
        calls = [{"index": index} | call for index, call in enumerate(message.get("tool_calls") or ())]
        return message | {"tool_calls": calls or None}

    choices = [
        {"index": index, "delta": delta(choice.get("message") or {}), "finish_reason": choice.get("finish_reason")}
        for index, choice in enumerate(response.get("choices") or ())
    ]
    chunk = response | {"object": "chat.completion.chunk", "choices": choices}
    return f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode()


def _message(response: Body) -> Body:
    """The message of a chat response, or the same made from the output of the Responses API."""
    if choices := response.get("choices"):
        return dict(choices[0].get("message") or {})
    output = response.get("output") or []
    calls = [{"function": item} for item in output if item.get("type") == "function_call"]
    return {"content": "".join(_content(item) for item in output if item.get("type") == "message"), "tool_calls": calls}


def _text(message: Body) -> str:
    calls = (f"{name}({arguments})" for name, arguments in _tool_calls(message))
    return "\n".join(filter(None, [_content(message), *calls]))


def _content(message: Body) -> str:
    content = message.get("content") or message.get("refusal") or ""
    if not isinstance(content, list):
        return str(content)
    return "".join(part.get("text") or "" if isinstance(part, dict) else f"{part} " for part in content)


def _tool_calls(message: Body) -> Iterator[tuple[str, str]]:
    for call in message.get("tool_calls") or ():
        function = call.get("function") or {}
        yield str(function.get("name")), str(function.get("arguments") or "{}")


def _json_in(text: str) -> Any:
    """As leniently as memory systems read it: it may be in a code fence, or among other text."""
    try:
        return (
            json.JSONDecoder(strict=False).raw_decode(text, start.start())[0]
            if (start := START_OF_JSON.search(text))
            else None
        )
    except (ValueError, RecursionError):
        return None
