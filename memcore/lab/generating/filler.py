"""Requests and replies that have nothing to do with the user's life."""

from datetime import date, timedelta
from random import Random

from memcore.lab.generating.english import filler as english
from memcore.lab.generating.english.writing import JOBS
from memcore.model.text import format_day

SHARES = (0.3, 0.4, 0.3)
"""The shares of explanations, writing tasks, and sums."""
LEAD_IN_SHARE = 0.2


class Filler:
    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._unasked: list[tuple[str, str]] = []

    def next(self) -> tuple[str, str]:
        rng = self._rng
        question, answer = rng.choices((self._explanation, self._writing, self._sum), SHARES)[0]()
        return f"{rng.choice(english.LEAD_INS)} {question}" if rng.random() < LEAD_IN_SHARE else question, answer

    def _explanation(self) -> tuple[str, str]:
        """No explanation is repeated until all have been used."""
        self._unasked = self._unasked or self._rng.sample(english.EXPLANATIONS, len(english.EXPLANATIONS))
        return self._unasked.pop()

    def _writing(self) -> tuple[str, str]:
        job = self._rng.choice(JOBS)
        parts = {name: self._rng.choice(choices) for name, choices in job.parts.items()}
        return self._rng.choice(job.requests).format_map(parts), self._rng.choice(job.replies).format_map(parts)

    def _sum(self) -> tuple[str, str]:
        rng = self._rng
        kind, a, b = rng.choice(list(english.SUMS)), rng.randint(120, 990), 10 * rng.randint(1, 8) + rng.randint(2, 9)
        figures = {"a": a, "b": b} | self._work_out(kind, a, b)
        questions, answers = english.SUMS[kind]
        return rng.choice(questions).format_map(figures), rng.choice(answers).format_map(figures)

    def _work_out(self, kind: str, a: int, b: int) -> dict[str, object]:
        match kind:
            case "conversion":
                unit, other, rate = self._rng.choice(english.UNITS)
                return {"unit": unit, "other": other, "rate": f"{rate:g}", "result": f"{a * rate:,.0f}"}
            case "percentage":
                return {"hundredth": f"{a / 100:g}", "result": f"{a * b / 100:g}"}
            case "product":
                tens, ones = b - b % 10, b % 10
                return {"tens": tens, "ones": ones, "first": a * tens, "second": a * ones, "result": a * b}
            case "division":
                return {"result": a // b, "left": a % b, "whole": a - a % b}
            case "temperature":
                return {"result": f"{b * 9 / 5 + 32:g}"}
            case "duration":
                return {"hours": a // 60, "minutes": a % 60}
            case "weekday":
                day = date(1800, 1, 1) + timedelta(days=self._rng.randrange(50_000))
                return {"day": format_day(day), "result": english.WEEKDAYS[day.weekday()]}
            case _:
                return {"result": f"{a:b}"}
