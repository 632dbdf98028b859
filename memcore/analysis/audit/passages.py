"""The few lines of a dialogue that the judge reads for one claim, in the speakers' own words."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, islice, takewhile

from memcore.analysis.audit.dialogue import Statement
from memcore.analysis.audit.evidence import Corpus, Evidence
from memcore.analysis.audit.judge import Question

BUDGET, GROUP_BUDGET, LATER_BUDGET = 80, 130, 56
"""In tokens. Among several people, a line means little without those around it."""
REACH, GROUP_REACH = 2, 6
"""How many sentences on each side of the evidence may be read with it."""
SHORT_REPLY = 15


def around(evidence: Evidence, corpus: Corpus, steps: range) -> list[Statement]:
    """The evidence, and then as much as fits of what frames it, such as "Translate this:" or a question."""
    found, is_group = evidence.statements, len(corpus.people) > 1
    echo = [evidence.echo, *islice(_neighbours(evidence.echo, corpus, 1), 1)] if evidence.echo else []
    sides = [_neighbours(statement, corpus, way) for statement in found[:2] for way in (-1, 1)]
    rings = [s for _ in range(GROUP_REACH if is_group else REACH) for side in sides for s in islice(side, 1)]
    frames = [frame for statement in found[:2] for frame in _frame(statement, corpus)]
    wanted = (s for s in chain(found[:2], echo, frames, found[2:], rings) if s.step in steps)
    return _fit(wanted, GROUP_BUDGET if is_group else BUDGET, corpus)


def message_of(statement: Statement, corpus: Corpus) -> list[Statement]:
    """As much as fits of its message, with any question that it answers."""
    place = corpus.place[statement]
    own = [s for way in (1, -1) for s in takewhile(lambda s: s.step == statement.step, _from(statement, corpus, way))]
    nearest_first = sorted(own, key=lambda s: abs(corpus.place[s] - place))
    return _fit([statement, *_frame(statement, corpus), *nearest_first], LATER_BUDGET, corpus)


def question(passage: Sequence[Statement], claim: str, is_english: bool) -> Question:
    turns = (
        (f"{speaker}: " if speaker and spans else "") + " ".join(statement.said for statement in said)
        for (_, speaker, spans), said in groupby(passage, lambda s: (s.step, s.speaker, bool(s.spans)))
    )
    return Question(" ".join(turns), claim, is_english and all(s.is_english for s in passage if s.by_person))


def _frame(statement: Statement, corpus: Corpus) -> Iterator[Statement]:
    """The opening of its message and, for a short reply, what it replies to."""
    opening = [statement, *takewhile(lambda s: s.step == statement.step, _from(statement, corpus, -1))][-1]
    yield opening
    for before in islice(_from(opening, corpus, -1), 1):
        if (
            before.session == opening.session
            and opening.length <= SHORT_REPLY
            and (before.asks or opening is statement)
        ):
            yield before


def _neighbours(statement: Statement, corpus: Corpus, way: int) -> Iterator[Statement]:
    """What people said next to it in its session, the nearest first."""
    return (
        s for s in takewhile(lambda s: s.session == statement.session, _from(statement, corpus, way)) if s.by_person
    )


def _from(statement: Statement, corpus: Corpus, way: int) -> Iterator[Statement]:
    places = range(corpus.place[statement] + way, len(corpus.everything) if way > 0 else -1, way)
    return map(corpus.everything.__getitem__, places)


def _fit(wanted: Iterable[Statement], budget: int, corpus: Corpus) -> list[Statement]:
    """In the order in which they were said. The first is taken whatever its length."""
    taken: list[Statement] = []
    for statement in dict.fromkeys(wanted):
        if not taken or statement.length <= budget:
            taken.append(statement)
            budget -= statement.length
    return sorted(taken, key=corpus.place.__getitem__)
