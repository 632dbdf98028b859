"""The route behind the live chat. It is the dashboard's own, and not a public interface.

Messages go over HTTP and not through Streamlit, where a second message stops the rerun that is storing the first.
"""

from pydantic import Field

from memcore.fronts.html.markup import render
from memcore.fronts.http.access import served_workspace
from memcore.fronts.http.api import route
from memcore.model.errors import DatabaseError, InputError, MemLensError
from memcore.model.record import Record
from memcore.services.catalogue import Catalogue

MOST_AT_ONCE = 200


class Typed(Record):
    id: str = Field(min_length=1, max_length=60)
    speaker: str
    text: str


class ChatRequest(Record):
    run: str
    messages: list[Typed] = Field(max_length=MOST_AT_ONCE)


def say(body: ChatRequest, reviewer: str | None) -> object:
    """Stores the messages in order. The reply has a receipt or a refusal for each."""
    return [_outcome(body.run, message) for message in body.messages]


def _outcome(run: str, message: Typed) -> dict[str, str]:
    from memcore.services.spaces import chat

    workspace = served_workspace()
    try:
        # By its run, or a message that was waiting would make an erased space again.
        name = next((found.space for found in Catalogue(workspace).find([run])), None)
        if not name:
            raise InputError("This live memory was deleted.")
        receipt = chat.send(workspace.space(name), message.text, message.speaker, message.id)
    except DatabaseError:
        raise  # the browser tries again, and later messages must not overtake this one
    except MemLensError as error:
        return {"refusal": str(error)}
    return {"receipt": render("chat_receipt", receipt=receipt)}


ROUTES = [route("/api/review/chat", ChatRequest, say)]
