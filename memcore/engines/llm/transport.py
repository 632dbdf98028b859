"""The requests themselves, through the openai package, and what each way of failing means."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from memcore.engines.llm import refusals
from memcore.engines.llm.refusals import TooLong
from memcore.model.calls import Endpoint
from memcore.model.errors import ModelError, StepError
from memcore.model.text import well_formed

if TYPE_CHECKING:
    import openai

MIN_KEY_CHARACTERS = 8
"""A shorter key is a placeholder, and may be an ordinary word."""


@dataclass
class Exchange:
    """What came of a call, as far as it got."""

    reply: str = ""
    reasoning: str = ""
    prompt_tokens: int = 0
    reply_tokens: int = 0
    retries: int = 0


class _Refused(StepError):
    pass


class Transport:
    """A StepError is one call's failure. A ModelError would befall every call."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint, self._host = endpoint, endpoint.host()
        self._address, self._key = endpoint.resolved()
        self._given_up: set[str] = set()

    def chat(self, model: str, instructions: str, data: str, schema: dict[str, Any], exchange: Exchange) -> None:
        given_up = set(self._given_up)
        while True:
            request = refusals.request(model, instructions, data, schema, given_up)
            try:
                reply = self._request(self._openai.chat.completions.with_raw_response.create, request, exchange)
            except _Refused as refused:
                if not (concession := refusals.concession(request, str(refused))):
                    raise (TooLong if refusals.is_too_long(str(refused)) else StepError)(str(refused)) from None
                given_up.add(concession)
                exchange.retries += 1
            else:
                self._given_up |= given_up  # only now is it known that they were the trouble
                return _take_reply(reply, exchange)

    def embed(self, model: str, texts: list[str], exchange: Exchange) -> None:
        request = {"model": model, "input": texts, "encoding_format": "float"}
        exchange.reply = json.dumps(
            self._request(self._openai.embeddings.with_raw_response.create, request, exchange).get("data")
        )

    def _request(self, create: Callable[..., Any], request: dict[str, Any], exchange: Exchange) -> dict[str, Any]:
        """The package itself retries a 429, a 5xx and a timeout, with back-off."""
        import openai

        try:
            response = create(**request)
        except openai.APITimeoutError:
            exchange.retries += self._endpoint.retries
            raise StepError(f"No reply came within {self._endpoint.timeout:g} seconds.") from None
        except openai.APIConnectionError:
            raise ModelError(
                f"Cannot reach the model at {self._host}. Is the address right, and the server up?"
            ) from None
        except openai.APIStatusError as error:
            exchange.retries += int(error.request.headers.get("x-stainless-retry-count", 0))
            raise self._meaning(error.status_code, " ".join(self._clean(error.response.text).split())[:500]) from None
        exchange.retries += response.retries_taken
        try:
            reply: dict[str, Any] = json.loads(self._clean(response.text))
            usage = reply.get("usage") or {}
            exchange.prompt_tokens = int(usage.get("prompt_tokens") or 0)
            exchange.reply_tokens = int(usage.get("completion_tokens") or 0)
        except (ValueError, TypeError, AttributeError, RecursionError):
            raise ModelError(
                f"What answers at {self._host} is not an OpenAI-compatible server. Is /v1 missing?"
            ) from None
        return reply

    def _meaning(self, status: int, said: str) -> StepError | ModelError:
        if status in (401, 403):
            return ModelError(f"{self._host} refused the key ({status}). Check OPENAI_API_KEY.")
        if status == 404 or refusals.NO_SUCH_MODEL.search(said):
            return ModelError(f"{self._host} has no such model, or the address lacks /v1. It says: {said}")
        if status == 402 or refusals.OUT_OF_CREDIT.search(said):
            return ModelError(f"The account at {self._host} has no credit left.")
        failure = f"The server answered {status}: {said}"
        return _Refused(failure) if status in (400, 413, 422) or refusals.is_too_long(failure) else StepError(failure)

    def _clean(self, text: str) -> str:
        """Some servers repeat the key."""
        for spelling in {self._key, self._key.replace("/", "\\/"), json.dumps(self._key)[1:-1]}:
            text = text.replace(spelling, "[key]") if len(self._key) >= MIN_KEY_CHARACTERS else text
        return text

    @cached_property
    def _openai(self) -> "openai.OpenAI":
        import openai

        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelError("The key has characters that no key has. Was it pasted whole?")
        if not self._key and self._host == "api.openai.com":
            raise ModelError("Set OPENAI_API_KEY or, for a server of your own, OPENAI_BASE_URL.")
        timeout, retries = self._endpoint.timeout, self._endpoint.retries
        return openai.OpenAI(base_url=self._address, api_key=self._key or "none", timeout=timeout, max_retries=retries)


def _take_reply(reply: dict[str, Any], exchange: Exchange) -> None:
    try:
        [choice, *_] = reply["choices"]
        message, ending = choice["message"], choice.get("finish_reason")
        content = message.get("content") or message.get("refusal") or ""
        if isinstance(content, list):
            content = "".join(part.get("text", "") for part in content)
    except (KeyError, TypeError, ValueError, AttributeError):
        exchange.reply = json.dumps(reply)
        raise StepError("The server's reply has no message in it.") from None
    exchange.reply = well_formed(str(content))
    exchange.reasoning = well_formed(str(message.get("reasoning_content") or message.get("reasoning") or ""))
    if message.get("refusal") or ending == "content_filter":
        raise StepError("The model refused.")
    if ending == "length":
        raise TooLong(refusals.CUT_OFF)
    if ending in ("error", "abort"):
        raise StepError("The server broke off its reply.")
