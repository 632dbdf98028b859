"""Parses an endpoint's URL as people paste it: it may end in /chat/completions, or have a query, as Azure's does."""

import re
from urllib.parse import parse_qsl, quote, urlsplit

OPERATION = re.compile(r"/(chat/completions|embeddings|responses)$")
AZURE_PATH = re.compile(r"(?:(?P<prefix>.*)/openai(?:/deployments/(?P<deployment>[^/]+))?)?")
SECRET_PARAMETER = re.compile(r"key|code|token|sig|secret", re.IGNORECASE)


class Address:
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
