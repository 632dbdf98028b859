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
"""Our instructions and a short reply would fill a smaller one."""


class Endpoint(Record):
    """How to reach an OpenAI-compatible server, and how far to use it. None of this is stored."""

    base_url: str | None = Field(default=None, repr=False)
    api_key: SecretStr | None = None
    """With neither, both come from the environment. Its key never goes to any other address."""
    max_tokens: int | None = Field(default=None, ge=1)
    """For all that one workspace does, prompts and replies together."""
    concurrency: int = Field(default=4, ge=1, le=64)
    timeout: float = Field(default=120.0, gt=0)
    retries: int = Field(default=4, ge=0)
    prices: tuple[float, float] | None = None
    """For a million tokens of prompt, and of reply."""
    context: int | None = Field(default=None, ge=SMALLEST_CONTEXT)
    """The tokens that the server holds at once, prompt and reply together. A longer prompt is not sent."""
    reply_limit: int | None = Field(default=None, ge=1)
    """The tokens of one reply, thinking included. If None, it is raised for a model that turns out to think."""
    reasoning_effort: ReasoningEffort | None = None

    def resolved(self) -> tuple[str, str]:
        """The address and the key."""
        own = (os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com/v1").rstrip("/")
        address = (self.base_url or own).rstrip("/")
        key = (
            self.api_key.get_secret_value() if self.api_key else os.environ.get("OPENAI_API_KEY", "") * (address == own)
        )
        return address, key.strip()

    def host(self) -> str:
        """With its port, and without any password."""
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
    """A hash of the server, the model and the prompt, by which a reply is found again."""
    server: str
    task: str
    model: str
    first_step: int
    last_step: int
    instructions: str
    data: str
    reply: str = ""
    """As it came, with any fence or think block."""
    reasoning: str = ""
    failure: str | None = None
    prompt_tokens: int = 0
    reply_tokens: int = 0
    seconds: float = 0
    retries: int = 0
    cost: float | None = None
    cached: bool = False
    created_at: datetime
