"""A user's own memory system with a real store: a JSON file of each user's memories. Some ids make it misbehave."""

import json
import os
from pathlib import Path


class ReadOnlyShelf:
    def __init__(self, user, folder, config):
        self.user, self.file = user, Path(config["file"])

    def add(self, messages):
        raise NotImplementedError

    def memories(self):
        return [{"id": id, "text": text} for id, text in json.loads(self.file.read_text())[self.user].items()]

    def search(self, query):
        return self.memories()


class Shelf(ReadOnlyShelf):
    def update(self, id, text):
        if id == "raises":
            raise PermissionError("It is locked.")
        if id != "ignored":
            every = json.loads(self.file.read_text())
            every[self.user] = {key: value for key, value in (every[self.user] | {id: text}).items() if value}
            self.file.write_text(json.dumps(every))
        if id == "crashes":
            os._exit(9)

    def delete(self, id):
        self.update(id, None)
