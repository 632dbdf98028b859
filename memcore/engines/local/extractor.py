"""Stage 1 by rule: a message becomes self-contained facts, and a reason for all else."""

import re
from collections.abc import Sequence
from dataclasses import replace

from memcore.engines.local import attributes, clauses, dates, information, names, pronouns, replies, words
from memcore.engines.local.clauses import Clause
from memcore.engines.local.english import patterns, vocabulary
from memcore.engines.local.pronouns import Cast
from memcore.model.conversation import Message
from memcore.model.events import Dropped, DropReason
from memcore.model.text import count_tokens
from memcore.model.units import Fact, Rewrite, Span
from memcore.pipeline.protocols import Draft, Extraction

MAX_JOINED_TOKENS = 45
TRAILING = re.compile(r"""[^\w"”')\]%+#?]+$""")
RELATIVE = re.compile(rf"\b(?:[Mm]y|[Oo]ur) (?:\w+ )?(?:{'|'.join(sorted(vocabulary.RELATIONS))})s?\b")


class LocalExtractor:
    def extract(self, message: Message, earlier: Sequence[Message]) -> Extraction:
        if message.role == "user":
            return _Reading(message, earlier).run()
        whole = Clause(message.text, 0).cut(0)
        span = Span(message=message.id, start=whole.start, end=whole.end)
        return Extraction(dropped=[Dropped(span=span, reason=message.role)] if whole.text else [])


class _Reading:
    """One pass over one person's message, which remembers whom its clauses have mentioned."""

    def __init__(self, message: Message, earlier: Sequence[Message]) -> None:
        self._message = message
        self._previous = earlier[-1] if earlier else None
        others = [m for m in earlier if m.speaker != message.speaker and m.role in ("user", "assistant")]
        self._listeners = list(dict.fromkeys(m.speaker for m in others))
        listener = None
        if others:
            listener = others[-1].speaker if others[-1].role == "user" else "the assistant"
        self._cast = Cast(speaker=message.speaker, listener=listener)
        for before in earlier[-2:]:
            if before.role == "user":
                for clause in clauses.split(before.text)[-3:]:
                    self._note_person(clause.text, before.speaker)
        self._corrects = False
        self._extraction = Extraction()
        self._last_kept_end = -1

    def run(self) -> Extraction:
        previous_end = 0
        for position, clause in enumerate(clauses.split(self._message.text)):
            self._corrects |= bool(patterns.CORRECTION.search(clause.text))
            outcome = self._read(clause, opens_message=position == 0)
            if isinstance(outcome, Draft):
                self._keep(outcome, follows_a_fact=self._last_kept_end == previous_end, said=clause)
                self._last_kept_end = clause.end
            else:
                self._extraction.dropped.append(Dropped(span=self._span(clause), reason=outcome))
            previous_end = clause.end
        return self._extraction

    def _read(self, whole: Clause, opens_message: bool) -> Draft | DropReason:
        speaker = self._message.speaker
        if attachment := patterns.ATTACHMENT.fullmatch(whole.text):
            caption = attachment["caption"]
            shared = caption if patterns.NAMES_ITS_KIND.match(caption) else f"a {attachment['kind'].lower()}: {caption}"
            return self._verbatim(f"{speaker} shared {shared}.", whole)
        if not words.is_english(whole.text):
            return "question" if whole.is_question else self._verbatim(f"{speaker}: {whole.text}", whole)
        if opens_message and (reply := replies.complete(whole, speaker, self._previous)):
            return self._rewrite(reply.statement, (reply.question, self._span(whole)))
        clause = clauses.trim(whole, self._listeners)
        if whole.is_question or clause.is_question:
            return "question"
        said = pronouns.with_subject(pronouns.expand(TRAILING.sub("", clause.text)))
        if not set(words.weighty_words(said)) - set(words.split(" ".join(self._listeners))):
            return "small_talk"
        trimmed = (whole.cut(0, clause.start - whole.start), whole.cut(clause.end - whole.start))
        fillers = [Rewrite(kind="filler", before=part.text, after="") for part in trimmed if part.text]
        return self._rewrite(said, (self._span(clause),), fillers)

    def _rewrite(self, said: str, sources: tuple[Span, ...], fillers: Sequence[Rewrite] = ()) -> Draft:
        message = self._message
        named = names.find(said)
        own_person = named.people or RELATIVE.search(said)
        cast = replace(self._cast, other=None) if own_person and not _opens_with_pronoun(said) else self._cast
        text, rewrites = pronouns.to_third_person(said, cast)
        text, date_rewrites, period = dates.resolve(text, message.day)
        self._note_person(said, message.speaker)
        self._note_company_and_place(said, named)

        entities = [name for name in named.entities if not clauses.is_called(name, [message.speaker, *self._listeners])]
        referred = cast.other if cast.other and any(r.after.startswith(cast.other) for r in rewrites) else None
        subject = next((name for name in entities if said.startswith(name)), None)
        text = _sentence(text)
        setting = attributes.read(text)
        fact = Fact(
            text=text,
            sources=sources,
            speaker=message.speaker,
            said_on=message.day,
            rewrites=(*fillers, *rewrites, *date_rewrites),
            people=tuple(dict.fromkeys(filter(None, [message.speaker, *named.people, _bare_name(referred)]))),
            entities=tuple(entities),
            places=tuple(named.places),
            period=period,
            attribute=setting.attribute if setting else None,
        )
        estimate = information.estimate(
            said, about_someone=bool(referred or subject), dated=bool(period), named=bool(entities)
        )
        return Draft(fact, estimate, self._corrects)

    def _verbatim(self, text: str, clause: Clause) -> Draft:
        message = self._message
        fact = Fact(
            text=text,
            sources=(self._span(clause),),
            speaker=message.speaker,
            said_on=message.day,
            people=(message.speaker,),
        )
        return Draft(fact, information.UNKNOWN_LANGUAGE)

    def _keep(self, draft: Draft, follows_a_fact: bool, said: Clause) -> None:
        """A clause about "it" joins the fact before it. Guessing what "it" is would invent things."""
        drafts = self._extraction.drafts
        leans = patterns.LEANS_BACK.search(clauses.trim(said, self._listeners).text)
        if follows_a_fact and leans and _can_carry(drafts[-1], draft):
            joined = _joined(drafts[-1], draft)
            if count_tokens(joined.fact.text) <= MAX_JOINED_TOKENS:
                drafts[-1] = joined
                return
        drafts.append(replace(draft, fact=_attributed(draft.fact)))

    def _note_person(self, said: str, speaker: str) -> None:
        """Remembers who a later "he" or "she" would be."""
        named = names.find(said)
        strangers = [name for name in named.entities if not clauses.is_called(name, [speaker, *self._listeners])]
        relative = RELATIVE.search(said)
        if named.people:
            other = named.people[0]
        elif relative and not relative[0].endswith(("s", "family", "team", "children")):
            other = f"{pronouns.possessive(speaker)} {relative[0].partition(' ')[2]}"
        elif people := [name for name in strangers if _could_be_a_person(name, said)]:
            other = people[0]
        else:
            return
        self._cast = replace(self._cast, other=other)

    def _note_company_and_place(self, said: str, named: names.Names) -> None:
        if (relative := RELATIVE.search(said)) and re.search(rf"with {relative[0]}|{relative[0]} and I\b", said):
            self._cast = replace(self._cast, company=relative[0])
        if named.places:
            self._cast = replace(self._cast, place=named.places[-1])

    def _span(self, clause: Clause) -> Span:
        return Span(message=self._message.id, start=clause.start, end=clause.end)


def _could_be_a_person(name: str, said: str) -> bool:
    """ "visited Dalia" and "with Dalia" could; "at Ferrowave" and "the Alps" could not."""
    before = said.partition(name)[0]
    cue = "".join(words.split(before)[-1:])
    return not before.endswith('"') and cue not in (vocabulary.PREPOSITIONS | vocabulary.DETERMINERS) - {"with"}


def _opens_with_pronoun(said: str) -> bool:
    return words.split(said)[0] in ("he", "she", "his", "her")


def _bare_name(person: str | None) -> str | None:
    return person if person and "'s " not in person else None


def _sentence(text: str) -> str:
    return text[0].upper() + text[1:] + ("" if text.endswith(('?"', '."', '!"')) else ".")


def _continuing(sentence: str) -> str:
    """A sentence as it is written in the middle of another."""
    return sentence if names.opens_with_name(sentence) else sentence[0].lower() + sentence[1:]


def _attributed(fact: Fact) -> Fact:
    """A remark that names nobody is stored as something that its speaker said."""
    text = fact.text
    if fact.speaker.casefold() in text.casefold() or text.startswith((*fact.people, *fact.entities)):
        return fact
    return fact.model_copy(update={"text": f"{fact.speaker} said {_continuing(text)}"})


def _can_carry(first: Draft, second: Draft) -> bool:
    """An attribute stays alone, since it may be superseded, and chatter does not ride in on a later fact."""
    return not first.fact.attribute and (
        first.information >= information.ABOUT_SOMEONE / 2 or second.information < information.ABOUT_SOMEONE
    )


def _joined(first: Draft, second: Draft) -> Draft:
    one, two = first.fact, second.fact
    tail = two.text if two.text.startswith(two.speaker) else _continuing(two.text)
    span = one.sources[-1].model_copy(update={"end": two.sources[-1].end})
    fact = one.joined(two, f"{one.text.removesuffix('.')}; {tail}").model_copy(
        update={"sources": (*one.sources[:-1], span)}
    )
    return Draft(fact, max(first.information, second.information), first.corrects)
