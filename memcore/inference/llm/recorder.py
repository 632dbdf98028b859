"""Passes another memory system's calls on to the model, through the cache and the cap, and records each."""

import hashlib
import json
import threading
import time
import uuid
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime

from memcore.inference import models
from memcore.inference.llm import relayed, sizes
from memcore.inference.llm.client import REPLY_LIMIT, Client
from memcore.inference.llm.completion import Exchange
from memcore.inference.llm.relayed import Body, FreshIds
from memcore.model.calls import Call
from memcore.model.errors import CapError, MemLensError, ModelError, StepError

TASKS = {"chat/completions": "chat", "responses": "chat", "embeddings": "embed"}
"""The task that a call is filed under, by the last part of its URL."""
LOCAL_EMBEDDER = "local"
"""A system that asks for this embedding model gets MemLens's own, so a server that only chats is enough."""
RAISED_AFTER = "The system raised an error after this reply."
MOST_CALLS = 2_000
"""A system that makes more calls for one batch of messages is in a loop."""


class Recorder:
    """Its calls come on the server's threads, between a `begin` and an `end` on the thread that drives the system."""

    def __init__(self, client: Client, embedder: str) -> None:
        self._client, self._embedder, self._lock = client, embedder, threading.Lock()
        self._known = client.ledger.keys(client.endpoint.host()) if client.ledger else set()
        """The cache's keys. Asking the database about each call would cost more than a fast model does."""
        self._unsaved: list[Call] = []
        self._calls: list[Call] = []
        self._steps, self._recorded = (0, 0), list[Call]()
        self._served: dict[str, Call] = {}
        """The recorded call that each prompt got since `begin`. A system that retries must get the same again."""
        self._last_reply: Call | None = None
        """The step's latest chat call, which `end` may yet mark as failed."""
        self._stop: MemLensError | None = None
        self.had_a_new_prompt = False
        """Whether, since `begin`, a prompt was not among the recorded ones."""

    def begin(self, first: int, last: int, recorded: Sequence[Call] = ()) -> None:
        """To rebuild, give the calls that these steps made at first. Their replies serve even a prompt that differs."""
        self._steps, self._calls, self.had_a_new_prompt = (first, last), [], False
        self._recorded, self._served = [call for call in recorded if call.task == "chat"], {}

    def end(self, *, has_raised: bool = False) -> list[Call]:
        """Returns the calls that failed and were not then repeated with success. Raises what must stop the run.

        If the system raised though no call failed, its last reply is marked, or a retry would get it from the cache.
        """
        failed = [call for call in {call.key: call for call in self._calls}.values() if call.failure]
        with self._lock:
            last, self._last_reply = self._last_reply, None
            if has_raised and not failed and last and last in self._unsaved:
                self._unsaved[self._unsaved.index(last)] = last.model_copy(update={"failure": RAISED_AFTER})
        if stop := self._stop:
            self._stop = None
            raise stop
        return failed

    def save(self, *, is_final: bool = True) -> None:
        with self._lock:
            held = None if is_final else self._last_reply
            calls = [call for call in self._unsaved if call is not held]
            self._unsaved = [call for call in self._unsaved if call is held]
        if calls and self._client.ledger:
            self._client.ledger.record(*calls)
            self._known.update(call.key for call in calls if not call.failure)

    def relay(self, operation: str, request: Body, shape: str | None = None) -> Body:
        """Returns the model's response, or raises the reason why there is none."""
        try:
            if self._stop:
                raise self._stop
            if len(self._calls) >= MOST_CALLS:
                raise ModelError(f"Stopped: the system made {MOST_CALLS:,} calls to the model for one step.")
            return self._relay(operation, request, shape)
        except StepError:
            raise
        except MemLensError as error:
            self._stop = error
            raise

    def _relay(self, operation: str, request: Body, shape: str | None) -> Body:
        task, ids = TASKS[operation], FreshIds(sent := json.dumps(request, sort_keys=True))
        address = self._client.endpoint.resolved()[0]
        key = hashlib.sha256(
            f"{address} {operation} {ids.numbered(sent) if task == 'chat' else sent}".encode()
        ).hexdigest()
        exchange, start, response = Exchange(), time.monotonic(), None
        failure: str | None = None
        if known := (task == "chat" and self._as_recorded(key)) or self._cached(key):
            response, failure = known.response and json.loads(ids.restored(known.response)), known.failure
        else:
            try:
                response = self._send(operation, request, exchange)
                failure = relayed.fault_in(request, response) or relayed.fault_in_shape(response, shape)
            except CapError:
                raise
            except (StepError, ModelError) as error:
                failure = str(error)
                self._stop = error if isinstance(error, ModelError) else self._stop
        exchange.reply, exchange.reasoning = relayed.reply_of(response) if response else ("", "")
        instructions, data = relayed.prompt_of(request)
        call = Call(
            **asdict(exchange),
            id=uuid.uuid4().hex[:12],
            key=known.key if known else key,
            server=self._client.endpoint.host(),
            task=task,
            model=str(request.get("model")),
            first_step=self._steps[0],
            last_step=self._steps[1],
            instructions=instructions,
            data=data,
            response=ids.numbered(json.dumps(response)) if response else None,
            failure=failure,
            seconds=round(time.monotonic() - start, 3),
            cost=self._client.cost(task, exchange),
            cached=bool(known),
            created_at=datetime.now(UTC).replace(tzinfo=None),
        )
        with self._lock:
            self._calls.append(call)
            self._unsaved.append(call)
            self._last_reply = call if task == "chat" else self._last_reply
        if not response:
            raise StepError(failure)
        return dict(response)

    def _as_recorded(self, key: str) -> Call | None:
        """The recorded call with this prompt or, since a prompt may hold today's date, the next that is unused."""
        with self._lock:
            if key in self._served or not self._recorded:
                return self._served.get(key)
            same = next((call for call in self._recorded if call.key == key), None)
            self.had_a_new_prompt |= not same
            self._recorded.remove(call := same or self._recorded[0])
            self._served[key] = call
            return call

    def _cached(self, key: str) -> Call | None:
        if any(call.key == key and call.task == "chat" for call in self._calls):
            return None  # the system asks again because it could not use that reply
        call = self._client.ledger.find(key) if self._client.ledger and key in self._known else None
        return call if call and call.response and not call.failure else None

    def _send(self, operation: str, request: Body, exchange: Exchange) -> Body:
        if operation == "embeddings" and request.get("model") == LOCAL_EMBEDDER:
            return self._embed_here(request["input"])
        guess = sizes.estimate_tokens("".join(relayed.prompt_of(request)))
        with self._client.meter.room_for(guess, 0 if operation == "embeddings" else REPLY_LIMIT):
            response = self._client.transport.relay(operation, request, exchange)
            if not exchange.prompt_tokens:  # no usage was reported
                exchange.prompt_tokens = guess
                exchange.reply_tokens = (
                    0 if "data" in response else sizes.estimate_tokens("".join(relayed.reply_of(response)))
                )
            self._client.meter.spend(exchange.prompt_tokens + exchange.reply_tokens)
        return response

    def _embed_here(self, texts: str | list[str]) -> Body:
        vectors = models.Embedder(self._embedder).embed([texts] if isinstance(texts, str) else texts)
        data = [{"object": "embedding", "index": i, "embedding": each.tolist()} for i, each in enumerate(vectors)]
        return {
            "object": "list",
            "model": LOCAL_EMBEDDER,
            "data": data,
            "usage": {"prompt_tokens": 0, "total_tokens": 0},
        }
