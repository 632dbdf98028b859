"""One call to the endpoint: found in the cache or else paid for, within the cap, and recorded either way."""

import hashlib
import json
import threading
import time
import uuid
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, TypeVar
from urllib.parse import urlsplit

from memcore.engines.llm import refusals
from memcore.engines.llm.refusals import TooLong
from memcore.model.calls import Call, Endpoint
from memcore.model.errors import CapError, ModelError, StepError
from memcore.model.text import well_formed
from memcore.pipeline import scope

if TYPE_CHECKING:
    import openai

MIN_KEY_CHARACTERS = 8
Result = TypeVar("Result")
Fields = dict[str, Any]
"""Of a call, as far as they are known."""


class Ledger(Protocol):
    def find(self, key: str) -> Call | None: ...

    def record(self, call: Call) -> None: ...


def estimate_tokens(text: str) -> int:
    """Near enough for most tokenizers, in most scripts."""
    return len(text.encode(errors="replace")) // 4 + 1


class Client:
    def __init__(self, endpoint: Endpoint, ledger: Ledger | None = None) -> None:
        self.endpoint, self._ledger = endpoint, ledger
        self._address, self._key = endpoint.resolved()
        self._given_up: set[str] = set()
        self._spent = 0
        self._stop: ModelError | None = None
        self._lock = threading.Lock()
        self._slots = threading.Semaphore(endpoint.concurrency)

    def chat(
        self, task: str, model: str, instructions: str, data: str, schema: dict[str, Any], read: Callable[[str], Result]
    ) -> Result:
        """`read` makes sense of the reply. If it raises, or reports a failure, the reply is not used again."""

        def send(fields: Fields) -> None:
            while (
                reply := self._complete(refusals.request(model, instructions, data, schema, self._given_up), fields)
            ) is None:
                fields["retries"] += 1
            _take_reply(reply, fields)

        return self._call({"task": task, "model": model, "instructions": instructions, "data": data}, send, read)

    def embed(self, model: str, texts: list[str], read: Callable[[str], Result]) -> Result:
        def send(fields: Fields) -> None:
            create = self._openai.embeddings.with_raw_response.create
            reply = self._request(lambda: create(model=model, input=texts, encoding_format="float"), fields)
            fields["reply"] = json.dumps(reply.get("data"))

        return self._call({"task": "embed", "model": model, "instructions": "", "data": json.dumps(texts)}, send, read)

    def _call(self, prompt: dict[str, str], send: Callable[[Fields], None], read: Callable[[str], Result]) -> Result:
        here = scope.current()
        key = hashlib.sha256(json.dumps([self._address, prompt]).encode()).hexdigest()
        known = self._ledger.find(key) if self._ledger else None
        fields: Fields = (
            {"reply": known.reply, "reasoning": known.reasoning, "cached": True} if known else {"retries": 0}
        )
        if not known:
            self._spend(guess := estimate_tokens(prompt["instructions"] + prompt["data"]), may_stop=True)
        reported = len(here.failures)
        try:
            if not known:
                self._send(send, fields, guess)
            return read(fields["reply"])
        except (StepError, ModelError) as error:
            fields["failure"] = str(error)
            raise
        finally:
            fields.setdefault("failure", next((failure.reason for failure in here.failures[reported:]), None))
            where = {"id": uuid.uuid4().hex[:12], "key": key, "first_step": here.first, "last_step": here.last}
            if self._ledger and (fields["failure"] or "reply" in fields):
                self._ledger.record(
                    Call(**prompt, **fields, **where, created_at=datetime.now(UTC).replace(tzinfo=None))
                )

    def _send(self, send: Callable[[Fields], None], fields: Fields, guess: int) -> None:
        with self._slots:
            start = time.monotonic()
            try:
                send(fields)
            except ModelError as error:
                self._stop = error  # so that the other threads ask no more
                raise
            finally:
                fields["seconds"] = round(time.monotonic() - start, 3)
                if "reply" in fields and not fields.get("prompt_tokens"):  # a server that does not count
                    fields.update(prompt_tokens=guess, reply_tokens=estimate_tokens(fields["reply"]))
                tokens = fields.get("prompt_tokens", 0), fields.get("reply_tokens", 0)
                self._spend(sum(tokens) - guess)
                if self.endpoint.prices:
                    fields["cost"] = (
                        sum(count * price for count, price in zip(tokens, self.endpoint.prices, strict=True)) / 1e6
                    )

    def _spend(self, tokens: int, may_stop: bool = False) -> None:
        with self._lock:
            if may_stop and self._stop:
                raise self._stop
            if may_stop and (cap := self.endpoint.max_tokens) and self._spent + tokens > cap:
                raise CapError(
                    f"Stopped at the cap of {cap:,} tokens. What is done is kept, and the same again goes on."
                )
            self._spent += tokens

    def _complete(self, request: dict[str, Any], fields: Fields) -> dict[str, Any] | None:
        """None if it is worth asking again, with less."""
        try:
            return self._request(lambda: self._openai.chat.completions.with_raw_response.create(**request), fields)
        except _Refused as refused:
            if given_up := refusals.concession(request, str(refused)):
                self._given_up.add(given_up)
                return None
            raise (TooLong if refusals.TOO_LONG.search(str(refused)) else StepError)(str(refused)) from None

    def _request(self, make: Callable[[], Any], fields: Fields) -> dict[str, Any]:
        """The openai package itself retries a 429, a 5xx and a timeout, with back-off."""
        import openai

        try:
            response = make()
        except openai.APITimeoutError:
            fields["retries"] += self.endpoint.retries
            raise StepError(f"No reply came within {self.endpoint.timeout:g} seconds.") from None
        except openai.APIConnectionError:
            raise ModelError(
                f"Cannot reach the model at {self._host}. Is OPENAI_BASE_URL right, and the server up?"
            ) from None
        except openai.APIStatusError as error:
            fields["retries"] += int(error.request.headers.get("x-stainless-retry-count", 0))
            raise self._meaning(error.status_code, self._clean(error.response.text)[:500]) from None
        fields["retries"] += response.retries_taken
        try:
            reply = json.loads(self._clean(response.text))
            usage = reply.get("usage") or {}
            fields.update(
                prompt_tokens=int(usage.get("prompt_tokens") or 0),
                reply_tokens=int(usage.get("completion_tokens") or 0),
            )
        except (ValueError, TypeError, AttributeError, RecursionError):
            raise ModelError(
                f"What answers at {self._host} is not an OpenAI-compatible server. Is /v1 missing?"
            ) from None
        return dict(reply)

    def _meaning(self, status: int, body: str) -> StepError | ModelError:
        said = " ".join(body.split())
        if status in (401, 403):
            return ModelError(f"{self._host} refused the key ({status}). Check OPENAI_API_KEY.")
        if status == 404 or refusals.NO_SUCH_MODEL.search(body):
            return ModelError(f"{self._host} has no such model, or the address lacks /v1. It says: {said}")
        if status == 402 or refusals.OUT_OF_CREDIT.search(body):
            return ModelError(f"The account at {self._host} has no credit left.")
        is_refusal = status in (400, 413, 422) or refusals.TOO_LONG.search(body)
        return (_Refused if is_refusal else StepError)(f"The server answered {status}: {said}")

    def _clean(self, text: str) -> str:
        """Some servers repeat the key. A short one is a placeholder, and may be an ordinary word."""
        return text.replace(self._key, "[key]") if len(self._key) >= MIN_KEY_CHARACTERS else text

    @property
    def _host(self) -> str:
        return urlsplit(self._address).netloc.rpartition("@")[2]

    @cached_property
    def _openai(self) -> "openai.OpenAI":
        import openai

        if not self._address.startswith(("http://", "https://")) or not (
            self._key.isascii() and self._key.isprintable()
        ):
            raise ModelError("The endpoint's address must start with http:// or https://, and its key be plain ASCII.")
        if not self._key and self._host == "api.openai.com":
            raise ModelError("Set OPENAI_API_KEY or, for a server of your own, OPENAI_BASE_URL.")
        limits = self.endpoint
        return openai.OpenAI(
            base_url=self._address, api_key=self._key or "none", timeout=limits.timeout, max_retries=limits.retries
        )


class _Refused(StepError):
    pass


def _take_reply(reply: dict[str, Any], fields: Fields) -> None:
    try:
        [choice, *_] = reply["choices"]
        message = choice["message"]
        content, reasoning = (
            message.get("content") or "",
            message.get("reasoning_content") or message.get("reasoning") or "",
        )
        if isinstance(content, list):
            content = "".join(part.get("text", "") for part in content)
    except (KeyError, TypeError, ValueError, AttributeError):
        fields["reply"] = json.dumps(reply)
        raise StepError("The server's reply has no message in it.") from None
    fields.update(
        reply=well_formed(str(content or message.get("refusal") or "")), reasoning=well_formed(str(reasoning))
    )
    if message.get("refusal") or choice.get("finish_reason") == "content_filter":
        raise StepError("The model refused.")
    if choice.get("finish_reason") == "length":
        raise TooLong("The reply was cut off.")
