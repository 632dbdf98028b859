"""The routes for live events on loopback, without the dashboard around them."""

import socket
import threading
import time
from contextlib import contextmanager
from unittest.mock import patch

import uvicorn
from starlette.applications import Starlette

from memcore.fronts.http import intake
from memcore.services.importing.live import Receiver
from memcore.services.importing.waiting import WaitingSpans
from memcore.services.workspace import database_of, open_trace


@contextmanager
def serving(routes):
    server = uvicorn.Server(uvicorn.Config(Starlette(routes=routes), log_level="warning", ws="none", log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        (thread := threading.Thread(target=server.run, args=[[listener]])).start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def receiving(workspace, clock=time.monotonic):
    receiver = Receiver(database_of(workspace))
    waiting = WaitingSpans(receiver, clock)
    with patch.multiple(intake, receiver=lambda: receiver, waiting=lambda: waiting), serving(intake.ROUTES) as url:
        yield url
    waiting.flush()


def live_memories(workspace):
    return {
        run.conversation: [unit.text for unit in workspace.units(run.id) if unit.status == "live"]
        for run in workspace.runs()
    }


def trace_of(workspace, name):
    [run] = [run for run in workspace.runs() if run.conversation == name]
    return open_trace(workspace, run.id)


def notes(workspace, name):
    events = trace_of(workspace, name).events().values()
    return [event.reason for some in events for event in some if event.type == "noted"]
