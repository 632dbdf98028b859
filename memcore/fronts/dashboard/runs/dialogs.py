"""Which dialog the address of Runs asks for. A link only opens one: nothing changes until a button in it is pressed."""

from collections.abc import Callable

import streamlit as st

from memcore.fronts.dashboard import session
from memcore.fronts.dashboard.runs import erasing, run_forms
from memcore.model.projects import DEFAULT_PROJECT
from memcore.model.run import Run

OF_A_RUN: dict[str, Callable[[Run], None]] = {
    "share": run_forms.share,
    "manage": run_forms.manage,
    "delete": erasing.delete,
    "erase_from": erasing.erase_from_space,
}
ONLY_TO_LOOK = ("share", "manage")


def open_from_address() -> None:
    address = st.query_params
    asked = next((name for name in (*OF_A_RUN, "erase", "find_person") if name in address), None)
    if not asked or not (session.can_change() or asked in ONLY_TO_LOOK):
        return
    if asked == "find_person":
        erasing.find_person()
    elif asked == "erase":
        erasing.erase_user(address.get("project", DEFAULT_PROJECT), address["erase"])
    elif found := session.catalogue().find([address[asked]]):
        OF_A_RUN[asked](found[0])
    else:
        st.toast("The run in this link was deleted, or is in another database.", icon=":material/warning:")
        run_forms.close()
