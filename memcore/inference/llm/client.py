"""Makes one call to the endpoint. It uses the cache if it can, keeps within the token cap, and records the call."""

import hashlib
import json
import time
import uuid
from collections.abc import Callable
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from memcore.inference.llm import refusals, scope, sizes
from memcore.inference.llm.chat_request import ChatRequest
from memcore.inference.llm.completion import Exchange
from memcore.inference.llm.meter import Meter
from memcore.inference.llm.transport import Transport
from memcore.model.calls import Call, Endpoint
from memcore.model.errors import CapError, ModelError, StepError
from memcore.model.events import Failed

Result = TypeVar("Result")
REPLY_LIMIT, THINKING_REPLY_LIMIT = 4096, 32_768
"""The lower limit is tried first, since it stops a small model that loops and counts less against a rate limit."""
MOST_FRUITLESS_CALLS = 3
"""A call may end in only reasoning, or a busy server, by chance. Each is slow or costly, so a series stops the work."""


class Ledger(Protocol):
    def find(self, key: str) -> Call | None:
        """A successful call with this key or, if there is none, the last failed one."""

    def keys(self, server: str) -> set[str]:
        """The keys of the successful calls to this server."""

    def record(self, *calls: Call) -> None: ...


class Prompt(NamedTuple):
    task: str
    model: str
    instructions: str
    data: str


@dataclass(frozen=True)
class Items(Generic[Result]):
    """What was read from a reply that is a list, of which only some items may be usable."""

    usable: list[Result]
    failures: list[Failed]


class Client:
    def __init__(self, endpoint: Endpoint, ledger: Ledger | None = None, meter: Meter | None = None) -> None:
        self.endpoint, self.ledger, self.meter = endpoint, ledger, meter or Meter(endpoint.max_tokens)
        self.transport = Transport(endpoint)
        self._reply_limit = endpoint.reply_limit or REPLY_LIMIT
        self._fruitless = 0
        self._stop: ModelError | None = None

    def chat(
        self, prompt: Prompt, schema: dict[str, Any], read: Callable[[str], Result], may_split: bool = False
    ) -> Result:
        """`read` parses the reply. If it raises, or returns `Items` with failures, the reply is never reused.

        With `may_split`, a prompt that was too long before raises TooLong at once, so the caller can split it.
        """
        limit = self._reply_limit
        try:
            result = self._call(prompt, partial(self._send_chat, prompt, schema, limit), read, may_split)
        except (refusals.StillThinking, refusals.Busy) as error:
            if isinstance(error, refusals.StillThinking) and limit == REPLY_LIMIT and not self.endpoint.reply_limit:
                self._reply_limit = THINKING_REPLY_LIMIT
                return self.chat(prompt, schema, read, may_split)
            self._fruitless += 1
            if self._fruitless < MOST_FRUITLESS_CALLS:
                raise
            self._stop = ModelError(f"Stopped after {MOST_FRUITLESS_CALLS} calls in a row without an answer. {error}")
            raise self._stop from None
        self._fruitless = 0
        return result

    def embed(self, model: str, texts: list[str], read: Callable[[str], Result]) -> Result:
        prompt = Prompt("embed", model, "", json.dumps(texts))
        return self._call(prompt, partial(self._pay, prompt, 0, partial(self.transport.embed, model, texts)), read)

    def cost(self, task: str, exchange: Exchange) -> float | None:
        prices = None if task == "embed" else self.endpoint.prices
        return (exchange.prompt_tokens * prices[0] + exchange.reply_tokens * prices[1]) / 1e6 if prices else None

    def _call(
        self, prompt: Prompt, send: Callable[[Exchange], None], read: Callable[[str], Result], may_split: bool = False
    ) -> Result:
        key = self._key(prompt)
        known = self.ledger.find(key) if self.ledger else None
        if known and known.failure and may_split and refusals.is_too_long(known.failure):
            raise refusals.TooLong(known.failure)
        known = known if known and _is_reusable(known) else None
        if self._stop and not known:
            raise self._stop
        exchange = Exchange(known.reply, known.reasoning) if known else Exchange()
        start = time.monotonic()
        try:
            if not known:
                send(exchange)
            result = read(exchange.reply)
        except (StepError, ModelError) as error:
            if not isinstance(error, CapError):
                self._record(prompt, key, exchange, start, bool(known), str(error))
            self._stop = error if isinstance(error, ModelError) else self._stop  # stops the other threads too
            raise
        failure = result.failures[0].reason if isinstance(result, Items) and result.failures else None
        self._record(prompt, key, exchange, start, bool(known), failure)
        return result

    def _key(self, prompt: Prompt) -> str:
        """The cache key. Reasoning effort is part of it only if set, so keys from earlier releases still match."""
        effort = None if prompt.task == "embed" else self.endpoint.reasoning_effort
        parts = [self.endpoint.resolved()[0], prompt, *([effort] if effort else [])]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()

    def _send_chat(self, prompt: Prompt, schema: dict[str, Any], limit: int, exchange: Exchange) -> None:
        if context := self.endpoint.context:
            limit = min(limit, sizes.room_for_reply(prompt.instructions + prompt.data, context))
        effort = self.endpoint.reasoning_effort
        request = ChatRequest(prompt.model, prompt.instructions, prompt.data, schema, limit, effort)
        self._pay(prompt, limit, partial(self.transport.chat, request), exchange)

    def _pay(self, prompt: Prompt, reply_limit: int, send: Callable[[Exchange], None], exchange: Exchange) -> None:
        with self.meter.room_for(guess := sizes.estimate_tokens(prompt.instructions + prompt.data), reply_limit):
            try:
                send(exchange)
            finally:
                if (exchange.reply or exchange.reply_tokens) and not exchange.prompt_tokens:  # no usage was reported
                    exchange.prompt_tokens = guess
                    if prompt.task != "embed" and not exchange.reply_tokens:
                        exchange.reply_tokens = sizes.estimate_tokens(exchange.reasoning + exchange.reply)
                self.meter.spend(exchange.prompt_tokens + exchange.reply_tokens)

    def _record(
        self, prompt: Prompt, key: str, exchange: Exchange, start: float, cached: bool, failure: str | None
    ) -> None:
        first_step, last_step = scope.steps()
        call = Call(
            **prompt._asdict(),
            **asdict(exchange),
            id=uuid.uuid4().hex[:12],
            key=key,
            server=self.endpoint.host(),
            first_step=first_step,
            last_step=last_step,
            failure=failure,
            seconds=round(time.monotonic() - start, 3),
            cost=self.cost(prompt.task, exchange),
            cached=cached,
            created_at=datetime.now(UTC).replace(tzinfo=None),
        )
        if self.ledger:
            self.ledger.record(call)


def _is_reusable(call: Call) -> bool:
    """Checks for truncation too, since release 0.1.0 stored the reply to a truncated prompt as a success."""
    sent = call.instructions + call.data
    is_servers_count = call.task != "embed" and call.prompt_tokens != sizes.estimate_tokens(sent)
    return not call.failure and not (is_servers_count and sizes.was_cut(sent, call.prompt_tokens))
