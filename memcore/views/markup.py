"""Renders the templates. Everything put into one is escaped, which is what keeps users' text as text."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from memcore.model.events import DROP_REASONS
from memcore.model.findings import LOCAL_JUDGE
from memcore.model.text import count_tokens, format_day, format_moment, plural
from memcore.review import checker
from memcore.views import legend, segments
from memcore.views.links import link

STYLES = Path(__file__).parent / "styles"


_environment = Environment(
    loader=PackageLoader("memcore.views"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_environment.filters.update(day=format_day, moment=format_moment, plural=plural, tokens=count_tokens)
_environment.globals.update(
    LOCAL_JUDGE=LOCAL_JUDGE,
    DROP_REASONS=DROP_REASONS,
    link=link,
    addresses=checker.addresses,
    legend=legend,
    word_diff=segments.word_diff,
)


def render(template: str, **values: object) -> str:
    return _environment.get_template(f"{template}.html").render(values)


def styles(*sheets: str) -> str:
    colours = "".join(f".{outcome} {{ --outcome: {look.colour}; }}\n" for outcome, look in legend.LOOKS.items())
    return "".join((STYLES / f"{sheet}.css").read_text(encoding="utf-8") for sheet in sheets) + colours
