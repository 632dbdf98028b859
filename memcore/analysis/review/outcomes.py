"""What became of a memory after someone asked for its repair, as far as later logs show."""

from collections.abc import Sequence
from dataclasses import replace

from memcore.language import words
from memcore.model.repairs import Repair, Stored

NEARLY = 0.75
"""The share of a text's content words that another must have, to say the same."""
SUBJECT = frozenset({"user"})
"""Memory systems write "User likes jazz" one day and "Likes jazz" the next."""


def in_newer_run(memory: Stored, versions: Sequence[Stored]) -> Stored | None:
    """The first of another run's versions that is the same memory in the store."""
    return next((each for each in versions if (each.id, each.text) == (memory.id, memory.text)), None)


def follow(repair: Repair, versions: Sequence[Stored]) -> Repair:
    """`versions` are those of the user's newest run, in which the repair's memory is not live."""
    old, live = repair.memory, [each for each in versions if each.until is None]
    heirs = [each for each in live if _is_same_record(old, each)]
    later = heirs + [each for each in live if _is_later(each, repair)]
    for each in later:
        if _says_it_again(each.text, repair):
            how = "It is stored again under a new id." if old.id and each not in heirs else "It is stored again."
            return replace(repair, state="returned", now=each, outcome=how)
    if rewritten := next((each for each in later if repair.text and _plain(each.text) == _plain(repair.text)), None):
        return replace(repair, state="applied", now=rewritten, outcome="It was rewritten.")
    if heirs:
        return replace(repair, state="applied", now=heirs[-1], outcome="It was changed to something else.")
    return replace(repair, state="applied", outcome="It was deleted, not rewritten." if repair.text else "It is gone.")


def _is_same_record(old: Stored, new: Stored) -> bool:
    return new.id == old.id if old.id else (new.run, new.unit) == (old.run, old.unit)


def _is_later(new: Stored, repair: Repair) -> bool:
    """A twin that came in the same log as the memory was there all along, and has not come back."""
    old = repair.memory
    if new.run != old.run or old.until is None:
        return repair.kind != "duplicate"  # the order is unknown, and a duplicate's twin was meant to stay
    return new.step >= min(old.until, old.next_log or old.until)


def _says_it_again(text: str, repair: Repair) -> bool:
    """A correction is often only a word away from the faulty text, so the nearer of the two counts."""
    if _plain(text) == _plain(repair.memory.text) and text != repair.text:
        return True
    likeness = _likeness(text, repair.memory.text)
    return likeness >= NEARLY and (repair.text is None or likeness > _likeness(text, repair.text))


def _likeness(one: str, other: str) -> float:
    """Words may be added or left out. A word in another's place, a new number or a negation makes it another fact."""
    shorter, longer = sorted((words.term_set(one) - SUBJECT, words.term_set(other) - SUBJECT), key=len)
    differs = words.is_negated(one) != words.is_negated(other) or any(map(words.is_number, longer - shorter))
    is_past = words.has_past_tense(one) != words.has_past_tense(other)  # "lived in Hull" mends "lives in Hull"
    return len(shorter) / len(longer) if shorter and shorter <= longer and not (differs or is_past) else 0


def _plain(text: str) -> list[str]:
    return words.split(text) or [text]
