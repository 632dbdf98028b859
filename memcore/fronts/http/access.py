"""Who may use the server. Only the environment sets this, so it is the same however the server was started."""

import hmac
import ipaddress
import os
import uuid
from dataclasses import dataclass, field
from functools import cache

from itsdangerous import BadData, URLSafeTimedSerializer

from memcore.fronts.http.sessions import Session
from memcore.model.errors import InputError
from memcore.services import systems
from memcore.services.workspace import Workspace, restrict_systems

MIN_SECRET_CHARACTERS = 12
COOKIE = "memlens"
SHARED_HOURS, LOCAL_HOURS = 12, 7 * 24
"""How long a sign-in lasts. On a server with no secret it only saves typing a name."""
NEEDS_SIGN_IN = (
    "To be reached from another machine, MemLens needs sign-in. "
    "Set MEMLENS_SECRET to a shared secret, or MEMLENS_ALLOW to those who may sign in with OIDC."
)


@dataclass(frozen=True)
class Access:
    secret: str = field(default="", repr=False)
    allowed: tuple[str, ...] = ()
    """With OIDC: addresses, "@domains", or "*" for anyone whom the provider knows."""

    @classmethod
    def from_environment(cls) -> "Access":
        secret = os.environ.get("MEMLENS_SECRET", "")
        if 0 < len(secret) < MIN_SECRET_CHARACTERS:
            raise InputError(f"MEMLENS_SECRET must have at least {MIN_SECRET_CHARACTERS} characters.")
        return cls(secret, tuple(os.environ.get("MEMLENS_ALLOW", "").lower().replace(",", " ").split()))

    @property
    def is_open(self) -> bool:
        return not self.secret and not self.allowed

    def is_secret(self, given: str) -> bool:
        return bool(self.secret) and hmac.compare_digest(given.encode(), self.secret.encode())

    def allows(self, email: str) -> bool:
        email = email.lower()
        return "*" in self.allowed or ("@" in email and bool({email, email[email.rindex("@") :]} & set(self.allowed)))

    @property
    def session_seconds(self) -> int:
        return 3600 * (LOCAL_HOURS if self.is_open else SHARED_HOURS)

    def cookie_for(self, name: str) -> str:
        return self._signer.dumps([uuid.uuid4().hex, name])

    def session_in(self, cookie: str) -> Session | None:
        try:
            (id, name), signed = self._signer.loads(cookie, return_timestamp=True)
        except BadData:
            return None
        return Session(id, name, signed.timestamp() + self.session_seconds)

    @property
    def _signer(self) -> URLSafeTimedSerializer:
        """Keyed by the secret, so that a restart signs nobody out and a new secret signs everybody out."""
        return URLSafeTimedSerializer(self.secret or "open", salt="memlens session")


def is_loopback(host: str | None) -> bool:
    try:
        address = ipaddress.ip_address(host or "")
    except ValueError:
        return host == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def is_set(variable: str) -> bool:
    return os.environ.get(variable, "").lower() not in ("", "0", "false", "no")


def is_read_only() -> bool:
    return is_set("MEMLENS_READ_ONLY")


@cache
def served_workspace() -> Workspace:
    workspace = Workspace(read_only=is_read_only())
    restrict_systems(workspace, map(systems.parse, os.environ.get("MEMLENS_SYSTEMS", "").splitlines()))
    return workspace
