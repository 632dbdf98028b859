"""A memory system of a user's own, which the tests run in a child process. Some words make it misbehave."""

import json
import os
import sys
import time
import urllib.request
import uuid


class Notebook:
    """It keeps each of the user's sentences or, with "model" in its configuration, what the model makes of them."""

    def __init__(self, user, folder, config):
        self.config, self.notes = config, {}

    def add(self, messages):
        for text in (message["text"] for message in messages if message["role"] == "user"):
            print('{"result": "noise"}', self.config, flush=True)
            match text:
                case "Crash.":
                    sys.stdout.flush()
                    os._exit(3)
                case "Hang.":
                    time.sleep(600)
                case "Raise.":
                    raise ValueError(f"bad key {self.config.get('api_key')}")
            for note in self._extract(text) if "model" in self.config else [text]:
                self.notes[str(uuid.uuid4())] = note + self.config.get("suffix", "")

    def _extract(self, text):
        prompt = (
            f"Return JSON. The clock says {time.time() if self.config.get('clock') else 0}. Known: {list(self.notes)}"
        )
        messages = [{"role": "system", "content": prompt}, {"role": "user", "content": text}]
        body = json.dumps({"model": self.config["model"], "messages": messages}).encode()
        try:
            with urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body) as response:
                return json.loads(json.load(response)["choices"][0]["message"]["content"])["facts"]
        except Exception:
            return []

    def memories(self):
        return [{"id": id, "text": text} for id, text in self.notes.items()]

    def search(self, query):
        return self.memories()[::-1]


class Editable(Notebook):
    def answer(self, question):
        return f"{len(self.notes)} notes"

    def update(self, id, text):
        self.notes[id] = text

    def delete(self, id):
        del self.notes[id]
