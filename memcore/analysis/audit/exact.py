"""Checks that need no model, for what entailment models are worst at. Each returns the offending words."""

from memcore.analysis.audit.claims import Claim
from memcore.analysis.audit.evidence import Evidence
from memcore.engines.local import dates, words
from memcore.engines.local.english import claims as english
from memcore.engines.local.english import vocabulary
from memcore.model.findings import Words

THIRD_PARTIES = vocabulary.RELATIONS | {"he", "she"}


def wrong_dates(claim: Claim, evidence: Evidence) -> Words:
    """A date must be one that the evidence names or, if the best statement names none, the day of speaking."""
    named = [period for statement in evidence.statements for period in statement.periods]
    days = [] if evidence.statements[0].periods else [s.day for s in evidence.statements if s.day]
    return tuple(
        (mention.start, mention.end)
        for mention in claim.dates
        if not any(map(mention.period.overlaps, named)) and not any(map(mention.period.includes, days))
    )


def wrong_numbers(claim: Claim, evidence: Evidence) -> Words:
    given = {
        term
        for statement in evidence.statements
        for term in words.terms(f"{dates.without(statement.text)} {statement.said}")
    }
    numbers = {term for term in claim.weights if words.is_number(term) and term != "1"}  # "one of", "a new one"
    return words.locate(claim.clause.text, numbers - given)


def wrong_doer(claim: Claim, evidence: Evidence) -> Words:
    """ "Nadia hates rowing", where the evidence has "Nadia's cousin Piet hates rowing"."""
    if not claim.named or not claim.weights:
        return ()
    name, verb = words.term_set(claim.named[0]), next(iter(claim.weights))
    if not name.intersection(words.terms(_word_before(verb, claim.text))):
        return ()
    doer = _word_before(verb, best := evidence.statements[0].text)
    is_someone = doer.lower() in THIRD_PARTIES or (
        doer.istitle() and not (best.startswith(doer) and words.is_common(doer))
    )
    if not is_someone or name.intersection(words.terms(doer)) or set(words.terms(doer)) & claim.weights.keys():
        return ()
    return words.locate(claim.clause.text, name)


def wished(claim: Claim, evidence: Evidence) -> Words:
    """The claim states as done what the evidence has only as a wish, a plan or a condition."""
    if english.NOT_YET.search(claim.text) or words.is_negated(claim.text):
        return ()
    if not (wish := english.WISH.search(evidence.statements[0].text)):
        return ()
    real = words.term_set(evidence.statements[0].text[: wish.start()])
    real = real.union(*(s.terms for s in evidence.statements[1:] if not english.WISH.search(s.text)))
    shared = evidence.statements[0].terms.intersection(claim.weights)
    return words.locate(claim.clause.text, claim.weights) if shared and shared.isdisjoint(real) else ()


def _word_before(term: str, text: str) -> str:
    """The word before the first with `term`, passing over adverbs and auxiliaries."""
    previous = ""
    for word in words.WORD.findall(text):
        if term in words.terms(word):
            return previous
        if not words.is_adverb(word) and word not in vocabulary.AUXILIARIES | vocabulary.NEGATIONS:
            previous = word
    return ""
