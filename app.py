"""The dashboard. Start it with `memlens`, or with `streamlit run app.py`."""

import streamlit as st

from memcore.fronts.dashboard.server import MIDDLEWARE, ROUTES
from memcore.fronts.dashboard.shell import lifespan, main

# An st.App, not a plain script: beside a folder called pages/, a deep link would skip a plain script.
app = st.App(main, routes=ROUTES, middleware=MIDDLEWARE, lifespan=lifespan)
