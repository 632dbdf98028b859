"""The address of each view, relative to the dashboard's root."""

from urllib.parse import urlencode


def link(page: str, /, **parameters: object) -> str:
    """Replay is the home page. Parameters with no value are left out."""
    query = urlencode({name: value for name, value in parameters.items() if value not in (None, "")})
    return f"./{'' if page == 'replay' else page}?{query}".removesuffix("?")
