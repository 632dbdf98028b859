"""Invented histories of any length with their gold, made in HaluMem's six stages."""

from random import Random

from memcore.lab.generating import dialogue, events, persona, skeleton
from memcore.lab.generating.questions import KINDS, set_questions
from memcore.lab.generating.sessions import summarise
from memcore.lab.generating.writer import Writer
from memcore.model.conversation import Conversation, Gold, GoldAnswer, Question, Transcript
from memcore.model.errors import InputError

__all__ = ["DEFAULT_QUESTIONS", "QUESTION_RANGE", "TOKEN_RANGE", "Writer", "generate"]

TOKEN_RANGE = (2_000, 3_000_000)
QUESTION_RANGE = (len(KINDS), 3_000)
DEFAULT_QUESTIONS = 300
FEWEST_SESSIONS = 4
TOKENS_PER_SESSION, TOKENS_PER_FACT, TOKENS_PER_QUESTION = 900, 100, 330


def generate(tokens: int, seed: int, *, questions: int = DEFAULT_QUESTIONS, writer: Writer | None = None) -> Transcript:
    """One user's history of about `tokens` tokens, with at most `questions` questions.

    Without a `writer`, the same arguments always give the same history.
    """
    for name, value, (least, most) in (("tokens", tokens, TOKEN_RANGE), ("questions", questions, QUESTION_RANGE)):
        if not least <= value <= most:
            raise InputError(f"A generated history can have from {least:,} to {most:,} {name}, not {value:,}.")

    def rng(stage: str) -> Random:
        """Each stage has its own generator, so that a model's wording changes neither the facts nor the questions."""
        return Random(f"{seed} {stage}")

    count = max(FEWEST_SESSIONS, tokens // TOKENS_PER_SESSION)
    user = persona.invent(rng("persona"))
    life = skeleton.outline(count, rng("skeleton"))
    flow = events.unfold(user, life, round(tokens / count / TOKENS_PER_FACT), rng("events"))
    sessions = summarise(life.days, flow, rng("sessions"))

    wording = rng("dialogue")
    dialogues = [dialogue.draft(session, user.name, wording) for session in sessions]
    dialogue.fit(dialogues, tokens, wording)
    if writer:
        dialogues = writer.rewrite(sessions, dialogues)
        dialogue.fit(dialogues, tokens, wording)
    said = list(dialogue.messages(sessions, dialogues, user.name, rng("clock")))
    told_in = {fact: message.id for message, fact in said if fact}
    last_of = {message.session: message.id for message, _ in said}

    asked, answers = [], []
    wanted = min(questions, tokens // TOKENS_PER_QUESTION)
    for number, (session, kind, each) in enumerate(set_questions(sessions, wanted, rng("questions")), 1):
        asked.append(Question(id=f"q{number}", text=each.text, after=last_of[session.name]))
        answers.append(
            GoldAnswer(
                question=f"q{number}",
                answer=each.answer,
                evidence=tuple(told_in[fact] for fact in each.evidence),
                memories=tuple(fact.memory() for fact in each.evidence),
                category=kind,
            )
        )
    return Transcript(
        conversation=Conversation(
            id=f"generated-{tokens}-seed-{seed}", messages=tuple(message for message, _ in said), questions=tuple(asked)
        ),
        gold=Gold(answers=tuple(answers), memories=tuple(point for session in sessions for point in session.gold())),
    )
