"""What a server means when it refuses a request. Each words its refusals differently, and picks its own status."""

import random
import re
from typing import TYPE_CHECKING

from memcore.model.errors import ModelError, StepError

if TYPE_CHECKING:
    import httpx2

TOO_LONG = re.compile(
    r"context[ _-]?(length|size|window|limit)|too many tokens|maximum (context|model length)"
    r"|(prompt|input|request) (\(\d+ tokens\) )?(is )?too (long|large)"
    r"|input token count.{0,20} exceeds|tokens \+ `max_new_tokens` must be",
    re.IGNORECASE,
)
BAD_KEY = re.compile(
    r"api_key_invalid|api key (not valid|expired)|(invalid|incorrect|pass a valid)[ _]api[ _]key", re.IGNORECASE
)
NO_SUCH_MODEL = re.compile(
    r"model_not_found|(invalid|unknown) model|model\b.{0,120}(not found|does not exist)", re.IGNORECASE
)
OUT_OF_CREDIT = re.compile(
    r"insufficient_quota|insufficient (credits|balance)|credit balance is too low|billing.hard.limit"
    r"|reached your specified.{0,20} usage limits",
    re.IGNORECASE,
)
NOT_SERVED = re.compile(r"location is not supported|organization has been disabled", re.IGNORECASE)
OUT_OF_REPLY_TOKENS = re.compile(r"model output limit was reached", re.IGNORECASE)
BUSY_STATUSES = (429, 503, 529)

# Only the message of a failed call is stored, so a later run recognises these two failures by their text.
CUT_OFF = "The reply was cut off."
PROMPT_CUT = "The server cut the prompt short"
FIRST_WAIT, LONGEST_WAIT = 10, 60
"""In seconds. Most rate limits are per minute, so the retries must span more than a minute."""
WAIT_IN_BODY = re.compile(r'(?:(?:retry|try again) in |"retryDelay":\s*")(\d+(?:\.\d+)?)s', re.IGNORECASE)


class Refused(StepError):
    """The server refused the request, but may accept the same prompt with other options."""


class TooLong(StepError):
    """The prompt does not fit, or the reply was cut off. Sending less data at a time may work."""


class StillThinking(StepError):
    """Reasoning used up the reply limit. Splitting does not help: a model reasons about as long over half the data."""


class Busy(StepError):
    """On every try, the server was overloaded or the account was over its rate limit."""


def is_too_long(failure: str) -> bool:
    """A 429 may also say "too many tokens", but it means the rate limit and not the prompt's length."""
    return failure.startswith((CUT_OFF, PROMPT_CUT)) or (bool(TOO_LONG.search(failure)) and " 429: " not in failure)


def meaning(host: str, status: int, said: str, sent: str) -> StepError | ModelError:
    """The error for a refusal: StepError if only this call failed, or ModelError if every call would."""

    def says(pattern: re.Pattern[str]) -> bool:
        """Some servers quote the request, and a conversation may well be about a bad key."""
        return any(found.group() not in sent for found in pattern.finditer(said))

    quote = " ".join(said.split())[:500]
    if status in (401, 403) or says(BAD_KEY):
        return ModelError(f"{host} refused the key ({status}). Check OPENAI_API_KEY.")
    if status == 404 or says(NO_SUCH_MODEL):
        return ModelError(f"{host} has no such model, or the address lacks /v1. It says: {quote}")
    if status == 402 or says(OUT_OF_CREDIT):
        return ModelError(f"The account at {host} has no credit left, or has reached its spending limit.")
    if says(NOT_SERVED):
        return ModelError(f"{host} does not serve this account. It says: {quote}")
    if says(OUT_OF_REPLY_TOKENS):
        return StillThinking()
    failure = f"The server answered {status}: {quote}"
    if status in (400, 413, 422) or is_too_long(failure):
        return Refused(failure)
    return Busy(failure) if status in BUSY_STATUSES else StepError(failure)


def add_retry_headers(response: "httpx2.Response") -> None:
    """A response hook that adds the retry headers that the server left out. The openai package then obeys them.

    That package's own waits add up to only 7 seconds.
    """
    if response.status_code not in BUSY_STATUSES:
        return
    said, headers = response.read().decode(errors="replace"), response.headers
    if OUT_OF_CREDIT.search(said):
        headers["x-should-retry"] = "false"
    elif "retry-after" not in headers and "retry-after-ms" not in headers:
        tries = int(response.request.headers.get("x-stainless-retry-count", 0))
        asked = float(found[1]) if (found := WAIT_IN_BODY.search(said)) else 0
        wait = min(FIRST_WAIT * 2**tries, LONGEST_WAIT) * random.uniform(1, 1.2)  # so threads do not retry together
        headers["retry-after"] = f"{max(asked, wait):.3f}"
