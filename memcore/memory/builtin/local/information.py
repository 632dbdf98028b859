"""How much a clause says about someone, from 0 to 1. The gate weighs this with its novelty."""

from memcore.language import words
from memcore.language.english import vocabulary

ABOUT_SOMEONE = 0.45
PER_WORD = 0.06
MOST_WORDS = 7
DATED = 0.25
NAMED = 0.1
TO_THE_LISTENER = 0.45
"""Praise, advice and requests, the bulk of what is said of a listener, keep only this share."""
ANSWERS = 0.15
OWN_CLAIM, STATE = 0.25, 0.35
UNREAD = 0.6
"""The score for text that the rules do not analyse: a caption, an instruction, or another language."""


def estimate(said: str, *, about_someone: bool, dated: bool, named: bool, answers: bool) -> float:
    """Scores a clause. `said` is still in the first person, as the speaker put it."""
    weighty = len(set(words.weighty_words(said)))
    if not weighty:
        return 0.0
    spoken, is_a_command = words.split(said), words.is_command(said)
    if is_a_command and spoken[1] == "me" and not (dated or named):  # "Tell me a joke" tells nothing of me
        del spoken[1]
    information = PER_WORD * min(weighty, MOST_WORDS) + DATED * dated + NAMED * named + ANSWERS * answers
    if about_someone or not vocabulary.FIRST_PERSON.isdisjoint(spoken):
        information += ABOUT_SOMEONE
    elif not vocabulary.FIRST_PERSON_PLURAL.isdisjoint(spoken):
        tells_of_them = spoken[0] in vocabulary.FIRST_PERSON_PLURAL and vocabulary.MODALS.isdisjoint(spoken[:2])
        information += ABOUT_SOMEONE if dated or tells_of_them else ABOUT_SOMEONE / 4
    if not vocabulary.SECOND_PERSON.isdisjoint(spoken) or is_a_command:
        information *= TO_THE_LISTENER
    return min(information, 1.0)


def of_sort(own: float, state: float) -> float:
    """A minimum score, from the tagger's probabilities that the words are the speaker's own, and give a state."""
    return OWN_CLAIM * own + STATE * state
