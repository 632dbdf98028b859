"""Choosing a large model, and the way to it."""

from typing import Any, get_args

import streamlit as st
from pydantic import SecretStr

from memcore.fronts.dashboard.components import show_error
from memcore.fronts.http.access import Access
from memcore.model.calls import SMALLEST_CONTEXT, Endpoint, ReasoningEffort
from memcore.model.errors import ModelError
from memcore.model.run import Run


def model(fixed: str | None = None, usual: str | None = None) -> str:
    """Draws the fields, and keeps what they say for this browser's session. Returns the model's name."""
    known = st.session_state.get("endpoint", Endpoint())
    with st.container(horizontal=True):
        before = usual or st.session_state.get("model", "")
        name = fixed or st.text_input("Model", before, placeholder="gpt-4.1-mini", key="model-field").strip()
        cap = st.number_input("Stop after so many tokens", 1, value=None, step=10_000, placeholder="No cap")
    address, key = known.base_url, known.api_key
    # On a shared server, a visitor could otherwise have it call any address that it can reach.
    if Access.from_environment().is_open:
        with st.container(horizontal=True):
            address = st.text_input(
                "Address", address or "", placeholder="$OPENAI_BASE_URL", key=f"address-{fixed}"
            ).strip()
            hint = "It is kept in memory only. The environment's key goes to no other address than the environment's."
            given = st.text_input(
                "Key", type="password", placeholder="As before" if key else "$OPENAI_API_KEY", help=hint
            )
            key = SecretStr(given) if given else key if address == (known.base_url or "") else None
    endpoint = Endpoint(base_url=address or None, api_key=key, max_tokens=cap, **_limits(known, fixed))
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


def _limits(known: Endpoint, model: str | None) -> dict[str, Any]:
    """Streamlit forgets a field when its page is left, and a field with a default cannot be emptied."""
    keys = {name: f"{name}-{model}" for name in ("context", "reply_limit", "reasoning_effort", "timeout")}
    for name, key in keys.items():
        st.session_state.setdefault(key, getattr(known, name))
    with st.container(horizontal=True):
        st.number_input(
            "Context, in tokens",
            SMALLEST_CONTEXT,
            value=None,
            step=1024,
            placeholder="Not stated",
            help="The size of the server's context. A longer prompt is split before it is sent. State it for Ollama.",
            key=keys["context"],
        )
        st.number_input(
            "Reply limit, in tokens",
            1,
            value=None,
            step=1024,
            placeholder="Automatic",
            help="For one reply, thinking included. By default 4,096, or 32,768 once a model runs out while thinking.",
            key=keys["reply_limit"],
        )
    with st.container(horizontal=True):
        efforts = get_args(ReasoningEffort)
        st.selectbox("Reasoning effort", efforts, None, placeholder="The model's default", key=keys["reasoning_effort"])
        st.number_input("Seconds to wait for a reply", 1.0, step=60.0, format="%.0f", key=keys["timeout"])
    return {name: st.session_state[key] for name, key in keys.items()}


def way_to_model(run: Run) -> None:
    if run.settings.model:
        with st.expander("Model connection"):
            model(fixed=run.settings.model)
