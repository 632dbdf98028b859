"""Renders the templates. Everything put into one is escaped, so users' text never becomes markup."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.filters import do_truncate

from memcore.analysis.review import checker
from memcore.fronts.html import legend, segments
from memcore.fronts.html.masking import masked
from memcore.fronts.html.naming import server_command
from memcore.model.events import DROP_REASONS
from memcore.model.findings import LOCAL_JUDGE, is_our_judge
from memcore.model.links import link
from memcore.model.systems import HIDDEN
from memcore.model.text import count_tokens, format_day, format_moment, plural

FRONTS = Path(__file__).parents[1]
"""A page keeps its own templates and styles in its folder. Their names are unique, so they are found by name."""
STYLES = {file.stem: file for file in FRONTS.rglob("*.css")}


_environment = Environment(
    loader=FileSystemLoader([*sorted(FRONTS.rglob("templates")), FRONTS / "dashboard" / "static"]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
    finalize=lambda value: masked(value) if type(value) is str else value,  # markup was masked as it was made
)
_environment.filters.update(day=format_day, moment=format_moment, plural=plural, tokens=count_tokens, masked=masked)
# A secret that was cut short might no longer look like one.
_environment.filters["truncate"] = lambda text, length: do_truncate(_environment, masked(text), length)
_environment.globals.update(
    LOCAL_JUDGE=LOCAL_JUDGE,
    is_our_judge=is_our_judge,
    DROP_REASONS=DROP_REASONS,
    HIDDEN=HIDDEN,
    link=link,
    addresses=checker.addresses,
    legend=legend,
    server_command=server_command,
    word_diff=segments.word_diff,
)


def render(template: str, **values: object) -> str:
    return _environment.get_template(f"{template}.html").render(values)


def styles(*sheets: str) -> str:
    colours = "".join(f".{outcome} {{ --outcome: {look.colour}; }}\n" for outcome, look in legend.LOOKS.items())
    return "".join(STYLES[sheet].read_text(encoding="utf-8") for sheet in sheets) + colours
