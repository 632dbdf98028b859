"""One call to the endpoint: found in the cache or else paid for, within the cap, and recorded either way."""

import hashlib
import json
import time
import uuid
from collections.abc import Callable
from dataclasses import asdict
from datetime import UTC, datetime
from functools import partial
from typing import Any, NamedTuple, Protocol, TypeVar

from memcore.engines.llm import refusals
from memcore.engines.llm.meter import Meter, estimate_tokens
from memcore.engines.llm.transport import Exchange, Transport
from memcore.model.calls import Call, Endpoint
from memcore.model.errors import CapError, ModelError, StepError
from memcore.pipeline import scope

Result = TypeVar("Result")


class Ledger(Protocol):
    def find(self, key: str) -> Call | None:
        """One that worked or, if none did, the last that failed."""

    def record(self, call: Call) -> None: ...


class Prompt(NamedTuple):
    task: str
    model: str
    instructions: str
    data: str


class Client:
    def __init__(self, endpoint: Endpoint, ledger: Ledger | None = None, meter: Meter | None = None) -> None:
        self.endpoint, self._ledger, self._meter = endpoint, ledger, meter or Meter(endpoint.max_tokens)
        self._transport = Transport(endpoint)
        self._stop: ModelError | None = None

    def chat(
        self, prompt: Prompt, schema: dict[str, Any], read: Callable[[str], Result], may_split: bool = False
    ) -> Result:
        """`read` makes sense of the reply. If it raises, or reports a failure, the reply is not used again.

        A caller that `may_split` its data is told at once if the same was too long before.
        """
        send = partial(self._transport.chat, prompt.model, prompt.instructions, prompt.data, schema)
        return self._call(prompt, send, read, may_split)

    def embed(self, model: str, texts: list[str], read: Callable[[str], Result]) -> Result:
        return self._call(
            Prompt("embed", model, "", json.dumps(texts)), partial(self._transport.embed, model, texts), read
        )

    def _call(
        self, prompt: Prompt, send: Callable[[Exchange], None], read: Callable[[str], Result], may_split: bool = False
    ) -> Result:
        key = hashlib.sha256(json.dumps([self.endpoint.resolved()[0], prompt]).encode()).hexdigest()
        known = self._ledger.find(key) if self._ledger else None
        if known and known.failure and may_split and refusals.is_too_long(known.failure):
            raise refusals.TooLong(known.failure)
        known = known if known and not known.failure else None
        if self._stop and not known:
            raise self._stop
        exchange = Exchange(known.reply, known.reasoning) if known else Exchange()
        reported = scope.current().failures
        before, start = len(reported), time.monotonic()
        try:
            if not known:
                self._pay(prompt, send, exchange)
            result = read(exchange.reply)
        except (StepError, ModelError) as error:
            if not isinstance(error, CapError):
                self._record(prompt, key, exchange, start, bool(known), str(error))
            self._stop = error if isinstance(error, ModelError) else self._stop  # so that other threads ask no more
            raise
        self._record(prompt, key, exchange, start, bool(known), reported[before].reason if reported[before:] else None)
        return result

    def _pay(self, prompt: Prompt, send: Callable[[Exchange], None], exchange: Exchange) -> None:
        with self._meter.room_for(guess := estimate_tokens(prompt.instructions + prompt.data)):
            try:
                send(exchange)
            finally:
                if exchange.reply and not exchange.prompt_tokens:  # a server that does not count
                    exchange.prompt_tokens = guess
                    exchange.reply_tokens = 0 if prompt.task == "embed" else estimate_tokens(exchange.reply)
                self._meter.spend(exchange.prompt_tokens + exchange.reply_tokens)

    def _record(
        self, prompt: Prompt, key: str, exchange: Exchange, start: float, cached: bool, failure: str | None
    ) -> None:
        here, prices = scope.current(), None if prompt.task == "embed" else self.endpoint.prices
        call = Call(
            **prompt._asdict(),
            **asdict(exchange),
            id=uuid.uuid4().hex[:12],
            key=key,
            server=self.endpoint.host(),
            first_step=here.first,
            last_step=here.last,
            failure=failure,
            seconds=round(time.monotonic() - start, 3),
            cost=(exchange.prompt_tokens * prices[0] + exchange.reply_tokens * prices[1]) / 1e6 if prices else None,
            cached=cached,
            created_at=datetime.now(UTC).replace(tzinfo=None),
        )
        if self._ledger:
            self._ledger.record(call)
