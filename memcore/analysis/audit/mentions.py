"""Finds, by meaning, the sentences of a dialogue that bear on a question, and those that give its answer."""

from collections.abc import Collection, Sequence
from statistics import fmean
from typing import NamedTuple

from memcore.analysis.audit import claims, grading, memories
from memcore.analysis.audit.dialogue import Statement
from memcore.analysis.audit.evidence import Corpus
from memcore.analysis.audit.judge import nearest
from memcore.inference.weights import logistic
from memcore.language import identify, words
from memcore.language.english import questions
from memcore.language.english.claims import LIST_BREAK
from memcore.model.findings import FLAG_AT
from memcore.model.units import Period

BY_MEANING, BY_WORDS = 12, 6
"""How many sentences the reranker reads: the nearest by embedding, and the nearest that have words of the answer."""
ANSWER_BONUS, OFF_TARGET = 8, 4
"""In log-odds: what holding the whole answer adds, and what being a question or about someone else takes away."""
EVEN_COSINE, COSINE_SCALE = 0.5, 20
"""These turn a cosine into rough log-odds. The reranker knows only English, and is poor at paraphrases."""
SOME, MOST = 1 / 4, 2 / 3
"""Shares of the answer's words."""
NEARBY_STEPS = 2
QUOTES = ('"', "“")
AS_GOOD = 2
"""In log-odds: how far a sentence may score below another, and still stand in for it."""
MAY_BEAR = -4
"""In log-odds. A cited message whose best sentence is below this is taken to be only the setting."""


class Mention(NamedTuple):
    statement: Statement
    log_odds: float

    @property
    def relevance(self) -> float:
        """From 0 to 1. From 0.5, the sentence probably bears on the question."""
        return logistic(self.log_odds)


def rank(dialogue: Corpus, step: int, question: str, expected: str | None = None) -> list[Mention]:
    """The sentences said by `step` that bear most on the question, and on its answer if that is known. Best first."""
    return Sought(dialogue, step, question, expected or "").anywhere()


class Sought:
    """The answer to a question, as something to look for in a dialogue."""

    def __init__(self, dialogue: Corpus, step: int, question: str, expected: str = "", given: str = "") -> None:
        """`given` is the answer that failed. Whatever it got right is not looked for."""
        self._dialogue, self._step, self._question = dialogue, step, question
        self._expected = expected
        self._people = claims.named_in(question, dialogue.people)
        self.period = grading.gold_period(question, expected) if expected else None
        self.topic = words.term_set(question) - words.term_set(" ".join([*dialogue.people, *questions.FRAMING]))
        self.key = grading.key_terms(question, expected)
        items = [words.term_set(item) for item in LIST_BREAK.split(expected)]
        self._is_list = len(items) > 1 and all(len(item) <= grading.ITEM_WORDS for item in items)
        self.is_an_inference = bool(questions.ASKS_FOR_A_GUESS.search(question))
        # A date or a "yes" is not among the words that were said.
        is_worded = not self.period and not self.key <= {"yes", "no", "like"}
        self.wanted = (self.key - words.term_set(given) or self.key) if is_worded else frozenset()

    def anywhere(self) -> list[Mention]:
        statements = self._dialogue.statements
        [near] = self._dialogue.similarities([self._query])
        near = near[: int((self._dialogue.steps <= self._step).sum())]
        holding = [row for row in range(len(near)) if self._share(statements[row])]
        holding.sort(key=lambda row: -near[row] - self._share(statements[row]))
        rows = dict.fromkeys([*nearest(near, BY_MEANING), *holding[:BY_WORDS]])
        return self._ranked([statements[row] for row in rows])

    def within(self, messages: Collection[str]) -> list[Mention]:
        so_far = (statement for statement in self._dialogue.everything if statement.step <= self._step)
        return self._ranked([statement for statement in so_far if statement.spans[-1].message in messages])

    def parts(self, cited: Collection[str]) -> list[Statement]:
        """The few sentences that together give the answer. Empty if it was not said."""
        found = self._parts_of(self.within(cited), are_cited=True)
        if found and self.wanted and (self._share_in(found) <= SOME or all(each.asks for each in found)):
            found = self._beside(found) or found
        return found or self._parts_of([each for each in self.anywhere() if each.log_odds >= 0], are_cited=False)

    def closest(self, cited: Collection[str]) -> Statement | None:
        """What was said on the subject, for an answer that was not."""
        ranked = self.within(cited) or [each for each in self.anywhere() if each.log_odds >= 0]
        return ranked[0].statement if ranked else None

    def repeats(self, statement: Statement) -> list[Statement]:
        """Other sentences that give the same part of the answer, and that bear on the question as much."""
        if not statement.terms & self.wanted:
            return []
        needed = statement.terms & (self.wanted if self._is_list else self.wanted | self.topic)
        alike = [
            other
            for other in self._dialogue.statements
            if other.step <= self._step and other is not statement and needed <= other.terms
            if other.speaker == statement.speaker and not other.asks
        ]
        if not alike:
            return []
        [own] = self._meaning(self._question, [statement.text])
        # No one item of a list looks like the answer to its question.
        return self.that_answer(alike[-BY_MEANING:], own - AS_GOOD if self._is_list else max(0, own - AS_GOOD))

    def that_answer(self, statements: Sequence[Statement], at_least: float = 0) -> list[Statement]:
        scores = self._meaning(self._question, [statement.text for statement in statements])
        return [statement for statement, score in zip(statements, scores, strict=True) if score >= at_least]

    def best_clause(self, statement: Statement) -> str:
        """The clause that bears most on the answer. A sentence may be split, and only that clause dropped."""
        clauses = statement.clauses
        if len(clauses) < 2:
            return statement.text
        return max(zip(self._meaning(self._query, clauses), clauses, strict=True))[1]

    def fits_date(self, periods: Sequence[Period], statement: Statement) -> bool:
        """Whether these periods, or without any the day of speaking, agree with the date that is sought."""
        if self.period is None:
            return True
        if periods:
            return any(map(self.period.overlaps, periods))
        return self.period.includes(statement.day or self.period.start)

    def _parts_of(self, ranked: Sequence[Mention], *, are_cited: bool) -> list[Statement]:
        statements = [mention.statement for mention in ranked]
        if self.period:
            return self._dated_parts(statements, are_cited)
        if not statements or not self._may_be_in(statements, are_cited):
            return []
        found, left = statements[:1], self.wanted - statements[0].terms
        for statement in statements[1:]:
            is_new_citation = are_cited and all(statement.step != other.step for other in found)
            adds = len(statement.terms & left)
            if adds and (is_new_citation or (not statement.asks and adds >= SOME * len(self.wanted))):
                found.append(statement)
                left -= statement.terms
        for statement, _ in self.anywhere() if are_cited and left and self._is_list else ():
            if statement.terms & left and not self._misses(statement):
                found.append(statement)
                left -= statement.terms
        if are_cited and (left or not self.wanted):
            found += self._paraphrases(ranked, found)
        return found

    def _paraphrases(self, ranked: Sequence[Mention], found: Sequence[Statement]) -> list[Statement]:
        """The best sentence of each cited message that has no word of the answer, and may put it another way."""
        done = {statement.step for statement in found}
        done |= {statement.step for statement, _ in ranked if statement.terms & self.key}
        best: dict[int, Statement] = {}
        for statement, log_odds in ranked:
            if statement.step not in done and log_odds >= MAY_BEAR and not self._misses(statement):
                best.setdefault(statement.step, statement)
        return list(best.values())

    def _dated_parts(self, statements: Sequence[Statement], are_cited: bool) -> list[Statement]:
        if not are_cited:
            return [each for each in statements if self.fits_date(each.periods, each)][:1]
        dated = next((each for each in statements if each.periods and self.fits_date(each.periods, each)), None)
        if not dated:
            # With no date in the sentence, the answer is worked out from the day on which it was said.
            return [each for each in statements[:1] if not each.periods]
        # One sentence may say what happened, and another when.
        return [dated] if dated.terms & self.topic else list(dict.fromkeys([statements[0], dated]))

    def _may_be_in(self, usable: Sequence[Statement], are_cited: bool) -> bool:
        if not self.wanted or self._share_in(usable) >= SOME:
            return True
        if are_cited:
            # An answer may be a paraphrase or an inference, but a name, a title or a number has to be said.
            particulars = [word for word in words.split(self._expected) if not words.is_common(word)]
            is_particular = self.wanted <= words.term_set(" ".join(particulars)) or self._expected.startswith(QUOTES)
            return not is_particular or bool(questions.ASKS_TO_JUDGE.search(self._question))
        [risk] = memories.not_held([(usable[0].text, self._query)], self._dialogue.judge)
        return risk < FLAG_AT

    @property
    def _query(self) -> str:
        return f"{self._question} {self._expected}" if self.wanted else self._question

    def _ranked(self, statements: Sequence[Statement]) -> list[Mention]:
        texts = [statement.text for statement in statements]
        scores = self._meaning(self._query, texts)
        if self.wanted:
            # Or else a sentence on another subject wins by having a word of the answer.
            scores = list(map(fmean, zip(scores, self._meaning(self._question, texts), strict=True)))
        found = [
            Mention(statement, score + ANSWER_BONUS * self._share(statement) - OFF_TARGET * self._misses(statement))
            for statement, score in zip(statements, scores, strict=True)
        ]
        return sorted(found, key=lambda mention: -mention.log_odds)

    def _meaning(self, query: str, texts: Sequence[str]) -> list[float]:
        judge, is_english = self._dialogue.judge, self._dialogue.is_english and identify.is_english(query)
        own, *others = judge.embed([query, *texts], is_english)
        by_cosine = [COSINE_SCALE * (float(own @ other) - EVEN_COSINE) for other in others]
        return list(map(fmean, zip(by_cosine, judge.relevance(query, texts), strict=True))) if is_english else by_cosine

    def _share_in(self, statements: Sequence[Statement]) -> float:
        said = {term for statement in statements for term in statement.terms & self.wanted}
        return len(said) / (len(self.wanted) or 1)

    def _beside(self, cited: Sequence[Statement]) -> list[Statement]:
        """A citation may be off by a message or two, or give the question in place of its reply."""
        close = [
            statement
            for statement in self._dialogue.statements
            if any(abs(statement.step - other.step) <= NEARBY_STEPS for other in cited)
            if statement.step <= self._step and not statement.asks and self._share(statement) >= MOST
        ]
        close.sort(key=lambda statement: min(abs(statement.step - other.step) for other in cited))
        return [mention.statement for mention in self._ranked([s for s in close if s.step == close[0].step])[:1]]

    def _share(self, statement: Statement) -> float:
        """How much of the answer the statement has."""
        if self.period:
            return bool(statement.periods and self.fits_date(statement.periods, statement)) / 2
        return len(statement.terms & self.wanted) / (len(self.wanted) or 1)

    def _misses(self, statement: Statement) -> int:
        return statement.asks + bool(self._people and statement.speaker not in self._people)
