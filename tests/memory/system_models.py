"""A model's replies to the prompts of LangMem, SimpleMem and Graphiti. It turns "Ada: I keep bees." into a fact."""

import ast
import json
import re

from tests.endpoint import says

SENTENCE = re.compile(r"(Ada): I (\w+)( in| the|) (\w+)\.")
MOVED = "lives in"


def facts_in(text):
    """Each fact, with its object."""
    return {f"{who} {verb}s{word} {what}.": what for who, verb, word, what in SENTENCE.findall(text)}


def prompt_of(body):
    return "\n\n".join(message["content"] for message in body["messages"])


def tagged(tag, prompt):
    return re.search(rf"(?sm)^\s*<{tag}>(.*?)</{tag}>", prompt)[1].strip()


def langmem(body, is_broken):
    prompt, calls = prompt_of(body), []
    homes = re.findall(rf"<instance id=(\w+) .*\n.*{MOVED}", prompt)
    for fact in facts_in(prompt):
        if is_broken or (MOVED in fact and homes):
            patch = {"op": "replace", "path": "/content", "value": fact}
            target = "nothing" if is_broken else homes[0]
            calls.append(("PatchDoc", {"json_doc_id": target, "planned_edits": "", "patches": [patch]}))
        else:
            calls.append(("Memory", {"content": fact}))
    tool_calls = [
        {"id": f"call{number}", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        for number, (name, arguments) in enumerate(calls)
    ]
    return says(None, "tool_calls", tool_calls=tool_calls)


def simplemem(body, is_broken):
    prompt = prompt_of(body)
    if "[Current Window Dialogues]" in prompt:
        return says([{"text" if is_broken else "lossless_restatement": fact} for fact in facts_in(prompt)])
    if "User Question:" in prompt:
        return says({"answer": re.search(r"Content: .* (\w+)\.", prompt)[1]})
    return says({"required_info": [], "queries": [], "assessment": "complete"})


def graphiti(body, is_broken):
    prompt = prompt_of(body)
    match body["response_format"]["json_schema"]["name"]:
        case "ExtractedEntities":
            names = ["Ada", *facts_in(tagged("CURRENT MESSAGE", prompt)).values()]
            return says({"extracted_entities": [{"name": name, "entity_type_id": 0} for name in names]})
        case "ExtractedEdges":
            since = datetime_in(tagged("REFERENCE_TIME", prompt))
            common = {} if is_broken else {"source_entity_name": "Ada", "relation_type": "HAS", "valid_at": since}
            facts = facts_in(tagged("CURRENT_MESSAGE", prompt))
            return says({"edges": [common | {"fact": fact, "target_entity_name": facts[fact]} for fact in facts]})
        case "EdgeDuplicate":
            others = ast.literal_eval(tagged("FACT INVALIDATION CANDIDATES", prompt))
            ended = [each["idx"] for each in others if MOVED in each["fact"] and MOVED in tagged("NEW FACT", prompt)]
            return says({"duplicate_facts": [], "contradicted_facts": ended})
    return says({"entity_resolutions": [], "summaries": []})


def datetime_in(text):
    return re.search(r"\d{4}-\d\d-\d\d[ T][\d:]{8}", text)[0]
