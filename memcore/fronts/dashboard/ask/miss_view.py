"""What the dialogue says about a question, and the verdict on an answer that someone expected."""

import re
from dataclasses import dataclass, replace
from functools import partial

import streamlit as st

from memcore.fronts.dashboard import session, work
from memcore.fronts.dashboard.ask import carrying
from memcore.fronts.dashboard.ask.asked import Asked
from memcore.fronts.dashboard.components import show
from memcore.fronts.html import fates
from memcore.fronts.html.answers import why_not
from memcore.fronts.html.segments import Segment
from memcore.model.errors import ModelError
from memcore.services.asking.explanation import Explanation, Said

THE_GOLD = re.compile(r"(?<=\b[Tt]he )gold(?: answer)?")
"""The grader's reasons speak of gold, which here is what was typed."""


@dataclass(frozen=True)
class Card:
    said: Said
    excerpt: list[Segment]
    fate: fates.Fate
    fix: fates.Fix | None
    ask_then: str | None
    """The address of the same question, at the step by which memory could have had these words."""


def explain(asked: Asked) -> Explanation | None:
    """Returns None, and says why, if a model is missing. The answer itself may have needed none."""
    from memcore.services.asking import misses

    key = (asked.run.id, asked.run.steps, asked.step, asked.answer, asked.expected)
    search = partial(misses.explain, asked.trace, asked.step, asked.answer, asked.expected)
    try:
        return work.wait_for(work.in_background("explained", key, search), "Reading the dialogue…")
    except ModelError as error:
        show("error", key="not-explained", message=str(error))
        return None


def mentions(asked: Asked, found: Explanation, height: int) -> None:
    said = [_card(each, asked) for each in found.said]
    nearest = [_card(each, asked) for each in found.nearest]
    later = [_card(each, asked) for each in found.later]
    budget = asked.run.settings.budget
    about = [(unit, why_not(unit, asked.answer, asked.step, budget)) for unit in found.units]
    with st.container(height=height, border=False):
        show("mentions", found=found, about=about, said=said, nearest=nearest, later=later, **asked.for_templates())


def verdict(asked: Asked, found: Explanation) -> None:
    blamed = next((said for said in found.said if said.is_the_cause), None)
    if found.cause == "never_said" and found.later:
        blamed = found.later[0]
    reason = THE_GOLD.sub("expected answer", found.grade.reason) if found.grade else ""
    show("expected_verdict", found=found, reason=reason, card=blamed and _card(blamed, asked), **asked.for_templates())


def _card(said: Said, asked: Asked) -> Card:
    fix = fates.fix(said, asked.trace.run, asked.step, asked.units) if session.can_change() else None
    known_at = said.stored_at or said.step
    return Card(
        said=said,
        excerpt=fates.excerpt(said),
        fate=fates.describe(said, asked.run, asked.answer, asked.step, asked.units),
        fix=fix and replace(fix, address=carrying.with_question(fix.address, asked)),
        ask_then=asked.address(step=known_at) if known_at > asked.step else None,
    )
