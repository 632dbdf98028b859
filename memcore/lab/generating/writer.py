"""Has a large model rewrite the dialogue. Where a rewrite would make the gold wrong, the draft is kept."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from pydantic import BaseModel

from memcore.inference.llm import scope
from memcore.inference.llm.client import Client
from memcore.inference.llm.tasks import Model
from memcore.lab.generating import checking
from memcore.lab.generating.dialogue import Dialogue, Turn
from memcore.lab.generating.english.rewriting import PROMPT, STRAIGHT_QUOTES
from memcore.lab.generating.sessions import Session
from memcore.model.calls import Endpoint
from memcore.model.errors import CapError, StepError

TASK = "dialogue"


class _Written(BaseModel):
    id: int
    text: str


class _Verdict(BaseModel):
    id: int
    reason: str = ""
    verdict: str


class Writer:
    """`progress` is called with the number of sessions done and the total."""

    def __init__(self, model: str, endpoint: Endpoint, progress: Callable[[int, int], object] | None = None) -> None:
        endpoint.host()  # a malformed address fails here, before any work
        self._model, self._progress = Model(Client(endpoint), model, {TASK: PROMPT}), progress
        self.written = 0
        """The number of messages that have the model's wording."""
        self.fallbacks: Counter[str] = Counter()
        """The number of messages that kept the draft's wording, by cause."""

    def rewrite(self, sessions: list[Session], dialogues: list[Dialogue]) -> list[Dialogue]:
        pairs, limit = list(zip(sessions, dialogues, strict=True)), self._model.client.endpoint.concurrency
        rewritten = []
        for dialogue, written, faults in scope.concurrently(lambda pair: self._session(*pair), pairs, limit):
            rewritten.append(dialogue)
            self.written += written
            self.fallbacks.update(faults)
            if self._progress:
                self._progress(len(rewritten), len(pairs))
        return rewritten

    def _session(self, session: Session, dialogue: Dialogue) -> tuple[Dialogue, int, list[str]]:
        turns = [turn for exchange in dialogue for turn in exchange.turns]
        # The turn after a false claim is not rewritten, since a rewrite might agree with the claim.
        drafts = {id: turn for id, turn in enumerate(turns) if not (id and turns[id - 1].claim)}
        try:
            texts = self._write(session, drafts)
            faults = {id: fault for id, turn in drafts.items() if (fault := checking.fault_in(texts.get(id, ""), turn))}
            taken = {id: replace(turn, text=texts[id]) for id, turn in drafts.items() if id not in faults}
            faults |= dict.fromkeys(self._unsupported(session, taken), "changed the meaning")
        except StepError:
            return dialogue, 0, ["no usable reply"] * len(drafts)
        except CapError:
            return dialogue, 0, ["over the cap on tokens"] * len(drafts)
        final = iter([turn if id in faults else taken.get(id, turn) for id, turn in enumerate(turns)])
        rewritten = [replace(exchange, turns=tuple(next(final) for _ in exchange.turns)) for exchange in dialogue]
        return rewritten, len(drafts) - len(faults), list(faults.values())

    def _write(self, session: Session, drafts: dict[int, Turn]) -> dict[int, str]:
        turns = [
            {"id": id, "role": turn.role, "text": turn.text, "keep": checking.phrases_to_keep(turn)}
            for id, turn in drafts.items()
        ]
        data = {"summary": session.summary(), "turns": turns}
        written = self._model.ask_for_list(TASK, data, "turns", _Written, lambda turn: turn).usable
        return {turn.id: turn.text.strip().translate(STRAIGHT_QUOTES) for turn in written}

    def _unsupported(self, session: Session, turns: dict[int, Turn]) -> list[int]:
        """The ids of turns that, in the model's judgement, no longer support their gold memory."""
        if not (facts := {id: turn.fact for id, turn in turns.items() if turn.fact}):
            return []
        data = {
            "dialogue": [
                {"speaker": fact.user, "day": session.day, "text": turns[id].text} for id, fact in facts.items()
            ],
            "items": [{"id": id, "text": fact.memory()} for id, fact in facts.items()],
        }
        judged = self._model.ask_for_list("support", data, "verdicts", _Verdict, lambda it: (it.id, it.verdict))
        verdicts = dict(judged.usable)
        return [id for id in facts if verdicts.get(id) != "supported"]
