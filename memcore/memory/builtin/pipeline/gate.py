"""Stage 1's gate: is a fact worth storing?"""

from collections.abc import Sequence

from memcore.memory.builtin.pipeline.memory import Memory
from memcore.memory.builtin.pipeline.protocols import Draft, Scored
from memcore.model.events import GateScore

FAMILIAR, REDUNDANT, REPEAT = 0.8, 0.95, 0.97
"""Similarities to the nearest stored unit. A fact's score falls from full at FAMILIAR to zero at REDUNDANT. From
REPEAT up it is let through, since synthesis merges a repeat into the stored unit."""
NEW_ENTITY_BONUS = 0.15


def score(draft: Draft, neighbours: Sequence[Scored], memory: Memory) -> GateScore:
    nearest = min(1.0, max((0.0, *(neighbour.score for neighbour in neighbours))))
    new_entities = sum(entity not in memory.symbols for entity in draft.fact.entities)
    # "I live in Leeds" is very like "I live in Hull", so a fact with a definite detail is never redundant.
    is_spared = draft.definite or new_entities or nearest >= REPEAT
    kept = 1.0 if is_spared else min(1.0, max(0.0, (REDUNDANT - nearest) / (REDUNDANT - FAMILIAR)))
    total = draft.information * kept + NEW_ENTITY_BONUS * bool(new_entities)
    return GateScore(
        information=round(draft.information, 2),
        novelty=round(1 - nearest, 2),
        new_entities=new_entities,
        total=round(min(total, 1), 2),
    )
