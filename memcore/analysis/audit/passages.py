"""The few lines of a dialogue that the judge reads for one claim, in the speakers' own words."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, islice, takewhile

from memcore.analysis.audit.dialogue import Statement
from memcore.analysis.audit.evidence import Corpus, Evidence
from memcore.analysis.audit.judge import Question

BUDGET, GROUP_BUDGET, LATER_BUDGET = 80, 130, 56
"""Budgets in tokens. A group chat gets more, since a line there means little without those around it."""
REACH, GROUP_REACH = 2, 6
"""How many sentences on each side of the evidence may be read with it."""
SHORT_REPLY = 15


def around(evidence: Evidence, corpus: Corpus, steps: range) -> list[Statement]:
    """The evidence, with as much of its context as fits, such as "Translate this:" or a question."""
    found, is_group = evidence.statements, len(corpus.people) > 1
    echo = [evidence.echo, *islice(_neighbours(evidence.echo, corpus, 1), 1)] if evidence.echo else []
    sides = [_neighbours(statement, corpus, direction) for statement in found[:2] for direction in (-1, 1)]
    surrounding = [s for _ in range(GROUP_REACH if is_group else REACH) for side in sides for s in islice(side, 1)]
    frames = [frame for statement in found[:2] for frame in _frame(statement, corpus)]
    wanted = (s for s in chain(found[:2], echo, frames, found[2:], surrounding) if s.step in steps)
    return _fit(wanted, GROUP_BUDGET if is_group else BUDGET, corpus)


def message_of(statement: Statement, corpus: Corpus) -> list[Statement]:
    """As much of the statement's message as fits, with any question that the message answers."""
    place = corpus.place[statement]
    own = [*_rest_of_message(statement, corpus, 1), *_rest_of_message(statement, corpus, -1)]
    nearest_first = sorted(own, key=lambda s: abs(corpus.place[s] - place))
    return _fit([statement, *_frame(statement, corpus), *nearest_first], LATER_BUDGET, corpus)


def question(passage: Sequence[Statement], claim: str, is_english: bool) -> Question:
    turns = (
        (f"{speaker}: " if speaker and spans else "") + " ".join(statement.said for statement in said)
        for (_, speaker, spans), said in groupby(passage, lambda s: (s.step, s.speaker, bool(s.spans)))
    )
    return Question(" ".join(turns), claim, is_english and all(s.is_english for s in passage if s.by_person))


def _frame(statement: Statement, corpus: Corpus) -> Iterator[Statement]:
    """The opening of the statement's message and, for a short reply, the sentence that it replies to."""
    opening = [statement, *_rest_of_message(statement, corpus, -1)][-1]
    yield opening
    for before in islice(_walk_from(opening, corpus, -1), 1):
        is_short_reply = opening.length <= SHORT_REPLY and (before.asks or opening is statement)
        if is_short_reply and before.session == opening.session:
            yield before


def _neighbours(statement: Statement, corpus: Corpus, direction: int) -> Iterator[Statement]:
    """What people said before or after the statement in its session, nearest first."""
    in_session = takewhile(lambda s: s.session == statement.session, _walk_from(statement, corpus, direction))
    return (each for each in in_session if each.by_person)


def _rest_of_message(statement: Statement, corpus: Corpus, direction: int) -> Iterator[Statement]:
    return takewhile(lambda s: s.step == statement.step, _walk_from(statement, corpus, direction))


def _walk_from(statement: Statement, corpus: Corpus, direction: int) -> Iterator[Statement]:
    places = range(corpus.place[statement] + direction, len(corpus.everything) if direction > 0 else -1, direction)
    return map(corpus.everything.__getitem__, places)


def _fit(wanted: Iterable[Statement], budget: int, corpus: Corpus) -> list[Statement]:
    """The statements that fit the budget, in spoken order. The first is taken whatever its length."""
    taken: list[Statement] = []
    for statement in dict.fromkeys(wanted):
        if not taken or statement.length <= budget:
            taken.append(statement)
            budget -= statement.length
    return sorted(taken, key=corpus.place.__getitem__)
