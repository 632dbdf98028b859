"""The part of the form on Runs in which a user says what a file is."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from memcore.formats.hints import MEANINGS, Hint, Kind
from memcore.formats.sources import Source
from memcore.services.importing.survey import field_names

KINDS: dict[Kind | None, str] = {None: "Detect", "chat": "A chat", "memories": "Memories"}
LABELS = {"at": "Time", "id": "Id"}
FIELDS_PER_ROW = 4


def fields(name: str, sources: Sequence[Source], *, is_needed: bool) -> tuple[list[Source], Hint]:
    """Draws the fields. Returns the sources, with the one that the hint is about moved to the end, and the hint."""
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
