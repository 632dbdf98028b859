"""The browser components: a view of a template, the player, the labelling desk and the top bar.

Streamlit renders Markdown, images included, in nearly every element. Users' text therefore goes only
through these components, st.text, st.code and the options of a selectbox.
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st
from plotly.graph_objects import Figure

from memcore.formats.builder import MAX_NAME_CHARACTERS
from memcore.fronts.dashboard.replay import playback
from memcore.fronts.html import masking
from memcore.fronts.html.markup import render, styles
from memcore.model.bookmarks import MAX_NOTE
from memcore.model.errors import MemLensError
from memcore.model.links import link
from memcore.paths import APP_ROOT
from memcore.services.traces import TraceView

STATIC = Path(__file__).parent / "static"
WITH_OWN_STYLES = ("player", "repairs", "navigation", "bookmarks", "chat")


def page_path(name: str) -> Path:
    return APP_ROOT / "pages" / f"{name}.py"


def style_the_page() -> None:
    st.html(f"<style>{styles('page')}</style>")


def show(template: str, *, key: str | None = None, **values: object) -> None:
    _mount("view", key or template, render(template, **values))


def show_styled(sheet: str, template: str, /, **values: object) -> None:
    """Like `show`, with a page's own style sheet added."""
    component = st.components.v2.component(f"memlens_view_{sheet}", css=_styles("view", sheet), js=_script("view"))
    component(key=template, data=render(template, **values))
    _draw_secrets_button()


def show_link(words: str, page: str, /, **parameters: object) -> None:
    with st.container(width=9 * len(words)):
        show("link", key=f"link-{words}", words=words, address=link(page, **parameters))


def show_error(error: MemLensError) -> None:
    show("error", key=f"error-{hash(str(error))}", message=str(error))


def chart(figure: Figure) -> None:
    st.plotly_chart(figure, config={"displayModeBar": False})
    _draw_secrets_button()


def player(trace: TraceView, start: int) -> None:
    """Draws the player. It steps in the browser, and asks for more steps as it nears the edge of those it has."""
    # A new key restarts the player: at a bookmark's step, or at what was just said in the chat.
    key = f"player-{trace.run.id}-{st.query_params.get('mark')}-{st.session_state.get('said')}"
    key += "-unmasked" * masking.current().shows_secrets
    asked = st.session_state.get(key, {})
    around = max(1, min(int(asked.get("around") or start), trace.run.steps))
    window = playback.window(trace, around, searching=bool(asked.get("searching")))
    data = window | {"start": start, "live": bool(trace.run.space), "frame": render("player")}
    _mount("player", key, data, on_around_change=lambda: None, on_searching_change=lambda: None)


def desk(address: dict[str, str], queue: str | None, *, settling: bool) -> None:
    """Draws the labelling desk, which fetches items and stores labels by itself, through http/reviewing.py."""
    afterwards = link("annotate", **address, queue=queue, view="agreement")
    data = address | {"queue": queue, "settling": settling, "next": afterwards}
    _mount("desk", f"desk-{hash(afterwards)}-{settling}", data)


def repairs(html: str, project: str, reviewer: str | None) -> None:
    """Draws a list of repairs, which stores decisions by itself, as the desk does."""
    _mount("repairs", "repairs", {"html": html, "project": project, "reviewer": reviewer})


def chat(run: str, speaker: str, on_stored: Callable[[], None], *, is_new: bool) -> None:
    """Draws a space's chat box, which sends messages by itself, through http/chatting.py."""
    data = {"run": run, "speaker": speaker, "isNew": is_new, "frame": render("chat", most=MAX_NAME_CHARACTERS)}
    _mount("chat", "chat", data, on_stored_change=on_stored)


def top_bar(navigation: str, reviewer: str | None) -> None:
    """Draws the links to the pages, the tours and bookmarks, and Sign out, over Streamlit's own header."""
    bookmarks = {"mark": st.query_params.get("mark"), "frame": render("bookmarks", most=MAX_NOTE)}
    with st.container(key="top-bar", horizontal=True, vertical_alignment="center", gap="small"):
        _mount("navigation", "navigation", navigation)
        _mount("bookmarks", "bookmarks", bookmarks)
        if reviewer:
            _mount("account", "account", render("account", reviewer=reviewer))


def _mount(name: str, key: str, data: object, **callbacks: Any) -> None:
    component = st.components.v2.component(f"memlens_{name}", css=_styles(name), js=_script(name))
    component(key=key, data=data, **callbacks)
    _draw_secrets_button()


def _draw_secrets_button() -> None:
    """Draws the Show secrets button once, if the page has a secret. The choice is per visitor, and not in the URL."""
    state = masking.current()
    if state.has_secrets and not state.has_button:
        state.has_button = True
        st.button(
            "Mask secrets" if state.shows_secrets else "Show secrets",
            icon=f":material/{'visibility_off' if state.shows_secrets else 'visibility'}:",
            key="secrets",
            on_click=lambda: st.session_state.update(shows_secrets=not state.shows_secrets),
        )


@cache
def _styles(name: str, *more: str) -> str:
    return styles("view", "labels", *more, *([name] if name in WITH_OWN_STYLES else []))


@cache
def _script(name: str) -> str:
    return _static("links.js") + _static(f"{name}.js")


def _static(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")
