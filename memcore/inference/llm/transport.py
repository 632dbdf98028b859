"""Sends the HTTP requests, through the openai package."""

import json
import re
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, quote, quote_plus, urlsplit

from memcore.inference.llm import completion, refusals
from memcore.inference.llm.chat_request import LIMIT_THIS_TIME, ChatRequest, concession
from memcore.inference.llm.completion import Exchange
from memcore.language.secrets import SHORTEST_KEY
from memcore.model.calls import Endpoint
from memcore.model.errors import ModelError, StepError

if TYPE_CHECKING:
    import openai

OPERATION = re.compile(r"/(chat/completions|embeddings|responses)$")
AZURE_PATH = re.compile(r"(?:(?P<prefix>.*)/openai(?:/deployments/(?P<deployment>[^/]+))?)?")
SECRET_PARAMETER = re.compile(r"key|code|token|sig|secret", re.IGNORECASE)


class Address:
    """An endpoint's URL as people paste it: it may end in /chat/completions, or have a query, as Azure's does."""

    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        self._origin = f"{parts.scheme}://{parts.netloc}"
        self._path = OPERATION.sub("", parts.path.rstrip("/"))
        self.query = dict(parse_qsl(parts.query, keep_blank_values=True))
        self.is_azure = "api-version" in self.query
        self.secrets = [value for name, value in self.query.items() if SECRET_PARAMETER.search(name)]

    def base_url(self, model: str, *, embeds: bool) -> str:
        """Azure chooses the model by the path. A deployment in the address is the chat model's, not the embedder's."""
        azure = AZURE_PATH.fullmatch(self._path) if self.is_azure else None
        if not azure or (azure["deployment"] and not embeds):
            return self._origin + self._path
        return f"{self._origin}{azure['prefix'] or ''}/openai/deployments/{quote(model, safe='')}"


class Transport:
    """Raises StepError if only one call failed, and ModelError if every call would fail."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint, self._host = endpoint, endpoint.host()
        url, self._key = endpoint.resolved()
        self._address = Address(url)
        self._given_up: set[str] = set()
        self._clients: dict[str, openai.OpenAI] = {}

    def chat(self, request: ChatRequest, exchange: Exchange) -> None:
        create = self._client(request.model, embeds=False).chat.completions.with_raw_response.create
        try:
            response = self._negotiate(create, request, exchange)
            completion.read_message(response, request, self._endpoint.context, exchange)
        except refusals.StillThinking:
            exchange.reply_tokens = exchange.reply_tokens or request.reply_limit
            raise refusals.StillThinking(
                f"The model spent its {exchange.reply_tokens:,} tokens of reply on thinking."
                " Lower --reasoning-effort, or raise --reply-limit or the server's context."
            ) from None

    def embed(self, model: str, texts: list[str], exchange: Exchange) -> None:
        create = self._client(model, embeds=True).embeddings.with_raw_response.create
        body = {"model": model, "input": texts, "encoding_format": "float"}
        exchange.reply = json.dumps(self._send(create, body, exchange).get("data"))

    def relay(self, operation: str, request: dict[str, Any], exchange: Exchange) -> dict[str, Any]:
        """Sends another program's request as it is, and returns the response."""
        client = self._client(str(request.get("model")), embeds=operation == "embeddings")
        resources: dict[str, Any] = {"chat/completions": client.chat.completions, "embeddings": client.embeddings}
        create = (resources.get(operation) or client.responses).with_raw_response.create
        placeholder = {"messages" if operation == "chat/completions" else "input": request.get("input", [])}
        if operation == "embeddings":  # or the package would ask for base64, which the program may not expect
            placeholder["encoding_format"] = request.get("encoding_format", "float")
        return self._send(lambda **body: create(model="", **placeholder, extra_body=body), request, exchange)

    def _negotiate(self, create: Callable[..., Any], request: ChatRequest, exchange: Exchange) -> dict[str, Any]:
        given_up = set(self._given_up)
        while True:
            body = request.body(given_up)
            try:
                response = self._send(create, body, exchange)
            except refusals.Refused as refused:
                complaint = str(refused)
                if not (conceded := concession(body, complaint)):
                    raise (refusals.TooLong if refusals.is_too_long(complaint) else StepError)(complaint) from None
                given_up.add(conceded)
                exchange.retries += 1
            else:
                self._given_up |= given_up - {LIMIT_THIS_TIME}  # success shows that these were the cause
                return response

    def _send(self, create: Callable[..., Any], body: dict[str, Any], exchange: Exchange) -> dict[str, Any]:
        """The package itself retries a 429, a 5xx and a timeout, with back-off."""
        import openai

        try:
            raw = create(**body)
        except openai.APITimeoutError:
            exchange.retries += self._endpoint.retries
            raise StepError(f"No reply came within {self._endpoint.timeout:g} seconds.") from None
        except openai.APIConnectionError:
            raise ModelError(
                f"Cannot reach the model at {self._host}. Is the address right, and the server up?"
            ) from None
        except openai.APIStatusError as error:
            exchange.retries += int(error.request.headers.get("x-stainless-retry-count", 0))
            raise self._meaning(error.status_code, error.response.text, body) from None
        exchange.retries += raw.retries_taken
        try:
            response: dict[str, Any] = json.loads(self._clean(raw.text))
            completion.read_usage(response, exchange)
        except (ValueError, TypeError, AttributeError, OverflowError, RecursionError):
            raise ModelError(
                f"The service at {self._host} is not an OpenAI-compatible server. Is /v1 missing?"
            ) from None
        if isinstance(fault := response.get("error"), dict) and not response.get("choices"):
            # A gateway may send its 200 before the model behind it has answered.
            raise self._meaning(code if isinstance(code := fault.get("code"), int) else 200, raw.text, body)
        return response

    def _meaning(self, status: int, said: str, body: dict[str, Any]) -> StepError | ModelError:
        return refusals.meaning(self._host, status, self._clean(said), json.dumps(body, ensure_ascii=False))

    def _clean(self, text: str) -> str:
        """Some servers repeat the key, or the address with a key in it."""
        for key in (self._key, *self._address.secrets):
            for spelling in {key, key.replace("/", "\\/"), json.dumps(key)[1:-1], quote_plus(key)}:
                text = text.replace(spelling, "[key]") if len(key) >= SHORTEST_KEY else text
        return text

    def _client(self, model: str, *, embeds: bool) -> "openai.OpenAI":
        if (url := self._address.base_url(model, embeds=embeds)) not in self._clients:
            self._clients[url] = self._openai.with_options(base_url=url)
        return self._clients[url]

    @cached_property
    def _openai(self) -> "openai.OpenAI":
        import openai

        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelError("The API key contains invalid characters. Was it pasted whole?")
        if not self._key and self._host == "api.openai.com":
            raise ModelError("Set OPENAI_API_KEY or, for a server of your own, OPENAI_BASE_URL.")
        key, is_azure = self._key or "none", self._address.is_azure
        return openai.OpenAI(
            api_key=key,
            timeout=self._endpoint.timeout,
            max_retries=self._endpoint.retries,
            default_query=self._address.query,
            default_headers={"api-key": key} if is_azure else None,
            # A redirect to another host would drop the Authorization header, but not Azure's.
            http_client=openai.DefaultHttpxClient(
                event_hooks={"response": [refusals.add_retry_headers]}, follow_redirects=not is_azure
            ),
        )
