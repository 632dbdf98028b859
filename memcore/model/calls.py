"""Calls to a large model: where they go, and what is kept of each."""

import os
from datetime import datetime
from typing import Literal
from urllib.parse import urlsplit

from pydantic import Field, SecretStr

from memcore.model.errors import ModelError
from memcore.model.record import Record

ReasoningEffort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
SMALLEST_CONTEXT = 1024
"""In a smaller context window, our instructions and a short reply would leave no room for data."""


class Endpoint(Record):
    """How to reach an OpenAI-compatible server, and the limits on using it. None of this is stored."""

    base_url: str | None = Field(default=None, repr=False)
    api_key: SecretStr | None = None
    """If neither is set, both come from the environment. OPENAI_API_KEY is sent only to the environment's address."""
    max_tokens: int | None = Field(default=None, ge=1)
    """The cap on all the tokens that one workspace uses, counting both prompts and replies."""
    concurrency: int = Field(default=4, ge=1, le=64)
    timeout: float = Field(default=120.0, gt=0)
    retries: int = Field(default=4, ge=0)
    prices: tuple[float, float] | None = None
    """The price of a million prompt tokens, and of a million reply tokens."""
    context: int | None = Field(default=None, ge=SMALLEST_CONTEXT)
    """The server's context window in tokens, for prompt and reply together. A longer prompt is not sent."""
    reply_limit: int | None = Field(default=None, ge=1)
    """The most tokens in one reply, reasoning included. If None, the default is raised for a reasoning model."""
    reasoning_effort: ReasoningEffort | None = None

    def resolved(self) -> tuple[str, str]:
        """The base URL and the API key, with the environment's values as defaults."""
        own = (os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com/v1").rstrip("/")
        address = (self.base_url or own).rstrip("/")
        key = (
            self.api_key.get_secret_value() if self.api_key else os.environ.get("OPENAI_API_KEY", "") * (address == own)
        )
        return address, key.strip()

    def host(self) -> str:
        """The server's host and port, without any user name or password."""
        try:
            parts = urlsplit(self.resolved()[0])
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or " " in parts.netloc:
                raise ValueError
        except ValueError:
            raise ModelError("The endpoint's address should look like http://127.0.0.1:8080/v1.") from None
        return parts.netloc.rpartition("@")[2]


class Call(Record):
    id: str
    key: str
    """The cache key: a hash of the server, the model and the prompt."""
    server: str
    task: str
    model: str
    first_step: int
    last_step: int
    instructions: str
    data: str
    reply: str = ""
    """The raw reply, including any code fence or <think> block."""
    reasoning: str = ""
    response: str | None = None
    """For another memory system's call, the server's whole JSON, which the cache gives back."""
    failure: str | None = None
    prompt_tokens: int = 0
    reply_tokens: int = 0
    seconds: float = 0
    retries: int = 0
    cost: float | None = None
    cached: bool = False
    created_at: datetime
