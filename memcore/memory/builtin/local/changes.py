"""Decides which stored units a new fact ends. A cheap filter picks a few suspects for the trained change model."""

import json
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from memcore.inference import weights
from memcore.inference.adapters import Adapter
from memcore.language import parts, referents, words
from memcore.memory.builtin.pipeline.protocols import NEIGHBOURS, Decision, Draft, Scored
from memcore.model.units import Fact, Unit

FILTER = weights.FOLDER / "suspicion.json"
WEIGHTS = weights.FOLDER / "change-units.safetensors"
MOST_SUSPECTS = 4
SHORT_HISTORY, HIGHEST_BAR = 40, 2.5
LEAST_STATE = 0.15
ENDS_AT, ENDS_AT_IF_EXPECTED = 0.7, 0.4
"""A true fact that is wrongly ended does more harm than a stale one that is kept, so the model must be fairly sure.
A lower score is enough after a correction, or between two values of a single-valued attribute such as a home."""
PART_HOLDS_BELOW = 0.3


class Signals(NamedTuple):
    """What suggests that a new fact may end a stored one, before any model has read the two."""

    bias: float
    similarity: float
    crowding: float
    """The similarity of the farthest neighbour. In a large memory, some are near by chance."""
    rank: float
    tells_a_change: float
    is_a_state: float
    stored_is_a_state: float
    shares_a_word: float
    both_have_figures: float
    both_have_names: float
    just_said: float


def decide(draft: Draft, neighbours: Sequence[Scored], step: int) -> list[Decision]:
    """A decision for each unit that ends, surest first. If none ends, an "add" with the best score, if any."""
    fitted = _fitted()
    suspicions = {
        unit: sum(map(math.prod, zip(fitted, each, strict=True))) for unit, each in signals(draft, neighbours, step)
    }
    for unit in suspicions:
        if _are_rivals(draft.fact, unit.version.fact):
            suspicions[unit] = math.inf
    suspects = sorted(
        (unit for unit in suspicions if suspicions[unit] > _bar(step)), key=lambda unit: -suspicions[unit]
    )
    scored = sorted(
        zip(scores([_pair(draft, unit.version.fact) for unit in suspects[:MOST_SUSPECTS]]), suspects, strict=False),
        key=lambda each: -each[0],
    )
    endings = [_ending(draft, unit, score) for score, unit in scored if score >= _needed(draft, unit)]
    if endings or not scored:
        return endings
    best, unit = scored[0]
    return [Decision("add", unit, f"It ends no neighbour: the change model's highest score is {best:.2f}.")]


def signals(draft: Draft, neighbours: Sequence[Scored], step: int) -> list[tuple[Unit, Signals]]:
    """The signals for each neighbour that the fact could end."""
    new, found = draft.fact, list[tuple[Unit, Signals]]()
    for neighbour in neighbours:
        old = neighbour.unit.version.fact
        if _could_end(draft, neighbour.unit, step):
            row = Signals(
                bias=1,
                similarity=neighbour.score,
                crowding=neighbours[-1].score * len(neighbours) / NEIGHBOURS,
                rank=math.log(1 + len(found)),
                tells_a_change=draft.changes,
                is_a_state=_state(new),
                stored_is_a_state=_state(old),
                shares_a_word=bool(_terms(new) & _terms(old)),
                both_have_figures=_has_a_figure(new) and _has_a_figure(old),
                both_have_names=bool(new.entities and old.entities),
                just_said=step - neighbour.unit.version.step <= 2 and not draft.corrects,
            )
            found.append((neighbour.unit, row))
    return found


def scores(pairs: Sequence[tuple[str, str]]) -> list[float]:
    """For each passage and claim, how likely the passage is to end the claim."""
    return [odds["ends"] for odds in _adapter().classify(pairs)]


def _bar(step: int) -> float:
    """The filter's threshold. It rises by 1 each time the history doubles, so that long histories stay quick."""
    return min(math.log2(max(step / SHORT_HISTORY, 1)), HIGHEST_BAR)


def _are_rivals(new: Fact, old: Fact) -> bool:
    return new.attribute is not None and new.attribute == old.attribute


def _needed(draft: Draft, stored: Unit) -> float:
    return ENDS_AT_IF_EXPECTED if draft.corrects or _are_rivals(draft.fact, stored.version.fact) else ENDS_AT


def _could_end(draft: Draft, stored: Unit, step: int) -> bool:
    new, old = draft.fact, stored.version.fact
    if not draft.passage:
        return False
    is_in_the_same_breath = stored.version.step == step and not _are_rivals(new, old)
    is_an_event = _state(old) < LEAST_STATE and not old.attribute
    if (is_in_the_same_breath or is_an_event) and not draft.corrects:
        return False
    is_about_the_same = new.speaker == old.speaker or referents.subject_of(new) == referents.subject_of(old)
    return is_about_the_same and not referents.are_namesakes(new, old)


def _pair(draft: Draft, stored: Fact) -> tuple[str, str]:
    """The later of the two is read as the passage, whichever of them arrived first."""
    if draft.fact.was_said_before(stored):
        return f"{stored.speaker}: {stored.text}", draft.fact.text
    return draft.passage, stored.text


def _ending(draft: Draft, unit: Unit, score: float) -> Decision:
    facts = [] if draft.fact.was_said_before(unit.version.fact) else parts.of_unit(unit.text)
    own_scores = scores([(draft.passage, fact) for fact in facts]) if len(facts) > 1 else []
    remainder = [
        fact for fact, own in zip(facts, own_scores, strict=False) if own < min(PART_HOLDS_BELOW, max(own_scores))
    ]
    if draft.corrects:
        reason = f"The speaker corrected it, so it was never true. The change model's score is {score:.2f}."
        return Decision("correction", unit, reason, remainder=tuple(parts.put_together(remainder)))
    reason = f"These words end it: the change model's score is {score:.2f}, and {_needed(draft, unit):.2f} is needed."
    return Decision("change", unit, reason, remainder=tuple(parts.put_together(remainder)))


def _state(fact: Fact) -> float:
    return float(words.is_present(fact.text)) if fact.state is None else fact.state


def _terms(fact: Fact) -> frozenset[str]:
    return words.term_set(fact.text) - words.term_set(f"{fact.speaker} others")


def _has_a_figure(fact: Fact) -> bool:
    return any(term[0].isdigit() for term in words.term_set(fact.text))


@cache
def _adapter() -> Adapter:
    return replace(weights.UNTRAINED["change"], weights=WEIGHTS.read_bytes())


@cache
def _fitted() -> Signals:
    return Signals(**json.loads(FILTER.read_bytes()))
