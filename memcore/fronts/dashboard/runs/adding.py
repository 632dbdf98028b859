"""The form on Runs that previews uploaded or pasted data, and then stores it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from memcore.formats.choices import Cast
from memcore.formats.context import Context
from memcore.formats.hints import MEANINGS, NO_HINT, Hint, Kind, UnknownFieldsError
from memcore.formats.sources import Source
from memcore.fronts.dashboard import settings_form
from memcore.fronts.dashboard.components import show, show_error
from memcore.fronts.dashboard.runs import destination
from memcore.fronts.dashboard.session import workspace
from memcore.model.errors import AmbiguousDateError, InputError
from memcore.model.run import Settings
from memcore.services.importing import preview, survey
from memcore.services.importing.survey import Choices, Contents, field_names
from memcore.services.workspace import knowing_users

EXAMPLE = "Ines: I sold my kayak yesterday.\nAssistant: Will you miss it?\n\nOr paste JSON, or CSV."
INTRODUCTION = (
    "Give it a chat, and MemLens builds a memory from it. Or give it what Mem0, Zep, Letta or another system stored, "
    "and it checks that. You will see a preview before anything is stored."
)
FORMATS = """
**Chats**, which MemLens builds a memory from: exports of ChatGPT, Claude, Gemini, LibreChat, Slack, WhatsApp, Telegram
and Discord; Claude Code and Codex; API and LangChain messages; tables and logs; "Name: text"; subtitles; benchmarks.

**Another system's memories**: Mem0, Zep, LangGraph, Letta, SimpleMem, A-Mem, LightMem, Claude-Mem, the MCP graph,
OpenTelemetry, HaluMem results, MEMORY.md, or a plain list. Add the transcript too, if they lack it.

**Any other table or JSON**: say which field is which.

**Runs and labels** that were exported.
"""
ORDERS = {True: "Day first", False: "Month first"}
MOST_WITHOUT_PICKING = 20
"""With more chats than this, the user must pick some, or name a project."""
KINDS: dict[Kind | None, str] = {None: "Detect", "chat": "A chat", "memories": "Memories"}
LABELS = {"at": "Time", "id": "Id"}
FIELDS_PER_ROW = 4


def form() -> None:
    controls, shown = st.columns(2, gap="large")
    with controls:
        name, sources = _files_or_text()
    if not sources:
        with shown, st.container(gap="xsmall"):
            st.text(INTRODUCTION)
            st.popover("Which formats?", type="tertiary").markdown(FORMATS, width=560)
        return
    try:
        with controls:
            project, tags = destination.fields()
            upload, context = f"{name} {project}", knowing_users(workspace(), project, Context())
            is_unknown = isinstance(_attempt(upload, sources, context, NO_HINT), UnknownFieldsError)
            sources, hint = _hint_fields(name, sources, is_needed=is_unknown)
            contents, context = _read(upload, sources, context, hint)
            takes_all = bool(project) or len(contents.names) <= MOST_WITHOUT_PICKING
            wanted = _choose(f"{name} {hint}", contents, takes_all)
            chosen = contents.chosen(wanted)
            title = destination.name_field(chosen)
        with shown:
            show(
                "preview", summary=preview.summarize(chosen), messages=chosen.messages[:3], memories=chosen.memories[:3]
            )
        with controls:
            is_ready = bool(wanted.picks) or takes_all
            whole = partial(_read_in_full, sources, context, hint, wanted)
            action = st.container(horizontal=True, vertical_alignment="center", gap="medium")  # above the settings
            settings = settings_form.for_a_new_run() if chosen.is_for_replay else Settings()
        with action:
            words = "Build memory" if chosen.is_for_replay else "Import"
            go = st.button(words, type="primary", icon=":material/play_arrow:", disabled=not (is_ready and settings))
            audit = bool(chosen.names) and st.checkbox("Look for errors afterwards", value=not chosen.verdicts)
            if settings and settings.llm:
                _estimate(whole(), settings)
            if go and settings:
                with st.spinner("Storing…"):
                    destination.store(whole(), settings, project, tags, title, audit=audit)
                st.session_state["forms_sent"] += 1
                del st.session_state["read"]
                st.rerun()
    except InputError as error:
        with shown:
            show_error(error)


def _files_or_text() -> tuple[str, list[Source]]:
    """Returns a key that changes whenever the input does, and the input's sources."""
    # New keys empty the form, once its files have been stored.
    round = st.session_state.setdefault("forms_sent", 0)
    with st.container(horizontal=True):
        ways = ["Upload", "Paste"]
        way = st.segmented_control("Source", ways, default="Upload", required=True, label_visibility="collapsed")
        box = st.container(gap="xsmall")
    if way == "Upload":
        files = box.file_uploader(
            "Files", accept_multiple_files=True, label_visibility="collapsed", key=f"file-{round}"
        )
        return " ".join(file.file_id for file in files), [Source.of(file.getvalue(), file.name) for file in files]
    text = box.text_area(
        "Conversation",
        st.session_state.get(f"text-{round}", ""),  # for a return so quick that the server never saw it leave
        placeholder=EXAMPLE,
        height=130,
        label_visibility="collapsed",
        key=f"text-{round}",
        persist_state="session",  # through a look at Upload, or at another page
    )
    if not text.strip():
        box.button("Preview")  # leaving the text area is what sends it
    return str(hash(text)), [Source.of(text, destination.PASTED)] if text.strip() else []


def _read(name: str, sources: Sequence[Source], context: Context, hint: Hint) -> tuple[Contents, Context]:
    """Reads the files. It asks about date order, or offers to skip faulty chats, only if reading fails without."""
    attempt = partial(_attempt, name, sources, hint=hint)
    if isinstance(attempt(context), AmbiguousDateError):
        question = "How are its dates written?"
        order = st.radio(question, ORDERS, None, ORDERS.__getitem__, horizontal=True, key=f"order-{name}")
        context = replace(context, day_first=order)
    lenient = replace(context, skips_faulty=True)
    if isinstance(attempt(context), InputError) and isinstance(attempt(lenient), Contents):
        context = lenient if st.checkbox("Leave out the chats that cannot be read", key=f"skip-{name}") else context
    if isinstance(outcome := attempt(context), InputError):
        raise outcome
    return outcome, context


def _attempt(name: str, sources: Sequence[Source], context: Context, hint: Hint) -> Contents | InputError:
    """Reads the files through a cache, so that a large export is not read again on each click."""
    if st.session_state.get("read", (None,))[0] != name:
        st.session_state["read"] = name, {}
    known: dict[object, Contents | InputError] = st.session_state["read"][1]
    way = (context.day_first, context.skips_faulty, str(hint), sources[-1].name, sources[-1].given_encoding)
    if way not in known:
        try:
            with st.spinner("Reading…"):
                known[way] = survey.of_files(sources, replace(context, is_preview=True), hint)
        except InputError as error:
            known[way] = error
    return known[way]


def _read_in_full(sources: Sequence[Source], context: Context, hint: Hint, wanted: Choices) -> Contents:
    """Reads the files again in full, since a preview keeps only the start of each message."""
    return survey.of_files(sources, context, hint).chosen(wanted)


def _choose(name: str, contents: Contents, takes_all: bool) -> Choices:
    picks, together = _pick(name, contents, takes_all) if contents.names[1:] else ([], None)
    cast = _choose_roles(name, preview.speakers(contents.messages)) if contents.messages else Cast()
    system = judge = ""
    with st.container(horizontal=True):
        if contents.histories:
            system = st.text_input(
                "The system that stored them", placeholder=contents.histories[0].system, key=f"system-{name}"
            )
        if contents.verdicts:
            judge = st.text_input("Who judged them", placeholder=contents.verdicts[0].judge, key=f"judge-{name}")
    return Choices(picks, cast, together, system.strip(), judge.strip())


def _pick(name: str, contents: Contents, takes_all: bool) -> tuple[list[str], str | None]:
    count = len(contents.names)
    hint = f"All {count:,}" if takes_all else f"Type to search the {count:,}, and choose some, or name a project"
    picks = st.multiselect("Conversations", list(dict.fromkeys(contents.names)), placeholder=hint, key=f"picks-{name}")
    together = bool(contents.transcripts) and st.toggle("Treat them as one person's sessions", key=f"together-{name}")
    return picks, f"{picks[0] if picks else contents.names[0]}, and others" if together else None


def _choose_roles(name: str, speakers: Sequence[preview.Speaker]) -> Cast:
    names = [speaker.name for speaker in speakers if {"user", "assistant"} & set(speaker.roles)]
    # A speaker who is a person in any chat counts as a person in all of them.
    before = [speaker.name for speaker in speakers if "assistant" in speaker.roles and "user" not in speaker.roles]
    with st.container(horizontal=True):
        hint = "An assistant's words are not facts about anyone. Everyone else is a person."
        assistants = st.multiselect(
            "Assistants", names, before, help=hint, placeholder="None", key=f"assistants-{name}"
        )
        user = st.text_input("The user's name", max_chars=60, key=f"user-{name}") if "User" in names else ""
    return Cast([each for each in names if each not in assistants], assistants, user.strip())


def _estimate(contents: Contents, settings: Settings) -> None:
    from memcore.memory.builtin.llm.estimate import tokens

    expected = tokens((each.conversation for each in contents.transcripts), settings)
    st.text(f"It will take roughly {expected:,} tokens.")


def _hint_fields(name: str, sources: Sequence[Source], *, is_needed: bool) -> tuple[list[Source], Hint]:
    """Asks what a file is. Returns the sources, with that file moved to the end, and the hint."""
    with st.expander("Say what the file is", expanded=is_needed):
        with st.container(horizontal=True):
            chosen = len(sources) - 1
            if sources[1:]:
                chosen = st.selectbox(
                    "File", range(len(sources)), chosen, lambda i: sources[i].name, key=f"about-{name}"
                )
            kind = st.selectbox("Read it as", KINDS, 0, KINDS.__getitem__, key=f"kind-{name}")
            encoding = st.text_input("Encoding", placeholder="Detect", max_chars=30, key=f"encoding-{name}").strip()
        source = replace(sources[chosen], given_encoding=encoding) if encoding else sources[chosen]
        told = _meanings(f"{name}-{chosen}", kind, field_names(source)) if kind else {}
    return [*sources[:chosen], *sources[chosen + 1 :], source], Hint(kind, told)


def _meanings(name: str, kind: Kind, names: Sequence[str]) -> dict[str, str]:
    told = {}
    for number, meaning in enumerate(MEANINGS[kind] if names else ()):
        if not number % FIELDS_PER_ROW:
            columns = st.columns(FIELDS_PER_ROW)
        label, key = LABELS.get(meaning, meaning.capitalize()), f"field-{kind}-{meaning}-{name}"
        told[meaning] = columns[number % FIELDS_PER_ROW].selectbox(label, names, None, placeholder="Detect", key=key)
    return {meaning: field for meaning, field in told.items() if field}
