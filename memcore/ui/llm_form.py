"""Choosing a large model, and the way to it."""

import streamlit as st
from pydantic import SecretStr

from memcore.model.calls import Endpoint
from memcore.model.errors import ModelError
from memcore.model.run import Run
from memcore.serve.access import Access
from memcore.ui.components import show_error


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
    st.session_state.update(model=name, endpoint=Endpoint(base_url=address or None, api_key=key, max_tokens=cap))
    if st.button("Test the connection", icon=":material/power:", disabled=not name):
        from memcore.engines.llm.estimate import try_out

        try:
            with st.spinner("Calling…"):
                try_out(st.session_state["endpoint"], name)
            st.success("The model answers.")
        except ModelError as error:
            show_error(error)
    return str(name)


def way_to_model(run: Run) -> None:
    if run.settings.model:
        with st.expander("The way to its model"):
            model(fixed=run.settings.model)
