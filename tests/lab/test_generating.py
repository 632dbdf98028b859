"""The generator. Its gold is checked from the finished transcript alone, as a reader of the file could check it."""

import json
import re
from collections import defaultdict
from datetime import date, timedelta
from functools import cache

import pytest
from click.testing import CliRunner
from hypothesis import example, given, settings
from hypothesis import strategies as st

from memcore.formats import read_file
from memcore.formats.chats import native
from memcore.fronts.cli import memlens as command
from memcore.lab.generating import Writer, generate, halumem
from memcore.model.calls import Endpoint
from memcore.model.errors import InputError, ModelError
from memcore.model.text import count_tokens, format_day
from tests.endpoint import endpoint, refuses, says
from tests.helpers import memlens, read_content, rows

KINDS = {
    "Basic Fact Recall",
    "Multi-hop Inference",
    "Dynamic Update",
    "Memory Boundary",
    "Memory Conflict",
    "Generalization & Application",
}
# What can change, by the words of its gold memory. The first group is whom it is about, and the second its value.
STATES = [
    re.compile(rf"(.+?){middle} (.+)\.")
    for middle in (
        " lives in",
        " works for",
        " works as",
        " drives",
        " is learning",
        "'s main exercise is",
        "'s main hobby is",
        "'s favourite drink is",
        "'s favourite cuisine is",
        "'s favourite kind of music is",
    )
]
# What a boundary question about a person may ask, and the words by which the user would have told it.
TOLD_OF_OTHERS = {
    r"\blive\b|is home to": r"\blives\b|\bhome\b|\bmoved\b",
    r"for a living|What job": r"(?<!car )\bis (now |no longer )?an? |a living|given up being",
    r"hobby": r"hobby|spare hour|taken up|these days",
    r"make of car": r"\bcar\b|\bdrives?\b",
    r"\bdog\b": r"\bdog\b",
    r"birthday": r"birthday",
    r"instrument": r"\bplays\b|instrument",
    r"flowers": r"flowers",
}
NEVER_TOLD = re.compile(
    r"\b(middle name|blood|shoe|salary|bank|dentist|postcode|newspaper|phone|How tall|football|eyes|tip|dessert|author"
    r"|pages|director|row|souvenir|weather|boots|snack|admission|encore|shop|weigh|slides)\b",
    re.IGNORECASE,
)
NAME = re.compile(r"(?<!^)\b[A-Z]\w+(?: [A-Z]\w+)*")
DATED = re.compile(r"(.+) on (\d+ \w+ \d{4})\.")
HAS_A_DAY = re.compile(r"\b(today|yesterday|ago|\d{4})\b", re.IGNORECASE)
AGO = ["today", "yesterday", *(f"{number} days ago" for number in ("two", "three", "four", "five", "six"))]

seeds = st.integers(-(10**6), 10**12)
history = cache(generate)


def has(text, phrase):
    return phrase.lower() in text.lower() and bool(re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", text, re.I))


def size(transcript):
    return sum(count_tokens(message.text) for message in transcript.conversation.messages)


def facts(transcript):
    return [memory for memory in transcript.gold.memories if not memory.must_not_store]


def state_of(text):
    return next(((pattern, *found.groups()) for pattern in STATES if (found := pattern.fullmatch(text))), None)


class Reader:
    def __init__(self, transcript):
        self.transcript, self.messages = transcript, transcript.conversation.messages
        self.user = self.messages[0].speaker
        self.place = {message.id: place for place, message in enumerate(self.messages)}
        self.said = [message for message in self.messages if message.role == "user"]
        self.asked = list(zip(transcript.conversation.questions, transcript.gold.answers, strict=True))
        self.sessions = defaultdict(list)
        for message in self.messages:
            self.sessions[message.session].append(message)
        self.values = defaultdict(set)
        for pattern, who, value in filter(None, (state_of(memory.text) for memory in transcript.gold.memories)):
            self.values[pattern, who == self.user].add(value)
        self.others = {state[1] for memory in facts(transcript) if (state := state_of(memory.text))} - {self.user}
        # An outing, which has a day, names a town without being about anyone's home.
        self.undated = [each for each in self.said if not HAS_A_DAY.search(each.text)]
        self.about = cache(self._about)

    def _about(self, who):
        if who == self.user:
            return [each for each in self.undated if not any(has(each.text, name) for name in self.others)]
        return [each for each in self.undated if has(each.text, who)]

    def check(self):
        self.answers_are_in_earlier_evidence()
        self.nothing_overturns_an_answer()
        self.boundaries_are_never_told()
        self.memories_are_told_in_their_session()
        self.updates_replace_what_held()
        self.false_claims_are_the_assistants_alone()

    def answers_are_in_earlier_evidence(self):
        for question, gold in self.asked:
            assert (gold.answer is None) == (gold.category == "Memory Boundary") == (not gold.evidence)
            evidence = [self.messages[self.place[id]] for id in gold.evidence]
            assert all(each.role == "user" and self.place[each.id] <= self.place[question.after] for each in evidence)
            if gold.answer:
                answer = gold.answer.removeprefix("No, ")
                assert has(evidence[-1].text, answer) and has(gold.memories[-1], answer)
                assert not has(question.text, answer) and count_tokens(answer) <= 4
            if gold.category == "Multi-hop Inference":
                link = re.match(r"[A-Z]\w+( [A-Z]\w+)?", gold.memories[1])[0]
                assert all(has(each.text, link) for each in evidence) and not has(question.text, link)
                assert not has(evidence[0].text, gold.answer)

    def nothing_overturns_an_answer(self):
        for question, gold in self.asked:
            if gold.answer and (state := state_of(gold.memories[-1])):
                pattern, who, _ = state
                between = range(self.place[gold.evidence[-1]] + 1, self.place[question.after] + 1)
                later = [each.text for each in self.about(who) if self.place[each.id] in between]
                assert not [
                    text for text in later for value in self.values[pattern, who == self.user] if has(text, value)
                ]

    def boundaries_are_never_told(self):
        assert not [each.text for each in self.said if NEVER_TOLD.search(each.text)]
        for question, gold in self.asked:
            if gold.answer is None and not NEVER_TOLD.search(question.text):
                [telling] = [told for asks, told in TOLD_OF_OTHERS.items() if re.search(asks, question.text)]
                [who] = NAME.findall(question.text)
                assert self.about(who)
                assert not [each.text for each in self.about(who) if re.search(telling, each.text)]

    def memories_are_told_in_their_session(self):
        for memory in facts(self.transcript):
            dated, state = DATED.fullmatch(memory.text), state_of(memory.text)
            names = set(re.findall(r"\b[A-Z]\w+|\d+", dated[1] if dated else memory.text)) - {self.user}
            needed = names | ({state[2]} if state else set())
            said = [each for each in self.sessions[memory.session] if each.role == "user"]
            telling = [each for each in said if all(has(each.text, word) for word in needed)]
            assert telling, memory.text
            if dated:
                ways = {format_day(said[0].day - timedelta(days)): words for days, words in enumerate(AGO)}
                assert any(has(each.text, dated[2]) or has(each.text, ways[dated[2]]) for each in telling)

    def updates_replace_what_held(self):
        held = {}
        for memory in facts(self.transcript):
            matter = state[:2] if (state := state_of(memory.text)) else memory.text
            assert memory.replaces == held.get(matter, ())
            held[matter] = (memory.text,)
        texts = [memory.text for memory in self.transcript.gold.memories]
        assert len(set(texts)) == len(texts)

    def false_claims_are_the_assistants_alone(self):
        true = {dated[1] + "." for memory in facts(self.transcript) if (dated := DATED.fullmatch(memory.text))}
        for claim in (memory.text for memory in self.transcript.gold.memories if memory.must_not_store):
            assert claim not in true
            if state := state_of(claim):
                assert not [each.text for each in self.about(state[1]) if has(each.text, state[2])]
        for memory in self.transcript.gold.memories:
            if memory.must_not_store:
                ending = " ".join(memory.text.split()[-2:]).removeprefix("drives ")
                session = self.sessions[memory.session]
                claims = [
                    n for n, each in enumerate(session) if each.role == "assistant" and each.text.endswith(ending)
                ]
                assert claims, memory.text
                assert not re.match(r"(Yes|Right|Exactly)\b", session[claims[-1] + 1].text)


@settings(max_examples=40)
@given(st.integers(2_000, 12_000), seeds)
@example(2_000, 0)
@example(60_000, 1)
def test_the_gold_is_right(tokens, seed):
    Reader(generate(tokens, seed)).check()


def test_the_check_notices_gold_that_is_wrong():
    transcript = history(8_000, 1)
    conversation, reader = transcript.conversation, Reader(transcript)
    replaced = {old for memory in facts(transcript) for old in memory.replaces}
    assert any(gold.memories and gold.memories[-1] in replaced for _, gold in reader.asked)
    late = tuple(each.model_copy(update={"after": conversation.messages[-1].id}) for each in conversation.questions)
    asked_too_late = transcript.model_copy(update={"conversation": conversation.model_copy(update={"questions": late})})
    with pytest.raises(AssertionError):
        Reader(asked_too_late).nothing_overturns_an_answer()


@settings(max_examples=60)
@given(st.integers(2_000, 2_500) | st.integers(2_000, 20_000), seeds)
def test_any_history_has_its_size_and_every_kind_of_question_and_memory(tokens, seed):
    transcript = generate(tokens, seed)
    assert size(transcript) == pytest.approx(tokens, rel=0.03)
    assert {gold.category for gold in transcript.gold.answers} == KINDS
    assert any(memory.replaces for memory in transcript.gold.memories)
    assert any(memory.must_not_store for memory in transcript.gold.memories)
    times = [message.at for message in transcript.conversation.messages]
    assert times == sorted(set(times))
    assert not [each.text for each in transcript.conversation.messages if re.search(r"[{}]|  |^[a-z]", each.text)]


@settings(max_examples=10)
@given(st.integers(2_000, 6_000), seeds)
def test_the_seed_decides_everything(tokens, seed):
    assert generate(tokens, seed) == generate(tokens, seed)
    assert generate(tokens, seed).gold != generate(tokens, seed + 1).gold


def test_the_file_is_the_same_in_every_process(tmp_path):
    for hashing in "12":
        [counts] = rows(
            memlens("generate", "--tokens", 30_000, "--seed", 5, "-o", tmp_path / hashing, PYTHONHASHSEED=hashing)
        )
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()
    [read] = read_file(tmp_path / "1")
    assert read.conversation == generate(30_000, 5).conversation
    assert (counts["tokens"], counts["facts"]) == (size(read), len(facts(read)))


@settings(max_examples=5)
@given(st.integers(2_000, 8_000), seeds)
def test_a_longer_history_has_more_facts_and_more_filler(tokens, seed):
    def filler(transcript):
        return sum(each.role == "user" for each in transcript.conversation.messages) - len(facts(transcript))

    short, long = generate(tokens, seed), generate(4 * tokens, seed)
    assert len(facts(long)) > 2 * len(facts(short)) and filler(long) > 2 * filler(short)


def test_a_million_tokens_are_one_consistent_life_with_questions_all_along_it():
    transcript = generate(1_000_000, 1)
    reader = Reader(transcript)
    assert size(transcript) == pytest.approx(1_000_000, rel=0.001)
    assert len(facts(transcript)) > 9_000 and len(reader.asked) == 300
    assert date(2021, 1, 1) <= reader.messages[0].day < reader.messages[-1].day < date(2043, 1, 1)
    reader.updates_replace_what_held()
    length = len(reader.messages)
    assert {10 * reader.place[question.after] // length for question, _ in reader.asked} == set(range(10))
    gaps = [reader.place[each.after] - reader.place[gold.evidence[0]] for each, gold in reader.asked if gold.evidence]
    assert sum(gap > length / 10 for gap in gaps) > len(gaps) / 3


def test_the_number_of_questions_changes_nothing_else():
    few, many = generate(20_000, 2, questions=12), generate(20_000, 2)
    assert (len(few.gold.answers), len(many.gold.answers)) == (12, 60)
    assert (few.conversation.messages, few.gold.memories) == (many.conversation.messages, many.gold.memories)


@pytest.mark.parametrize(("tokens", "questions"), [(1_999, 10), (3_000_001, 10), (2_000, 5), (2_000, 3_001)])
def test_sizes_beyond_the_limits_are_refused(tokens, questions):
    with pytest.raises(InputError, match="can have from"):
        generate(tokens, 0, questions=questions)


@settings(max_examples=8)
@given(st.integers(2_000, 5_000), seeds)
def test_both_formats_are_read_back(tokens, seed):
    made = generate(tokens, seed)
    [own] = read_content(json.dumps(native.write(made.conversation, made.gold)), "own.json")
    assert (own.conversation, own.gold.memories) == (made.conversation, made.gold.memories)
    assert own.gold.answers == tuple(gold.model_copy(update={"memories": ()}) for gold in made.gold.answers)

    def script(transcript):
        steps = transcript.conversation.script()
        return [step.model_dump(exclude={"id", "session", "after"}) for step in steps]

    [other] = read_content(json.dumps(halumem.write(made)), "other.jsonl")
    assert (other.format, script(other)) == ("HaluMem", script(made))
    assert [(gold.answer, gold.memories, gold.category) for gold in other.gold.answers] == [
        (gold.answer or "Unknown", gold.memories, gold.category) for gold in made.gold.answers
    ]
    counted_from_one = [each.model_copy(update={"session": str(int(each.session) + 1)}) for each in other.gold.memories]
    assert tuple(counted_from_one) == made.gold.memories


def run(*arguments, **environment):
    return CliRunner().invoke(command, ["generate", "--tokens", "2000", *map(str, arguments)], env=environment)


def test_the_command_replaces_a_file_only_when_told_to(tmp_path):
    (file := tmp_path / "life.jsonl").write_text("mine")
    assert "--force" in run("-o", file).stderr and file.read_text() == "mine"
    assert run("-o", file, "--force", "--format", "halumem").exit_code == 0
    assert read_file(file)[0].format == "HaluMem"
    assert "folder does not exist" in run("-o", tmp_path / "none" / "life.json").stderr
    assert "go together" in run("-o", tmp_path / "new.json", "--engine", "llm").stderr


@pytest.fixture
def server():
    with endpoint() as server:
        yield server


def writes(server, word):
    """Makes the mock model rewrite each turn with `word`, and leaves its other tasks as they are."""

    def reply(task, data, body):
        if "turns" in data:
            turns = [{"id": turn["id"], "text": text} for turn in data["turns"] if (text := word(turn)) is not None]
            return says({"turns": turns})
        return None

    server.fault = reply


def written(server, tokens=4_000, **limits):
    writer = Writer("m", Endpoint(base_url=server.url, **limits))
    return generate(tokens, 1, writer=writer), writer


def texts(transcript):
    return [message.text for message in transcript.conversation.messages]


def test_a_model_writes_the_dialogue_and_the_gold_and_size_hold(server):
    writes(server, lambda turn: f"Well, well, now. {turn['text']}")
    transcript, writer = written(server)
    assert not writer.fallbacks
    assert sum(text.startswith("Well, well") for text in texts(transcript)) > 0.8 * len(texts(transcript))
    assert size(transcript) == pytest.approx(4_000, rel=0.03)
    assert transcript.gold.memories == history(4_000, 1).gold.memories
    Reader(transcript).check()


def test_a_wordy_model_does_not_make_the_history_too_long(server):
    writes(server, lambda turn: turn["text"] + " so" * (count_tokens(turn["text"]) // 2 + 5))
    transcript, writer = written(server, 2_000)
    assert not writer.fallbacks and size(transcript) == pytest.approx(2_000, rel=0.03)


def swapped(turn):
    first, last = turn["keep"][0], turn["keep"][-1]
    return turn["text"].replace(first, "\0").replace(last, first).replace("\0", last)


@pytest.mark.parametrize(
    ("garble", "cause"),
    [
        (lambda turn: None, "left something out"),
        (lambda turn: re.sub(re.escape(turn["keep"][-1]), "something", turn["text"], flags=re.I), "left something out"),
        (
            lambda turn: f"{turn['text']} Or maybe not." if turn["role"] == "user" else turn["text"],
            "changed the meaning",
        ),
        (lambda turn: f"It isn’t so. {turn['text']}", "changed the meaning"),
        (swapped, "changed the meaning"),
        (lambda turn: f"{turn['text']} Love, Zebedee.", "added something"),
        (lambda turn: f"{turn['text']} Also judo.", "added something"),
        (lambda turn: f"{turn['text']} My blood is rare.", "added something"),
        (lambda turn: turn["text"] + " Oh well." * 30, "too long"),
    ],
)
def test_a_garbled_fact_keeps_the_templates_wording(server, garble, cause):
    writes(server, lambda turn: garble(turn) if turn["keep"] else turn["text"])
    transcript, writer = written(server)
    assert writer.fallbacks[cause] > 5
    assert told(transcript) == told(history(4_000, 1))
    Reader(transcript).check()


def told(transcript):
    evidence = {id for gold in transcript.gold.answers for id in gold.evidence}
    return {message.text for message in transcript.conversation.messages if message.id in evidence}


def test_the_right_words_with_the_wrong_sense_are_caught_by_reading_back(server):
    writes(server, lambda turn: turn["text"].replace("allergic", "partial").replace("allergy", "craving"))
    write = server.fault

    def judge(task, data, body):
        if task != "support":
            return write(task, data, body)
        doubted = [item["id"] for item in data["items"] if "allergy" in item["text"]]
        verdicts = [
            {"id": it["id"], "verdict": "fabricated" if it["id"] in doubted else "supported"} for it in data["items"]
        ]
        return says({"verdicts": verdicts})

    server.fault = judge
    transcript, writer = written(server)
    assert writer.fallbacks["changed the meaning"] == 1
    assert any("allerg" in each.text for each in Reader(transcript).said)


def test_the_user_cannot_be_made_to_agree_with_a_false_claim(server):
    writes(server, lambda turn: f"Yes. {turn['text']}")
    transcript, _ = written(server)
    assert any(text.startswith("Yes.") for text in texts(transcript))
    Reader(transcript).false_claims_are_the_assistants_alone()


def test_past_the_cap_the_templates_finish_the_history(server):
    writes(server, lambda turn: turn["text"])
    transcript, writer = written(server, 8_000, max_tokens=3_000, concurrency=1)
    assert writer.written and writer.fallbacks["over the cap on tokens"]
    Reader(transcript).check()


def test_a_bad_key_stops_the_work(server):
    server.fault = lambda *_: refuses(401, "Incorrect API key")
    with pytest.raises(ModelError):
        written(server)


def test_the_command_says_how_often_the_model_fell_short(server, tmp_path):
    options = ["--engine", "llm", "--model", "m", "--force", "-o", tmp_path / "life.json"]
    writes(server, lambda turn: "Hm." if turn["keep"] else turn["text"])
    done = run(*options, OPENAI_BASE_URL=server.url)
    count = json.loads(done.stdout)["fallbacks"]["left something out"]
    assert done.exit_code == 0 and f"kept for {count} of" in done.stderr
    assert count >= len(facts(history(2_000, 0)))
    assert "Hm." not in texts(read_file(tmp_path / "life.json")[0])

    server.fault = lambda *_: says("I would rather not.")
    done = run(*options, OPENAI_BASE_URL=server.url)
    assert done.exit_code == 4 and "no usable reply" in done.stderr
    assert read_file(tmp_path / "life.json")[0].gold.memories == history(2_000, 0).gold.memories
