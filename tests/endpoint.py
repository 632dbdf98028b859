"""An OpenAI-compatible server on loopback, which counts what it is sent and misbehaves on request."""

import json
import re
import threading
import time
import zlib
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from memcore.inference.llm import prompts

TASKS = {text[:60]: task for task, text in prompts.ALL.items()}


def says(content, finish="stop", usage=None, **more):
    content = content if isinstance(content, str | None) else json.dumps(content)
    choice = {"finish_reason": finish, "message": {"role": "assistant", "content": content} | more}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10} | (usage or {})}


def refuses(status, message):
    return status, {"error": {"message": message}}


def sensible(task, data):
    """A unit for each sentence about its speaker, and the plainest reply to all else."""
    match task:
        case "compress":
            units = [
                {"message": said["id"], "quote": quote, "text": re.sub(r"\bI\b", said["speaker"], quote)}
                for said in data["messages"]
                for quote in re.split(r"(?<=[.!?]) ", said["text"])
                if "assistant" not in said["speaker"] and re.search(r"\b(I|[Mm]y|[Ww]e)\b", quote)
            ]
            return {"units": units}
        case "synthesize":
            return {"decisions": []}
        case "plan":
            return {"reason": "One fact.", "intent": "lookup", "query": ""}
        case "reflect":
            return {"missing": None}
        case "answer":
            number, line = list(data["memory"].items())[-1]
            return {"reason": "It says so.", "answer": line.split()[-1].strip("."), "cites": [int(number)]}
    verdict = {"integrity": "full", "accuracy": "full", "update": "correct", "grade": "correct"}.get(task, "supported")
    return {"verdicts": [{"id": item["id"], "verdict": verdict, "in_gold": True} for item in data.get("items", ())]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            server.requests.append(body)
            server.addressed.append((self.path, self.headers["api-key"]))
            server.keys.add(self.headers["Authorization"])
            server.busy += 1
            server.most_at_once = max(server.most_at_once, server.busy)
        time.sleep(server.delay)
        status, reply = self.embed(body) if "input" in body else self.chat(body)
        with server.lock:
            server.busy -= 1
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            for name, value in server.reply_headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.encode() if isinstance(reply, str) else json.dumps(reply).encode())

    def embed(self, body):
        vectors = [[0.0] * self.server.dimensions for _ in body["input"]]
        for text, vector in zip(body["input"], vectors, strict=True):
            for word in text.split():
                vector[zlib.crc32(word.encode()) % len(vector)] += 1
        return 200, {"data": [{"index": i, "embedding": vector} for i, vector in enumerate(vectors)]}

    def chat(self, body):
        prompt = "\n\n".join(message["content"] for message in body["messages"])
        task = TASKS.get(prompt[:60], "other")
        data = json.loads(prompt.partition(prompts.ONLY_DATA)[2] or "{}")
        return self.server.fault(task, data, body) or says(sensible(task, data))

    def log_message(self, *_):
        pass


@contextmanager
def endpoint():
    """Set its `fault` to a function of the task, the data and the request, which returns a reply or None."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.lock = f"http://127.0.0.1:{server.server_port}/v1", threading.Lock()
        server.requests, server.keys, server.fault = [], set(), lambda *_: None
        server.addressed, server.reply_headers = [], {"Retry-After-Ms": "1"}
        server.busy = server.most_at_once = server.delay = 0
        server.dimensions = 64
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
