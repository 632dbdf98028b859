"""Public sets of labelled memories, from a folder that is laid out as docs/checker.md says."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from dateutil.parser import parse

import memcore
from memcore.analysis.audit.examples import History, LabelledMemory
from memcore.model.conversation import Message


def stores(file: Path) -> Iterator[History]:
    """Leaves out memories labelled unsure, and true ones that are junk, duplicates or secrets."""
    for user in _lines(file):
        for system, store in user["stores"].items():
            memories = [
                LabelledMemory(each["text"], {"ok": "supported", "stale": "stale"}.get(each["label"], "false"))
                for each in store
                if each["label"] != "unsure"
                and not (each["label"] == "ok" and any(mark in each for mark in ("junk", "duplicate_of", "secret")))
            ]
            yield History(f"{user['id']}/{system}", _messages(user["messages"]), memories)


def claims(data: Path) -> dict[str, Iterator[History]]:
    return {
        "HaluMem": planted(data / "halumem"),
        "LoCoMo": wrong_speakers(data / "locomo" / "locomo.json"),
        "DiaSumFact": summaries(data / "factuality" / "human.jsonl"),
    }


def planted(folder: Path) -> Iterator[History]:
    """Each session of HaluMem, with the assistant's false claims among the true memory points."""
    for file in sorted(folder.glob("*.jsonl")):
        user = _lines(file)[0]
        name = user.get("user_name") or re.search(r"Name: (.*?);", user["persona_info"])[1]
        for number, session in enumerate(user["sessions"]):
            turns = [
                {"role": turn["role"], "speaker": name, "text": turn["content"], "at": parse(turn["timestamp"])}
                for turn in session["dialogue"]
            ]
            points = [point for point in session["memory_points"] if point["memory_source"] != "system"]
            memories = [_memory(each["memory_content"], each["memory_source"] == "interference") for each in points]
            yield History(f"{name}/{number}", _messages(turns), memories)


def wrong_speakers(file: Path) -> Iterator[History]:
    """Each session of LoCoMo with its observations, about a third of them given to the other speaker."""
    for sample, transcript in zip(json.loads(file.read_bytes()), memcore.read(file), strict=True):
        one, other = sample["conversation"]["speaker_a"], sample["conversation"]["speaker_b"]
        for key, by_speaker in sample["observation"].items():
            memories = []
            for text, *_ in (row for rows in by_speaker.values() for row in rows):
                if (one in text) != (other in text):
                    is_swapped = sum(map(ord, text)) % 3 == 0
                    swapped = text.replace(one, other) if one in text else text.replace(other, one)
                    memories.append(_memory(swapped if is_swapped else text, is_swapped))
            said = [message for message in transcript.conversation.messages if message.session == key.split("_")[1]]
            yield History(f"{sample['sample_id']}/{key}", said, memories)


def summaries(file: Path) -> Iterator[History]:
    for chat in _lines(file):
        yield History(chat["id"], _messages(chat["messages"]), list(map(_memory, chat["memories"], chat["bad"])))


def _memory(text: str, is_false: bool) -> LabelledMemory:
    return LabelledMemory(text, "false" if is_false else "supported")


def _messages(turns: list[dict]) -> list[Message]:
    defaults = {"role": "user", "speaker": "User"}
    return [Message(**defaults | turn | {"id": str(number)}) for number, turn in enumerate(turns)]


def _lines(file: Path) -> list[dict]:
    return [json.loads(line) for line in file.read_bytes().splitlines() if line.strip()]
