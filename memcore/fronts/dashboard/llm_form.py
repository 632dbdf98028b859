"""The fields for choosing a large model and connecting to it."""

from functools import partial
from typing import Any, get_args

import streamlit as st
from pydantic import SecretStr

from memcore.fronts.dashboard.components import show_error
from memcore.fronts.http.access import Access
from memcore.model.calls import SMALLEST_CONTEXT, Endpoint, ReasoningEffort
from memcore.model.errors import ModelError
from memcore.model.run import Run

CONTEXT_HELP = "The size of the server's context. A longer prompt is split before it is sent. Set it for Ollama."
REPLY_LIMIT_HELP = "For one reply, thinking included. By default 4,096, or 32,768 once a model runs out while thinking."


def model(fixed: str | None = None, default: str | None = None) -> str:
    """Draws the fields, and keeps their values for this browser session. Returns the model's name."""
    known = st.session_state.get("endpoint", Endpoint())
    with st.container(horizontal=True):
        before = default or st.session_state.get("model", "")
        name = fixed or st.text_input("Model", before, placeholder="gpt-4.1-mini", key="model-field").strip()
        cap = st.number_input("Token limit", 1, value=None, step=10_000, placeholder="No limit")
    address, key = _address_and_key(known, fixed)
    endpoint = Endpoint(base_url=address, api_key=key, max_tokens=cap, **_limits(known, fixed))
    st.session_state.update(model=name, endpoint=endpoint)
    if st.button("Test the connection", icon=":material/power:", disabled=not name):
        from memcore.memory.builtin.llm.estimate import try_out

        try:
            with st.spinner("Calling…"):
                try_out(endpoint, name)
            st.success("The model answers.")
        except ModelError as error:
            show_error(error)
    return str(name)


def for_a_system() -> None:
    """The fields for another memory system, whose configuration names its models and sets their limits."""
    known = st.session_state.get("endpoint", Endpoint())
    address, key = _address_and_key(known, "system")
    st.session_state.setdefault("system-cap", known.max_tokens)
    st.session_state.setdefault("system-timeout", known.timeout)
    with st.container(horizontal=True):
        cap = st.number_input("Token limit", 1, value=None, step=10_000, placeholder="No limit", key="system-cap")
        timeout = st.number_input("Seconds to wait for a reply", 1.0, step=60.0, format="%.0f", key="system-timeout")
    chosen = {"base_url": address, "api_key": key, "max_tokens": cap, "timeout": timeout}
    st.session_state["endpoint"] = known.model_copy(update=chosen)


def _address_and_key(known: Endpoint, model: str | None) -> tuple[str | None, SecretStr | None]:
    # On a shared server, a visitor could otherwise make the server call any address that it can reach.
    if not Access.from_environment().is_open:
        return known.base_url, known.api_key
    before, key = known.base_url or "", known.api_key
    with st.container(horizontal=True):
        address = st.text_input("Address", before, placeholder="$OPENAI_BASE_URL", key=f"address-{model}").strip()
        hint = "The key is kept in memory only. $OPENAI_API_KEY is sent only to the address in the environment."
        given = st.text_input("Key", type="password", placeholder="Unchanged" if key else "$OPENAI_API_KEY", help=hint)
    return address or None, SecretStr(given) if given else key if address == before else None


def _limits(known: Endpoint, model: str | None) -> dict[str, Any]:
    """Streamlit forgets a field when its page is left, and a field with a default cannot be emptied."""
    keys = {name: f"{name}-{model}" for name in ("context", "reply_limit", "reasoning_effort", "timeout")}
    for name, key in keys.items():
        st.session_state.setdefault(key, getattr(known, name))
    with st.container(horizontal=True):
        tokens = partial(st.number_input, value=None, step=1024)
        tokens("Context, in tokens", SMALLEST_CONTEXT, placeholder="Not stated", help=CONTEXT_HELP, key=keys["context"])
        tokens("Reply limit, in tokens", 1, placeholder="Automatic", help=REPLY_LIMIT_HELP, key=keys["reply_limit"])
    with st.container(horizontal=True):
        efforts = get_args(ReasoningEffort)
        st.selectbox("Reasoning effort", efforts, None, placeholder="The model's default", key=keys["reasoning_effort"])
        st.number_input("Seconds to wait for a reply", 1.0, step=60.0, format="%.0f", key=keys["timeout"])
    return {name: st.session_state[key] for name, key in keys.items()}


def connection(run: Run) -> None:
    if run.settings.model:
        with st.expander("Model connection"):
            model(fixed=run.settings.model)
    elif run.is_driven:
        with st.expander("Model connection"):
            for_a_system()
