"""Chat spans with the attributes that instrumentations of OpenAI's client give them."""

import json

from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

CALL = {"id": "c1", "type": "function", "function": {"name": "weather", "arguments": '{"city":"Hull"}'}}
WEATHER = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": "I live in Hull."},
    {"role": "assistant", "content": "Noted."},
    {"role": "user", "content": "What is the weather?"},
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "content": '{"sky": "rain"}'},
    {"role": "assistant", "content": "It is raining."},
]
WEATHER_DIALOGUE = [(each["role"], each["content"] or 'weather({"city": "Hull"})') for each in WEATHER]


def genai(messages):
    def part(message):
        if message["role"] == "tool":
            return {"type": "tool_call_response", "id": "c1", "response": message["content"]}
        if "tool_calls" in message:
            return {"type": "tool_call", "id": "c1", "name": "weather", "arguments": {"city": "Hull"}}
        return {"type": "text", "content": message["content"]}

    *prompt, reply = [{"role": each["role"], "parts": [part(each)]} for each in messages]
    content = {"gen_ai.input.messages": json.dumps(prompt), "gen_ai.output.messages": json.dumps([reply])}
    return {"gen_ai.operation.name": "chat", "gen_ai.provider.name": "openai"} | content


def flattened(messages, prompt, reply, inner, function):
    found = {}
    for name, some in ((prompt, messages[:-1]), (reply, messages[-1:])):
        for number, message in enumerate(some):
            fields = {key: message[key] for key in ("role", "content") if message[key]}
            if "tool_calls" in message:
                fields |= {f"tool_calls.0.{function}{key}": value for key, value in CALL["function"].items()}
            found |= {f"{name}.{number}.{inner}{key}": value for key, value in fields.items()}
    return found


def indexed(messages):
    return {"llm.request.type": "chat"} | flattened(messages, "gen_ai.prompt", "gen_ai.completion", "", "")


def openinference(messages):
    names = "llm.input_messages", "llm.output_messages", "message.", "tool_call.function."
    return {"openinference.span.kind": "LLM"} | flattened(messages, *names)


def langfuse(messages):
    fields = {"type": "generation", "input": json.dumps(messages[:-1]), "output": json.dumps(messages[-1])}
    return {f"langfuse.observation.{name}": value for name, value in fields.items()}


CONVENTIONS = (genai, indexed, openinference, langfuse)


def chat(said):
    """The last of the (role, text) pairs is the reply."""
    return genai([{"role": role, "content": text} for role, text in said])


def turn(user, *children):
    """A trace whose root alone names the user, in the order that its spans end. A pair is a span and its child."""
    provider, exporter = TracerProvider(shutdown_on_exit=False), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))

    def add(attributes, *inner):
        with provider.get_tracer("app").start_as_current_span("span", attributes=attributes):
            for each in inner:
                add(*each if isinstance(each, tuple) else [each])

    add({"user.id": user} if user else {}, *children)
    return list(exporter.get_finished_spans())


def weather_chat(convention):
    return turn("ada", convention(WEATHER[:3])) + turn("ada", convention(WEATHER[:5]), convention(WEATHER))
