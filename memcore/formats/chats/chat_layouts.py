"""The field names of chats that have one row per message, or one row per prompt and response."""

from memcore.formats.fields import Layout
from memcore.formats.tables import SHEET

TIMES = ("at", "timestamp", "datetime", "created_at", "sent_at", "date", "time", "ts", "create_time")
GROUPS = {
    "conversation": (
        *("conversation", "conversation_id", "conv_id", "chat", "chat_id", "thread", "thread_id", "dialogue_id"),
        *("metadata.conversation_id", SHEET),
    ),
    "user": ("user_id", "customer_id", "metadata.user_id"),
    "session": ("session", "session_id"),
}
"""The fields that say which chat a row belongs to."""

MESSAGES = Layout(
    "messages",
    {
        "text": ("text", "content", "message", "message_text", "body", "utterance", "msg", "message.content"),
        "speaker": (
            *("speaker", "speaker_name", "sender", "sender_name", "author", "author_name", "name", "from"),
            *("from_name", "username", "user"),
        ),
        "role": ("role", "author_role", "sender_type", "message.role"),
        "at": TIMES,
        "time": ("time",),
        "id": ("id", "message_id"),
        **GROUPS,
    },
    needs=[["text"], ["speaker", "role", "user"], ["speaker", "role", "conversation"]],
)
EXCHANGES = Layout(
    "prompts and responses",
    {
        "prompt": (
            *("prompt", "user_message", "user_input", "question", "query", "instruction", "input", "request"),
            *("message", "text", "human", "user"),
        ),
        "response": (
            *("response", "assistant_message", "assistant_response", "bot_response", "answer", "completion"),
            *("output", "reply", "assistant", "bot", "ai"),
        ),
        "at": TIMES,
        "time": ("time",),
        **GROUPS,
        "user": (*GROUPS["user"], "user", "username"),
    },
    needs=[["prompt"], ["response"]],
)
USUAL = (MESSAGES, EXCHANGES)
LOGGED = Layout(
    "native or OpenAI-style messages",
    {
        "text": ("content", "text"),
        "speaker": ("speaker", "name"),
        "role": ("role",),
        "at": TIMES[:4],
        "id": ("id",),
        **GROUPS,
        "user": (*GROUPS["user"], "user", "username"),
    },
    needs=[],
)


def _telegram(chat: str) -> Layout:
    """An export holds one chat or a list of chats. `chat` is the path to a chat within it."""
    spellings = {
        "text": ("text",),
        "speaker": ("from", "from_id"),
        "at": ("date",),
        "id": ("id",),
        "conversation": (f"/{chat}name",),
        "chat_id": (f"/{chat}id",),
        "kind": ("type",),
        "forwarded": ("forwarded_from",),
        "mark": ("date_unixtime", "from_id", "actor_id"),
    }
    return Layout("Telegram", spellings, needs=[["text"], ["mark"]], within=f"{chat}messages")


DISCORD = Layout(
    "Discord",
    {
        "text": ("content",),
        "speaker": ("author.nickname", "author.name"),
        "is_bot": ("author.isBot",),
        "at": ("timestamp",),
        "id": ("id",),
        "conversation": ("/channel.name",),
        "kind": ("type",),
    },
    needs=[["text"], ["speaker"], ["conversation"]],
    within="messages",
)
EXPORTS = (_telegram(""), _telegram("chats.list."), DISCORD)
SPOKEN_KINDS = ("message", "Default", "Reply")
