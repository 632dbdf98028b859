"""The ways of particular servers and of reasoning models, in the words that they really use."""

import hashlib
import json
from types import SimpleNamespace

import pytest

from memcore import Endpoint, MemLensError, Settings, Workspace
from memcore.inference.llm import prompts, sizes
from memcore.inference.llm.client import Client, Prompt
from memcore.inference.llm.refusals import TooLong
from memcore.model.errors import ModelError, StepError
from memcore.model.text import count_tokens
from memcore.services.workspace import database_of
from memcore.store import calls
from tests.endpoint import endpoint, refuses, says, sensible
from tests.helpers import memlens, rows, talk, write_lines

KEY = "sk-not-a-real-key"
SIXTEEN = [f"Ola: I keep {count} bees." for count in range(16)]
EIGHT_DAYS = [f"2024-05-0{day} Ola: I keep {day} bees." for day in range(1, 9)]
WORDY = ["Ola: " + "Well, now, then. " * 40 + f"I keep {count} bees." for count in range(16)]


@pytest.fixture
def server():
    with endpoint() as server:
        yield server


@pytest.fixture
def replay(server, workspace):
    def replay(turns, window=1000, **limits):
        way = Endpoint(**{"base_url": server.url, "api_key": KEY, "concurrency": 1} | limits)
        paying = Workspace(workspace.path, endpoint=way)
        run = paying.replay(talk(*turns), Settings(llm=["compress"], model="m", window=window))
        made = calls.of_run(database_of(paying), run.id)
        return SimpleNamespace(id=run.id, failures=run.failures, units=paying.units(run.id), calls=made)

    return replay


@pytest.fixture
def waits(server, monkeypatch):
    """The seconds that the openai package would sleep, for a server that sends no Retry-After."""
    import openai._base_client as client

    slept, server.reply_headers = [], {}
    monkeypatch.setattr(client, "time", SimpleNamespace(**vars(client.time) | {"sleep": slept.append}))
    return slept


def ask(server, text="{}", **limits):
    client = Client(Endpoint(**{"base_url": server.url, "api_key": KEY} | limits))
    return client.chat(Prompt("test", "m", prompts.ONLY_DATA, json.dumps({"text": text}, ensure_ascii=False)), {}, str)


def size(body):
    return sum(count_tokens(message["content"]) for message in body["messages"])


def limits_sent(server):
    return [body.get("max_tokens", body.get("max_completion_tokens")) for body in server.requests]


def spent(count, thinking=None):
    return {"completion_tokens": count, "completion_tokens_details": {"reasoning_tokens": thinking}}


STILL_THINKING = {
    "hidden": lambda limit: says("", "length", spent(limit, limit)),
    "answer begun": lambda limit: says('{"units": [', "length", spent(limit, limit - 4)),
    "gemini": lambda limit: says('{"units": [', "length", {"completion_tokens": 4, "total_tokens": 100 + limit}),
    "apart": lambda limit: says(None, "length", spent(limit), reasoning_content="Hm. " * limit),
    "think block": lambda limit: says("<think>" + "Hm. " * limit, "length", spent(limit)),
    "uncounted": lambda limit: says("", "length", {"prompt_tokens": 0, "completion_tokens": 0}),
    "as a 400": lambda limit: refuses(
        400, "Could not finish the message because max_tokens or model output limit was reached."
    ),
}


def thinks(needed, way="hidden"):
    return lambda _, __, body: STILL_THINKING[way](body["max_tokens"]) if body["max_tokens"] < needed else None


@pytest.mark.parametrize("way", STILL_THINKING)
def test_a_model_that_runs_out_while_thinking_gets_more_room_and_no_halves(server, replay, way):
    server.fault = thinks(6000, way)
    run = replay([*SIXTEEN, "2024-09-01 Ola: I row."])
    assert limits_sent(server) == [4096, 32_768, 32_768]
    assert run.failures == 0 and run.calls[0].reply_tokens == 4096


def test_a_stated_reply_limit_is_kept_and_the_failure_names_the_cure(server, replay, workspace):
    server.fault = thinks(6000)
    run = replay(SIXTEEN, reply_limit=4096)
    assert limits_sent(server) == [4096] and run.failures and "--reply-limit" in run.calls[0].failure
    roomy = Workspace(workspace.path, endpoint=Endpoint(base_url=server.url, reply_limit=8000))
    assert roomy.retry(run.id).failures == 0 and limits_sent(server) == [4096, 8000]


def test_endless_thinking_stops_the_run_unless_it_is_now_and_then(server, replay):
    server.fault = thinks(10**6)
    with pytest.raises(ModelError, match=r"3 calls in a row.*32,768 tokens of reply on thinking"):
        replay(EIGHT_DAYS)
    assert limits_sent(server) == [4096, 32_768, 32_768, 32_768]
    server.fault = lambda *call: thinks(10**6)(*call) if len(server.requests) % 2 else None
    assert replay(EIGHT_DAYS, window=900, reply_limit=5000).failures == 4


@pytest.mark.parametrize(
    "reply",
    [
        says('{"units": [' + '{"text": "Ola keeps bees."}, ' * 500, "length", spent(4096, 300)),
        says('{"units": [' + "\n" * 4000, "length", spent(4096)),
        says("", "length", {"prompt_tokens": 4000} | spent(96, 96)),
    ],
    ids=["long answer", "loop", "full context"],
)
def test_other_replies_that_are_cut_off_ask_for_less_data(server, reply):
    server.fault = lambda *_: reply
    with pytest.raises(TooLong):
        ask(server)
    assert limits_sent(server) == [4096]


def test_the_second_try_stays_within_the_cap(server, replay):
    server.fault = thinks(6000)
    with pytest.raises(ModelError, match="cap of 4,000"):
        replay(SIXTEEN, max_tokens=4000)
    assert len(server.requests) == 1


def test_a_limit_beyond_the_models_own_is_given_up(server):
    complaint = refuses(400, "max_tokens is too large: 32768. This model supports at most 16384 completion tokens.")
    server.fault = lambda *_: complaint if limits_sent(server)[-1] else None
    ask(server, reply_limit=32_768)
    assert server.requests[-1]["response_format"]["type"] == "json_schema"


def test_reasoning_effort_is_sent_and_has_a_cache_of_its_own(server, replay):
    plain, low = replay(SIXTEEN), replay(SIXTEEN, window=900, reasoning_effort="low")
    assert [body.get("reasoning_effort") for body in server.requests] == [None, "low"] and not low.calls[0].cached
    prompt = ["compress", "m", *(message["content"] for message in server.requests[0]["messages"])]
    assert plain.calls[0].key == hashlib.sha256(json.dumps([server.url, prompt]).encode()).hexdigest()

    server.fault = lambda *_: refuses(400, "Unrecognized request argument supplied: reasoning_effort")
    with pytest.raises(ModelError, match='takes no reasoning effort of "high"'):
        ask(server, reasoning_effort="high")


@pytest.mark.parametrize(
    "usage",
    [
        spent(910, 900) | {"total_tokens": 1010},
        spent(10, 900) | {"total_tokens": 1010},
        spent(610, 300) | {"total_tokens": 1010},
        {"completion_tokens": 10, "total_tokens": 1010},
        spent(10, 900),
    ],
    ids=["inside", "outside", "outside and short", "only in the total", "no total"],
)
def test_thinking_counts_once_towards_the_cap_and_the_cost(server, replay, usage):
    server.fault = lambda task, data, _: says(sensible(task, data), usage=usage)
    [call] = replay(SIXTEEN, prices=(1, 10)).calls
    assert (call.reply_tokens, call.cost) == (910, 0.0092)
    with pytest.raises(ModelError, match="cap of 2,000"):
        replay(EIGHT_DAYS, max_tokens=2000)
    assert len(server.requests) == 1 + 2


def test_thinking_is_estimated_where_a_server_counts_nothing(server, replay):
    uncounted = {"prompt_tokens": 0, "completion_tokens": 0}
    server.fault = lambda *_: says({"units": []}, usage=uncounted, reasoning="Hm. " * 900)
    assert replay(SIXTEEN).calls[0].reply_tokens > 900


NO_ROOM = [
    "This model's maximum context length is 4096 tokens. However, you requested 4664 tokens (568 in the messages,"
    " 4096 in the completion). Please reduce the length of the messages or completion.",
    "'max_tokens' or 'max_completion_tokens' is too large: 4096. This model's maximum context length is 4096 tokens"
    " and your request has 37 input tokens (4096 > 4096 - 37).",
    "This model's maximum context length is 4096 tokens. However, you requested 4096 output tokens and your prompt"
    " contains at least 1 input tokens, for a total of at least 4097 tokens.",
    "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4096. Given: 568 `inputs` tokens and"
    " 4096 `max_new_tokens`",
]


@pytest.mark.parametrize("complaint", NO_ROOM, ids=["vllm, unnamed", "vllm, named", "vllm, at least", "tgi"])
def test_a_server_that_wants_room_for_the_whole_limit(server, replay, complaint):
    server.fault = lambda _, __, body: (
        refuses(400, complaint) if size(body) + body.get("max_tokens", 0) > 4096 else None
    )
    run = replay([*SIXTEEN, "2024-09-01 Ola: I row."])
    assert (run.failures, len(run.calls), limits_sent(server)) == (0, 2, [4096, None, 4096, None])
    assert server.requests[-1]["response_format"]["type"] == "json_schema"

    server.requests.clear()
    assert replay(EIGHT_DAYS, context=4096).failures == 0 and len(server.requests) == 8
    assert replay(WORDY, window=10_000).failures == 0


@pytest.mark.parametrize(
    "complaint",
    [
        "The input token count (461428) exceeds the maximum number of tokens allowed (131072).",
        "prompt is too long: 250000 tokens > 200000 maximum",
        "Input prompt (2716 tokens) is too long and exceeds limit of 2560",
    ],
)
def test_other_words_for_too_long(server, complaint):
    server.fault = lambda *_: refuses(400, complaint)
    with pytest.raises(TooLong):
        ask(server)


def ollama(context, kept):
    """It drops the start of a prompt that does not fit, and says so only in its count."""

    def reply(task, data, body):
        is_cut = size(body) > context
        said = {"units": [], "verdicts": []} if is_cut else sensible(task, data)
        status, response = says(said, usage={"prompt_tokens": kept if is_cut else size(body)})
        return status, response | {"system_fingerprint": "fp_ollama"}

    return reply


@pytest.mark.parametrize("kept", [4096, 2050], ids=["to the context", "to half"])
def test_a_prompt_that_was_cut_in_silence_is_sent_again_in_halves(server, replay, kept):
    server.fault = ollama(4096, kept)
    run = replay(WORDY, window=10_000)
    assert f"cut the prompt short, to {kept:,} tokens" in run.calls[0].failure
    assert run.failures == 0 and {source.message for unit in run.units for source in unit.sources} >= {"m1", "m16"}
    paid = len(server.requests)
    replay(WORDY, window=9_000)
    assert len(server.requests) == paid


def test_with_a_stated_context_no_prompt_and_reply_can_pass_it(server, replay):
    server.fault = ollama(2048, 1026)
    assert replay(WORDY, window=10_000, context=2048).failures == 0
    assert max(size(body) + body["max_tokens"] for body in server.requests) < 1.1 * 2048
    assert max(map(size, server.requests)) < 2048
    with pytest.raises(TooLong, match=r"about 3,\d+ tokens leaves no room .* context of 2,048"):
        ask(server, "bee " * 3000, context=2048)


def test_a_cached_reply_to_a_cut_prompt_is_not_used(server, replay, monkeypatch):
    server.fault = ollama(4096, 2050)
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(sizes, "was_cut", lambda *_: False)
        assert not replay(WORDY, window=10_000).units
    server.fault = ollama(16_384, 8194)
    assert replay(WORDY, window=9_000).units


def test_the_judge_passes_nothing_on_a_prompt_that_was_cut(server, workspace):
    run = workspace.replay(talk("Ola: I keep bees. " + "Well, now, then. " * 400))
    server.fault = lambda task, data, _: says(sensible(task, data), usage={"prompt_tokens": 514})
    coverage = Workspace(workspace.path, endpoint=Endpoint(base_url=server.url)).judge(run.id, "big")
    assert coverage.unchecked == coverage.items > 0


@pytest.mark.parametrize(
    ("text", "counted"),
    [("bee " * 4096, 4096), ("Вчера я переехала в новую квартиру. " * 500, 4000), ("-" * 40_000, 700)],
    ids=["a round count", "many bytes a token", "a rule"],
)
def test_a_frugal_tokenizer_is_not_taken_for_a_cut(server, text, counted):
    server.fault = lambda *_: says("Yes", usage={"prompt_tokens": counted})
    assert ask(server, text) == "Yes"


def gemini(status, message, *details):
    return status, [{"error": {"code": status, "message": message, "details": details}}]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (gemini(400, "API key not valid. Please pass a valid API key."), "refused the key"),
        (gemini(400, "API key expired. Please renew the API key."), "refused the key"),
        (gemini(400, "User location is not supported for the API use."), "does not serve this account"),
        (refuses(400, f"Incorrect API key provided: {KEY}. You can obtain an API key from"), "refused the key"),
        (refuses(400, "Your credit balance is too low to access the Anthropic API."), "no credit"),
        (refuses(400, "You have reached your specified API usage limits."), "spending limit"),
        ((429, {"error": {"message": "You exceeded your current quota.", "code": "insufficient_quota"}}), "no credit"),
        ((200, {"error": {"message": "Payment required", "code": 402}}), "no credit"),
    ],
    ids=range(8),
)
def test_trouble_with_the_account_stops_the_run_whatever_its_status(server, replay, workspace, reply, message):
    server.fault = lambda *_: reply
    with pytest.raises(ModelError, match=message):
        replay(EIGHT_DAYS)
    assert len(server.requests) == 1 and KEY.encode() not in workspace.path.read_bytes()


def test_a_conversation_about_a_bad_key_does_not_stop_the_run(server, replay):
    server.fault = lambda _, data, __: refuses(422, f"Bad input: {data['messages']}")
    assert replay(["Ola: I keep getting API key not valid, and my credit balance is too low."]).failures == 1


@pytest.mark.parametrize("status", [429, 503, 529])
def test_retries_outlast_a_minutes_rate_limit(server, waits, status):
    server.fault = lambda *_: refuses(status, "Resource exhausted.") if sum(waits) < 60 else says("Yes")
    assert ask(server) == "Yes" and len(waits) == 3


def test_a_wait_that_the_server_names_is_kept(server, waits):
    server.fault = lambda *_: None if waits else gemini(429, "Quota exceeded.", {"retryDelay": "44s"})
    ask(server)
    assert waits == [pytest.approx(44, abs=1)]
    server.fault, server.reply_headers = lambda *_: refuses(429, "Slow down"), {"Retry-After": "2"}
    with pytest.raises(StepError, match="Slow down"):
        ask(server)
    assert waits[1:] == [pytest.approx(2, abs=1)] * 4


def test_a_limit_that_does_not_lift_stops_the_run(server, replay, waits):
    server.fault = lambda *_: gemini(429, "Quota exceeded for requests per day.")
    with pytest.raises(ModelError, match=r"3 calls in a row.*per day"):
        replay(EIGHT_DAYS)
    assert len(server.requests) == 3 * 5
    server.fault = lambda *_: None
    assert replay(EIGHT_DAYS).failures < 3


@pytest.mark.parametrize(
    ("given", "chat", "embeddings"),
    [
        ("/openai/deployments/big?api-version=1", "/openai/deployments/big", "/openai/deployments/e"),
        ("/openai/deployments/big/chat/completions?api-version=1", "/openai/deployments/big", "/openai/deployments/e"),
        ("/?api-version=1", "/openai/deployments/m", "/openai/deployments/e"),
        ("/gate/openai/responses?api-version=1", "/gate/openai/deployments/m", "/gate/openai/deployments/e"),
        ("/openai/v1/?api-version=preview", "/openai/v1", "/openai/v1"),
        ("/models/chat/completions?api-version=1", "/models", "/models"),
        ("/v1/chat/completions", "/v1", "/v1"),
        ("/v1?team=bees", "/v1", "/v1"),
    ],
)
def test_addresses_as_people_paste_them(server, given, chat, embeddings):
    client = Client(Endpoint(base_url=server.url.removesuffix("/v1") + given, api_key=KEY))
    client.chat(Prompt("test", "m", "Say yes.", "{}"), {}, str)
    client.embed("e", ["bees"], str)
    query, key = "".join(given.partition("?")[1:]), KEY if "api-version" in given else None
    assert server.addressed == [(f"{chat}/chat/completions{query}", key), (f"{embeddings}/embeddings{query}", key)]


def test_a_key_in_the_address_is_not_stored(server, replay, workspace):
    server.fault = lambda *_: refuses(404, f"No route for {server.addressed[-1][0]}")
    with pytest.raises(MemLensError, match=r"subscription-key=\[key\]"):
        replay(SIXTEEN, base_url=f"{server.url}?subscription-key=hush%2Fhush-hush")
    assert b"hush" not in workspace.path.read_bytes()


def test_azures_key_follows_no_redirect(server):
    with endpoint() as other:
        server.fault, server.reply_headers = lambda *_: (307, {}), {"Location": f"{other.url}/chat/completions"}
        with pytest.raises(StepError, match="307"):
            ask(server, base_url=f"{server.url}?api-version=1")
    assert not other.requests


def test_the_flags(server, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    file = write_lines(tmp_path / "in.json", {"messages": [{"speaker": "Ola", "text": "I keep bees."}]})
    command = ["replay", file, "--compress", "llm", "--model", "m", "--no-audit"]
    rows(memlens(*command, "--context", "8192", "--reply-limit", "9000", "--reasoning-effort", "low"))
    [body] = server.requests
    assert 7000 < body["max_tokens"] < 8192 and body["reasoning_effort"] == "low"
    assert "--context" in memlens(*command, "--context", "4").stderr
