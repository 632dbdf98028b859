"""Consolidation by rule. A summary is made of the facts' own sentences, so it can lose things but invents none."""

from collections.abc import Sequence

from memcore.language import attributes, words
from memcore.language.english import patterns
from memcore.model.text import count_tokens
from memcore.model.units import Fact

MOST_NEW_WORDS = 0.34
"""The largest share of a near-duplicate's words that the kept fact may lack."""
MAX_SUMMARY_TOKENS = 50


class LocalConsolidator:
    def is_lasting(self, fact: Fact) -> bool:
        """An attribute, such as a home, holds until replaced. Facts in other languages are kept too, to be safe."""
        is_read = words.is_english(fact.text.removeprefix(f"{fact.speaker}: "))
        return bool(
            fact.attribute or fact.aliases or fact.is_instruction or patterns.LASTING.search(fact.text) or not is_read
        )

    def covers(self, kept: Fact, other: Fact) -> bool:
        own = _telling(other)
        is_reworded = len(own - _telling(kept)) <= MOST_NEW_WORDS * len(own)
        is_same_time = words.is_present(other.text) or (other.period or other.said_on) == (kept.period or kept.said_on)
        return is_reworded and is_same_time and _mood(kept) == _mood(other) and _details(other) <= _details(kept)

    def summarise(self, facts: Sequence[Fact]) -> str | None:
        if len(set(map(_mood, facts))) > 1 or any(fact.period or not words.is_english(fact.text) for fact in facts):
            return None
        chosen, said = [facts[0]], set(_telling(facts[0]))
        for fact in sorted(facts[1:], key=lambda fact: (-len(_details(fact)), -len(_telling(fact) - said))):
            fits = sum(count_tokens(each.text) for each in (*chosen, fact)) <= MAX_SUMMARY_TOKENS
            if fits and _telling(fact) - said:
                chosen.append(fact)
                said |= _telling(fact)
        kept = frozenset().union(*map(_details, chosen))
        return " ".join(fact.text for fact in chosen) if all(_details(fact) <= kept for fact in facts) else None


def _telling(fact: Fact) -> frozenset[str]:
    return words.term_set(" ".join(words.weighty_words(fact.text))) - words.term_set(fact.speaker)


def _details(fact: Fact) -> frozenset[str]:
    numbers = filter(words.is_number, words.terms(fact.text))
    setting = attributes.read(fact.text)
    settled = [setting.attribute] if setting and setting.kind != "attitude" else []  # an attitude only repeats the text
    return frozenset({*fact.people, *fact.entities, *numbers, *settled})


def _mood(fact: Fact) -> tuple[object, ...]:
    marks = (patterns.UNREAL.search(fact.text), patterns.ENDED.search(fact.text))
    return fact.speaker, words.is_negated(fact.text), *map(bool, marks)
