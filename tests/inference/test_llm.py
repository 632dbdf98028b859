"""The real openai client against a server that does each thing that real ones do."""

import json
import socket
import time
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcore import Endpoint, MemLensError, Settings, Workspace, read
from memcore.fronts.dashboard.errors import error_views
from memcore.fronts.dashboard.replay import playback
from memcore.inference.llm import prompts, replies
from memcore.memory.builtin.llm import compress, periods
from memcore.model.errors import StepError
from memcore.model.run import LLM_STAGES
from memcore.services.workspace import database_of, open_trace
from memcore.store import audits, calls
from tests.endpoint import endpoint, refuses, says
from tests.helpers import memlens, rows, talk, write_lines

KEY = "sk-not-a-real-key"
BEES = ("Ola: Hello! I keep bees.", "assistant: You keep wasps.")
TOO_MUCH_FOR_ONE_CONTEXT = (
    "Ola: I keep bees in six hives behind the old mill. I keep many bees on the roof of the town hall."
)
UNIT = {"message": 1, "quote": "I keep bees.", "text": "Ola keeps bees."}


@pytest.fixture
def server(monkeypatch):
    with endpoint() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        yield server


@pytest.fixture
def run(server, workspace):
    def run(*turns, ask=(), limits=None, **settings):
        paying = Workspace(workspace.path, endpoint=Endpoint(**limits or {}))
        made = paying.replay(talk(*turns or BEES, ask=ask), Settings(**{"llm": LLM_STAGES, "model": "m"} | settings))
        trace = open_trace(paying, made.id)
        assert len(playback.window(trace, 1)["steps"]) == made.steps
        return trace

    return run


def at(task, *replies):
    """These replies to one task, in turn, and then sensible ones."""
    left = list(replies)
    return lambda asked, *_: left.pop(0) if asked == task and left else None


def events(trace, type):
    return [event for step in trace.events().values() for event in step if event.type == type]


def made_calls(trace):
    return calls.of_run(trace.database, trace.run.id, with_texts=True)


def test_a_whole_run_with_every_call_in_the_trace(server, run, workspace):
    first = UNIT | {"people": ["Pim"], "place": "Ghent", "first_day": "2024-03-01", "last_day": "2024-03-31"}
    change = {"decisions": [{"new": 2, "target": 1, "reason": "Ola stopped.", "action": "change"}]}
    server.fault = lambda task, data, _: (
        {"synthesize": says(change)}.get(task) or (says({"units": [first]}) if "Hello" in str(data) else None)
    )
    trace = run(*BEES, "2024-05-01 Ola: I keep no bees.", ask=["What did Ola keep?"], limits={"prices": (1, 10)})
    old, new = trace.units()
    assert (old.status, old.sources[0].start, old.version.fact.period.label, new.status) == (
        "superseded",
        7,
        "March 2024",
        "live",
    )
    assert events(trace, "superseded")[0].reason == "Ola stopped."
    assert (trace.answers()["q1"].text, trace.answers()["q1"].cited) == ("bees", (new.id,))
    assert [(call.task, call.first_step, call.last_step) for call in made_calls(trace)] == [
        *(("compress", 1, 2), ("compress", 3, 3), ("synthesize", 3, 3)),
        *((task, 4, 4) for task in ("plan", "answer")),
    ]
    assert {(call.prompt_tokens, call.reply_tokens, call.cost) for call in made_calls(trace)} == {(100, 10, 0.0002)}
    assert server.requests[0]["response_format"]["json_schema"]["strict"] and server.keys == {f"Bearer {KEY}"}
    assert all("Ola" not in request["messages"][0]["content"] for request in server.requests)

    paid = len(server.requests)
    again = run(*BEES, "2024-05-01 Ola: I keep no bees.", ask=["What did Ola keep?"], budget=500)
    assert len(server.requests) == paid and all(call.cached for call in made_calls(again))
    assert workspace.ask(trace.run.id, "Which insects?").text == "bees"


def test_one_call_compares_a_windows_facts_and_may_end_several_units_or_part_of_one(server, run):
    decisions = [
        {"new": 3, "target": 1, "reason": "Sold.", "action": "change", "text": "Ola owns a barn."},
        {"new": 3, "target": 2, "reason": "No tractor to insure.", "action": "change"},
        {"new": 5, "target": 4, "reason": "Said twice.", "action": "repeat"},
    ]
    server.fault = at("synthesize", None, says({"decisions": decisions}))
    trace = run(
        "Ola: I own a tractor and a barn. I pay farm vehicle insurance.",
        "2024-05-01 Ola: I sold the Fendt.",
        "Ola: I grow leeks. I do grow leeks.",
    )
    assert [call.task for call in made_calls(trace)] == ["compress", "synthesize"] * 2
    live = [unit.text for unit in trace.units() if unit.status == "live"]
    assert live == ["Ola sold the Fendt.", "Ola owns a barn.", "Ola grow leeks."]
    assert [event.reason for event in events(trace, "removed")] == ["No tractor to insure."]


def test_compress_is_told_the_names_in_memory(server, run):
    unit = {"message": 1, "quote": "I wrote", "text": "Ola wrote the play Saltmarsh.", "entities": ["Saltmarsh"]}
    server.fault = at("compress", says({"units": [unit]}))
    trace = run("Ola: I wrote a play, Saltmarsh.", "2024-05-01 Ola: I sold the play.", llm=["compress"])
    assert [json.loads(call.data)["known"] for call in made_calls(trace)] == [[], [unit["text"]]]


def test_reflect_is_given_dates(server, run):
    trace = run(TOO_MUCH_FOR_ONE_CONTEXT, ask=["What does Ola keep?"], budget=20)
    [data] = [json.loads(call.data) for call in made_calls(trace) if call.task == "reflect"]
    assert (data["today"], data["found"][0]) == ("2024-03-15", "15 March 2024:")


def test_a_secret_that_the_model_copies_is_masked(server, run):
    assert "Tr0ub4dor" not in run("Ola: I keep bees. My password is Tr0ub4dor&3").units()[1].text


def test_small_talk_is_gated_before_any_call_and_no_window_reaches_past_a_question(server, workspace):
    transcript = talk("Ola: Wow, thanks!", "2024-04-01 Ola: I keep bees.", "Ola: I keep goats.", ask=["What?"])
    early = transcript.conversation.questions[0].model_copy(update={"after": "m2"})
    conversation = transcript.conversation.model_copy(update={"questions": (early,)})
    workspace.replay(
        transcript.model_copy(update={"conversation": conversation}), Settings(llm=["compress"], model="m")
    )
    sent = sorted(
        [each["text"] for each in json.loads(request["messages"][1]["content"])["messages"]]
        for request in server.requests
    )
    assert sent == [["I keep bees."], ["I keep goats."]]


@pytest.mark.parametrize(
    "reply",
    [
        says(f"Here you are:\n```json\n{json.dumps({'units': [UNIT]})}\n```\nAnything else?"),
        says(f'<think>Perhaps {{"units": []}}?</think>{json.dumps({"units": [UNIT]})}'),
        says({"units": [UNIT | {"quote": "“i  keep BEES”"}]}, reasoning_content="Let me see."),
    ],
    ids=["fence", "think", "reasoning"],
)
def test_replies_in_wrappings(server, run, reply):
    server.fault = at("compress", reply)
    trace = run()
    assert [(unit.text, unit.sources[0].start, unit.version.fact.flaw) for unit in trace.units()] == [
        ("Ola keeps bees.", 7, None)
    ]
    assert made_calls(trace)[0].reply == reply[1]["choices"][0]["message"]["content"]


@pytest.mark.parametrize(
    ("reply", "reason", "kept"),
    [
        (says('{"units": [', finish="length"), "cut off", 0),
        (says(""), "empty", 0),
        (says("<think>Hmm"), "empty", 0),
        (says(None, refusal="I cannot."), "refused", 0),
        (says("I am sorry, but no."), "not valid JSON", 0),
        (says('I could say {"units": []}, but: {"units": [{}]}'), "more than one", 0),
        (says({"units": []}, finish="error"), "broke off", 0),
        (says({"units": [UNIT | {"text": " "}]}), "Item 1 of 1", 0),
        (says({"facts": []}), 'no list of "units"', 0),
        (says({"units": [UNIT, {"message": 1}]}), "Item 2 of 2", 1),
        (says({"units": [UNIT | {"message": 9}]}), "no message 9", 0),
        ((200, {"choices": []}), "no message in it", 0),
        (refuses(500, "Oops"), "answered 500", 0),
        (refuses(429, f"Slow down, {KEY}"), "Slow down, [key]", 0),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_fault_is_a_failure_that_can_be_retried(server, run, workspace, reply, reason, kept):
    server.fault = lambda *_: reply
    trace = run(BEES[0])
    [failure] = events(trace, "failed")
    assert reason in failure.reason and reason in made_calls(trace)[0].failure
    assert (trace.run.failures, len(trace.units()), events(trace, "nothing_to_store")) == (1, kept, [])
    assert KEY.encode() not in workspace.path.read_bytes()

    server.fault = lambda *_: None
    assert workspace.retry(trace.run.id).failures == 0
    assert [unit.text for unit in trace.units()] == ["Ola keep bees."]


@pytest.mark.parametrize(
    ("task", "reply", "is_answered"),
    [
        ("synthesize", says({"decisions": [{"new": 2, "target": 7, "reason": "", "action": "repeat"}]}), True),
        ("plan", says({"intent": "guess"}), False),
        ("reflect", says(""), True),
        ("answer", says({"answer": "wasps", "cites": [99]}), False),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failure_at_a_later_stage(server, run, workspace, task, reply, is_answered):
    server.fault = at(task, reply)
    trace = run(TOO_MUCH_FOR_ONE_CONTEXT, ask=["What does Ola keep?"], budget=20)
    answer = trace.answers()["q1"]
    assert (trace.run.failures, len(trace.units()), answer.failed, answer.abstained) == (1, 2, not is_answered, False)
    paid = len(server.requests)
    assert workspace.retry(trace.run.id).failures == 0
    assert "units" not in str(server.requests[paid:])


def test_back_off_and_timeouts(server, run):
    server.fault = at("compress", refuses(429, "Busy"), refuses(503, "Down"))
    assert [(call.retries, call.failure) for call in made_calls(run())] == [(2, None)]
    server.fault = lambda *_: time.sleep(0.3)
    [call] = made_calls(run("Ola: I row.", limits={"timeout": 0.1, "retries": 1}))
    assert (call.retries, call.failure) == (1, "No reply came within 0.1 seconds.")


def test_what_a_server_refuses_is_given_up_once(server, run):
    def fussy(task, data, request):
        complaints = [f"Unsupported parameter: {name}" for name in ("temperature", "max_tokens") if name in request]
        complaints += ["Bad request"] * ("response_format" in request) + ["System role not supported"] * (
            len(request["messages"]) > 1
        )
        return refuses(400, complaints[0]) if complaints else None

    server.fault = fussy
    trace = run(*BEES, "2024-05-01 Ola: I row.", limits={"concurrency": 1})
    assert [call.retries for call in made_calls(trace)] == [5, 0, 0] and len(trace.units()) == 2
    assert server.requests[-1].keys() == {"model", "messages", "max_completion_tokens"}


def test_a_window_that_is_too_long_is_split(server, run):
    server.fault = lambda _, data, __: (
        refuses(400, "maximum context length exceeded") if len(str(data.get("messages"))) > 450 else None
    )
    trace = run("Ola: I keep bees.", "Ola: " + "Well now. " * 50 + "I row.")
    assert [unit.text for unit in trace.units()] == ["Ola keep bees.", "Ola row."]
    assert trace.run.failures == 0 and {failure.recovery for failure in events(trace, "failed")} == {"split"}
    paid = len(server.requests)
    run("Ola: I keep bees.", "Ola: " + "Well now. " * 50 + "I row.", budget=99)
    assert len(server.requests) == paid


def test_a_refusal_of_one_windows_content_does_not_end_structured_output(server, run):
    server.fault = lambda _, data, __: refuses(400, "Content policy") if "bees" in str(data["messages"]) else None
    assert run(*BEES, "2024-05-01 Ola: I row.", limits={"concurrency": 1}).run.failures == 1
    assert server.requests[-1]["response_format"]["type"] == "json_schema"


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (refuses(401, f"Incorrect key {KEY}"), "refused the key"),
        (refuses(404, "model_not_found"), "no such model"),
        (refuses(400, "Invalid model name passed in model=m"), "no such model"),
        ((200, "<html>"), "not an OpenAI-compatible server"),
    ],
    ids=range(4),
)
def test_what_no_retry_would_mend_stops_at_once(server, run, reply, message):
    server.fault = lambda *_: reply
    with pytest.raises(MemLensError, match=message) as raised:
        run(*(f"2024-05-0{day} Ola: I keep {day} bees." for day in range(1, 9)), limits={"concurrency": 1})
    assert len(server.requests) == 1 and KEY not in str(raised.value)


def test_the_environments_key_goes_to_no_other_address(server, run, workspace, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(MemLensError, match="Cannot reach"):
            run(limits={"retries": 0})
        trace = run(limits={"base_url": server.url})
        with pytest.raises(MemLensError, match=f"model is at 127.0.0.1:{server.server_port}"):
            workspace.ask(trace.run.id, "What?")
    with pytest.raises(MemLensError, match="should look like"):
        run("Ola: I row.", limits={"base_url": "http://127.0.0.1:80a/v1"})
    assert server.keys == {"Bearer none"}


def test_a_cap_stops_cleanly_and_a_resume_pays_for_nothing_twice(server, run, workspace):
    turns = [f"2024-05-0{day} Guest{day}: I keep {day} bees." for day in range(1, 9)]
    with pytest.raises(MemLensError, match="cap of 700"):
        run(*turns, llm=["compress"], limits={"max_tokens": 700})
    assert 0 < 110 * len(server.requests) <= 700 and not workspace.runs()[0].finished
    paid = len(server.requests)
    assert "memlens retry" in memlens("audit", "--db", workspace.path).stderr and len(server.requests) == paid
    assert run(*turns, llm=["compress"]).run.finished
    assert len(server.requests) == 8


def test_questions_are_answered_several_at_a_time(server, run):
    server.delay = 0.2
    run(ask=[f"What does Ola keep in hive {number}?" for number in range(6)], limits={"concurrency": 3})
    assert 1 < server.most_at_once <= 3


def test_falling_back_is_marked(server, run):
    server.fault = lambda *_: says("")
    trace = run(ask=["When did Ola keep bees?"], fallback=True)
    assert [unit.text for unit in trace.units()] == ["Ola keeps bees."]
    assert (trace.run.failures, {failure.recovery for failure in events(trace, "failed")}) == (0, {"local"})


def test_a_missing_quote_and_the_prompts_example_become_findings(server, run, workspace):
    example = {"message": 1, "quote": "I keep bees.", "text": "Ysolde left Tarnwick on 11 June 2019."}
    server.fault = at("compress", says({"units": [UNIT | {"quote": "I have hives."}, example]}))
    trace = run()
    workspace.audit(trace.run.id)
    reasons = " ".join(finding.reason for finding in workspace.findings(trace.run.id))
    assert "quoted for it are not in the dialogue" in reasons and "example in the prompt" in reasons


def test_embeddings_from_the_endpoint(server, run):
    trace = run(embedder="endpoint:small", llm=[], model=None)
    assert [call.task for call in made_calls(trace)] == ["embed"]
    assert len(trace.embedded_units(1)[0][1]) == 64 * 2


def test_the_judge(server, workspace, faulty_trace):
    id = faulty_trace.run.id
    server.fault = at(
        "grade",
        says({"verdicts": [{"id": 1, "verdict": "hallucination", "reason": "No."}, {"id": 99, "verdict": "correct"}]}),
    )
    assert workspace.judge(id, "big").unchecked == 7
    wrong = [(f.kind, f.reason) for f in workspace.findings(id) if f.judge == "big" and f.question]
    assert wrong == [("wrong_answer", "No.")]
    paid = len(server.requests)
    assert (workspace.judge(id, "big").unchecked, len(server.requests)) == (0, paid + 1)

    judgements = audits.judgements(database_of(workspace), id)
    _, splits = error_views.disagreements(judgements, workspace.findings(id), faulty_trace.snapshot())
    assert "Noor bought a Steinway." in [split.text for split in splits]
    workspace.judge(id, "big", only_unsure=True)
    doubtful = [each for each in audits.judgements(database_of(workspace), id) if "doubtful" in each.judge]
    assert 0 < len(doubtful) < sum(each.judge == "big" for each in judgements) / 4


def test_the_judge_is_asked_about_staleness_with_the_later_words(server, workspace):
    def call_it_stale(task, data, body):
        if task == "stale":
            [item], [later] = data["items"], data["later_messages"]
            assert (item["text"], later["text"]) == ("Ola keeps bees.", "The hives went to my neighbour.")
            return says({"verdicts": [{"id": 1, "verdict": "stale", "reason": "Gone.", "ended_at": later["step"]}]})
        return None

    server.fault = call_it_stale
    run = workspace.replay(
        talk("Ola: I keep bees.", "2024-09-01 Ola: The hives went to my neighbour."), Settings(synthesis=False)
    )
    assert workspace.judge(run.id, "big").unchecked == 0
    [finding] = workspace.findings(run.id)
    assert (finding.stage, finding.kind, finding.step, finding.evidence[0].message) == ("updating", "stale", 2, "m2")
    scores = {score.name: score for score in workspace.scores(run.id)}
    assert (scores["updating_flagged"].flagged, scores["extraction_flagged"].flagged) == (1, 0)


def test_the_judge_has_all_four_judgements_against_gold(server, workspace, tmp_path):
    memories = [{"text": "Ola keeps bees."}, {"text": "Ola keeps bees.", "replaces": ["Ola keeps wasps."]}]
    file = {
        "messages": [{"speaker": "Ola", "text": "I keep bees."}],
        "gold_memories": memories,
        "questions": [{"text": "What?", "gold": "bees"}],
    }
    [transcript] = read(write_lines(tmp_path / "gold.json", file))
    id = workspace.replay(transcript, Settings(llm=LLM_STAGES, model="m")).id
    assert workspace.judge(id, "local").judge == "local model" and not workspace.runs()[0].audited
    assert {"recall", "target_precision", "update_correct", "answer_correct"} <= {
        s.name for s in workspace.scores(id) if s.value == 1
    }


def test_the_commands(server, tmp_path):
    file = write_lines(tmp_path / "in.json", {"messages": [{"speaker": "Ola", "text": "I keep bees."}]})
    rows(memlens("prompts", folder := tmp_path / "prompts"))
    (folder / "compress.txt").write_text(prompts.ALL["compress"] + "Be terse.")
    options = ["--compress", "llm", "--model", "m", "--prompts", folder, "--embedder", "endpoint:e", "--no-audit"]
    assert rows(memlens("replay", file, *options, "--estimate"))[0]["tokens"] > 300 and not server.requests

    server.fault = at("compress", says(""))
    done = memlens("replay", file, *options)
    assert done.returncode == 4 and done.stderr.splitlines()[-1].startswith("Failed: the model failed at 1 step.")
    [retried] = rows(memlens("retry"))
    assert (retried["failures"], list(retried["settings"]["prompts"])) == (0, ["compress"])
    assert "Be terse." in rows(memlens("export", "calls"))[0]["instructions"]


@given(st.text(), st.sampled_from(["{}", "```json\n{}\n```", "<think>{{x</think>{}", "Sure! {} Done."]))
def test_json_is_found_in_any_wrapping(text, wrapping):
    assert replies.json_in(wrapping.format(json.dumps({"a": text}))) == {"a": text}
    try:
        assert isinstance(replies.json_in(text), dict)
    except StepError as error:
        assert "reply" in str(error)


@given(st.text(min_size=1), st.data())
def test_a_true_quote_is_found(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    quote = text[start : data.draw(st.integers(start + 1, len(text)))]
    if place := compress.locate(quote, text):
        assert text[slice(*place)] == quote
    else:
        assert not any(map(str.isalnum, quote))


def test_periods_are_no_more_exact_than_their_days():
    days = [((2024, 1, 1), (2024, 12, 31)), ((2024, 2, 29), (2024, 2, 29)), ((2024, 3, 9), (2024, 3, 3))]
    labels = [periods.between(date(*first), date(*last)).label for first, last in days]
    assert labels == ["2024", "29 February 2024", "3 March 2024 to 9 March 2024"]
