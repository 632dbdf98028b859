"""The choice of what a fork changes, in groups, with a line about each."""

from collections.abc import Mapping

import streamlit as st

from memcore.fronts.dashboard import session

GROUPS = {
    "What was stored": {
        "correct_unit": "Reword a memory that came out wrong.",
        "remove_unit": "See what follows if it is never stored.",
        "add_unit": "Write a memory that this message should give.",
        "keep": "Store words that were judged not worth it.",
    },
    "How it met older memories": {
        "keep_apart": "Keep the old memory beside the new one.",
        "merge": "Join it to an older memory of the same thing.",
        "replace": "End an older memory that it makes untrue.",
    },
    "What was said": {
        "edit_message": "See what other words would have stored.",
        "remove_message": "Go on as if it was never said.",
    },
    "How memory is run": {
        "pin": "A pinned memory does not fade.",
        "consolidate": "Merge similar memories, and drop faded ones.",
        "settings": "Keep the dialogue, and process it differently.",
        "system": "Give the same dialogue to other code.",
    },
}


def draw(labels: Mapping[str, str], chosen: str | None) -> None:
    """Draws the changes in `labels`. The groups act as one set of radio buttons, for the URL parameter "action"."""
    for title, meanings in GROUPS.items():
        if offered := [name for name in meanings if name in labels]:
            key = f"change-{title}"
            st.session_state[key] = chosen if chosen in offered else None
            captions = [meanings[name] for name in offered]
            st.radio(
                f"**{title}**", offered, None, labels.__getitem__, key, on_change=_choose, args=[key], captions=captions
            )


def _choose(key: str) -> None:
    session.set_parameters(action=st.session_state[key], target=None, text=None, other=None, system=None)
