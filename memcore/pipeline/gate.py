"""Stage 1's gate: is a fact worth storing?"""

from collections.abc import Sequence

from memcore.model.events import GateScore
from memcore.pipeline.memory import Memory
from memcore.pipeline.protocols import Draft, Scored

# Novelty can take only this share of the score away. A weighty fact that is said again must still reach
# synthesis, since "I live in Leeds" is very like "I live in Hull".
NOVELTY_SHARE = 0.3
NEW_ENTITY_BONUS = 0.15


def score(draft: Draft, neighbours: Sequence[Scored], memory: Memory) -> GateScore:
    novelty = 1 - min(1.0, max((0.0, *(neighbour.score for neighbour in neighbours))))
    new_entities = sum(entity not in memory.symbols for entity in draft.fact.entities)
    total = draft.information * (1 - NOVELTY_SHARE * (1 - novelty)) + NEW_ENTITY_BONUS * bool(new_entities)
    return GateScore(
        information=round(draft.information, 2),
        novelty=round(novelty, 2),
        new_entities=new_entities,
        total=round(min(total, 1), 2),
    )
