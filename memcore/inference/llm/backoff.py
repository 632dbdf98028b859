"""How long to wait when a busy server sends no Retry-After. The openai package's own waits add up to only 7 seconds."""

import random
import re
from typing import TYPE_CHECKING

from memcore.inference.llm import refusals

if TYPE_CHECKING:
    import httpx2

FIRST_WAIT, LONGEST_WAIT = 10, 60
"""In seconds. Most rate limits are per minute, so the retries must span more than a minute."""
WAIT_IN_BODY = re.compile(r'(?:(?:retry|try again) in |"retryDelay":\s*")(\d+(?:\.\d+)?)s', re.IGNORECASE)


def advise(response: "httpx2.Response") -> None:
    """A response hook that adds the retry headers that the server left out. The openai package then obeys them."""
    if response.status_code not in refusals.BUSY_STATUSES:
        return
    said, headers = response.read().decode(errors="replace"), response.headers
    if refusals.OUT_OF_CREDIT.search(said):
        headers["x-should-retry"] = "false"
    elif "retry-after" not in headers and "retry-after-ms" not in headers:
        tries = int(response.request.headers.get("x-stainless-retry-count", 0))
        asked = float(found[1]) if (found := WAIT_IN_BODY.search(said)) else 0
        wait = min(FIRST_WAIT * 2**tries, LONGEST_WAIT) * random.uniform(1, 1.2)  # so threads do not retry together
        headers["retry-after"] = f"{max(asked, wait):.3f}"
