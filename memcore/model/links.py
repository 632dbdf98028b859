"""The address of each view, relative to the dashboard's root."""

from urllib.parse import urlencode


class Address(str):
    """A URL that templates leave as it is. They mask secrets in all other text, which would break a link."""


def link(page: str, /, **parameters: object) -> Address:
    """Replay is the home page. Parameters with no value are left out."""
    query = urlencode({name: value for name, value in parameters.items() if value not in (None, "")})
    return Address(f"./{'' if page == 'replay' else page}?{query}".removesuffix("?"))
