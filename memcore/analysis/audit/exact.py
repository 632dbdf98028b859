"""Rule-based checks on dates and numbers, which entailment models judge badly."""

import re
from collections.abc import Sequence

from memcore.analysis.audit.claims import Claim
from memcore.analysis.audit.dialogue import Statement
from memcore.analysis.audit.evidence import Evidence
from memcore.language import names, words
from memcore.model.findings import Words
from memcore.model.units import Period

RELIABILITY = 0.9
"""The risk that a rule assigns. It is below 1 because the rule may have been given the wrong evidence."""
FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
VAGUE_FROM_DAYS = 28


def wrong_dates(claim: Claim, evidence: Evidence) -> Words:
    """A date must be one that the evidence names or, if the best statement names none, the day of speaking."""
    named = [period for statement in evidence.statements for period in statement.periods]
    days = [] if evidence.statements[0].periods else [s.day for s in evidence.statements if s.day]
    said = {figure for statement in evidence.statements for figure in FIGURE.findall(statement.said)}
    return tuple(
        (mention.start, mention.end)
        for mention in claim.dates
        if (named or days)  # otherwise nothing says when "yesterday" was
        and not any(_allows(period, mention.period) for period in named)
        and not any(map(mention.period.includes, days))
        and not (mention.period.label.isdigit() and mention.period.label in said)
    )


def unsaid_figures(claim: Claim, passage: Sequence[Statement]) -> Words:
    """Numbers, versions and addresses that the passage does not have, in digits or in words."""
    said = " ".join(statement.said for statement in passage)
    given = {*map(_without_commas, FIGURE.findall(said)), *words.terms(said), "1"}  # "a dog" is 1 dog
    text, in_dates = claim.clause.text, {place for date in claim.dates for place in range(date.start, date.end)}
    in_digits = (found.span() for found in FIGURE.finditer(text) if _without_commas(found[0]) not in given)
    spelt = (w.span() for w in words.WORD.finditer(text) if w[0].isalpha() and _numbers_in(w[0]) - given)
    return tuple(sorted(span for span in (*in_digits, *spelt) if span[0] not in in_dates))


def has_later_value(claim: Claim, evidence: Evidence) -> bool:
    """Whether one of the two best statements has a name or a number of the claim that the other, earlier one lacks."""
    earlier, *later = sorted(evidence.statements[:2], key=lambda statement: statement.step)
    named = words.term_set(" ".join(names.find(claim.text).entities))
    values = {term for term in claim.weights if term in named or words.is_number(term)} - earlier.terms
    return any(values & each.terms for each in later if each.step > earlier.step and each.speaker == earlier.speaker)


def _allows(said: Period, stored: Period) -> bool:
    """Whether the stored date fits the one that was said. Naming only a month or a year does not support a day."""
    is_made_up = stored.start == stored.end and (said.end - said.start).days + 1 >= VAGUE_FROM_DAYS
    return said.overlaps(stored) and not is_made_up


def _numbers_in(word: str) -> set[str]:
    return set(filter(words.is_number, words.terms(word)))


def _without_commas(figure: str) -> str:
    return figure.replace(",", "")
