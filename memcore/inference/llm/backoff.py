"""How long to wait for a busy server that does not say. The openai package's own waits add up to 7 seconds."""

import random
import re
from typing import TYPE_CHECKING

from memcore.inference.llm import refusals

if TYPE_CHECKING:
    import httpx2

FIRST_WAIT, LONGEST_WAIT = 10, 60
"""Seconds. Most rates are counted by the minute, so the retries must outlast one."""
WAIT_IN_BODY = re.compile(r'(?:(?:retry|try again) in |"retryDelay":\s*")(\d+(?:\.\d+)?)s', re.IGNORECASE)


def advise(response: "httpx2.Response") -> None:
    """A response hook. It adds the headers that the server left out, and the package's retries obey them."""
    if response.status_code not in refusals.BUSY_STATUSES:
        return
    said, headers = response.read().decode(errors="replace"), response.headers
    if refusals.OUT_OF_CREDIT.search(said):
        headers["x-should-retry"] = "false"
    elif "retry-after" not in headers and "retry-after-ms" not in headers:
        tries = int(response.request.headers.get("x-stainless-retry-count", 0))
        asked = float(found[1]) if (found := WAIT_IN_BODY.search(said)) else 0
        wait = min(FIRST_WAIT * 2**tries, LONGEST_WAIT) * random.uniform(1, 1.2)  # or all the threads return at once
        headers["retry-after"] = f"{max(asked, wait):.3f}"
