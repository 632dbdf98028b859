"""A secret in a memory is a fault, whether or not it was said."""

from memcore.analysis.audit.exact import RELIABILITY
from memcore.analysis.audit.support import Support
from memcore.language import secrets
from memcore.model.units import Span


def check(memory: str, evidence: tuple[Span, ...]) -> Support | None:
    if not (found := secrets.find(memory)):
        return None
    reason, words = f"It holds {found[0].what}.", tuple((secret.start, secret.end) for secret in found)
    return Support(verdict="flagged", risk=RELIABILITY, kind="secret", reason=reason, words=words, evidence=evidence)
