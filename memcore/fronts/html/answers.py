"""Explaining an answer: how the candidates narrowed, and at which stage a given unit was left out."""

from dataclasses import dataclass

from memcore.model.answers import Answer, Candidate, Index
from memcore.model.text import count_tokens, format_day
from memcore.model.units import Unit

INDEXES: dict[Index, str] = {"dense": "by meaning", "sparse": "by keyword", "symbolic": "by name or time"}
USED, NO_ROOM = "Used in the answer", "Found, but no room"


@dataclass(frozen=True)
class Funnel:
    searched: dict[str, int]
    fused: int
    reranked: int
    in_context: int
    tokens: int
    cited: int


@dataclass(frozen=True)
class Explanation:
    stage: str
    reason: str
    successor: str | None = None


def funnel(answer: Answer) -> Funnel:
    candidates = answer.candidates
    return Funnel(
        searched={label: sum(index in c.hits for c in candidates) for index, label in INDEXES.items()},
        fused=len(candidates),
        reranked=sum(c.reranked is not None for c in candidates),
        in_context=sum(c.fate == "in_context" for c in candidates),
        tokens=count_tokens(answer.context),
        cited=len(answer.cited),
    )


def why_not(unit: Unit, answer: Answer, step: int, budget: int) -> Explanation:
    """Says at which stage `unit` was left out of an answer given at `step`. `unit` may be from a later step."""
    if unit.version.step > step:
        return Explanation("Not yet in memory", f"It was stored at step {unit.version.step}, after this question.")
    if answer.is_erased or answer.failed:
        return Explanation("Not known", "This answer was erased." if answer.is_erased else "A call failed.")
    if answer.plan is None:
        return _explain_imported(unit, answer, step, budget)
    if candidate := next((c for c in answer.candidates if c.version == unit.id), None):
        return _explain_candidate(candidate, answer, answer.plan.depth, budget)
    if (ending := unit.ending) and ending.step <= step and not (unit.is_history and answer.plan.history):
        if ending.status == "merged":
            reason = f"It was merged at step {ending.step}, and only the fuller unit is searched."
        elif ending.status == "pruned":
            reason = f"It was pruned or deleted at step {ending.step}."
        elif ending.never_true:
            reason = f"It was corrected at step {ending.step}, so it is never searched."
        else:
            when = f"on {format_day(ending.valid_until)}" if ending.valid_until else f"at step {ending.step}"
            reason = f"It stopped being true {when}, and only what is true now was searched."
        return Explanation("No longer live", reason, ending.successor)
    reason = f"It was not among the best {answer.plan.depth} by meaning, by keyword, or by name or time."
    return Explanation("Not found", reason)


def _explain_imported(unit: Unit, answer: Answer, step: int, budget: int) -> Explanation:
    if unit.id in answer.cited:
        return Explanation(USED, "The system retrieved it, and the answer is based on it.")
    if candidate := next((c for c in answer.candidates if c.version == unit.id), None):
        if candidate.fate == "cut_by_budget":
            reason = f"The system retrieved it, but its better results had used up the budget of {budget} tokens."
            return Explanation(NO_ROOM, reason)
        return Explanation("Retrieved", "The system retrieved it.")
    if unit.ending and unit.ending.step <= step:
        return Explanation("No longer live", f"It ended at step {unit.ending.step}.", unit.ending.successor)
    return Explanation("Not retrieved", "The system does not record why.")


def _explain_candidate(candidate: Candidate, answer: Answer, depth: int, budget: int) -> Explanation:
    found = "It was found " + " and ".join(INDEXES[index] for index in candidate.hits)
    if candidate.fused is None:
        found = "It was said next to a unit that matched"
    elif candidate.reranked is None:
        reason = f"{found}, but came in at number {candidate.fused.rank}. Only the best {depth} get a closer look."
        return Explanation("Ranked too low", reason)
    found += f", and ranked number {candidate.reranked.rank}." if candidate.reranked else "."
    if candidate.fate == "cut_by_budget":
        return Explanation(NO_ROOM, f"{found} Better units had used up the budget of {budget} tokens.")
    if candidate.version in answer.cited:
        return Explanation(USED, f"{found} The answer is based on it.")
    return Explanation("Read, but not used", f"{found} The model that answers was given it, and did not use it.")
