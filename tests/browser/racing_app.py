"""The dashboard, where a test can make a job end in the middle of the page's next run, by creating the file $RACE."""

import os
import time
from pathlib import Path

import streamlit as st

from memcore.fronts.dashboard import work
from memcore.fronts.dashboard.server import MIDDLEWARE, ROUTES
from memcore.fronts.dashboard.shell import lifespan, main

begin_page = work.begin_page


def begin_page_and_end_a_job():
    begin_page()
    if (flag := Path(os.environ["RACE"])).exists():
        flag.unlink()
        jobs = work.jobs()
        ended = jobs.ended
        jobs.cancel(jobs.active()[0].id)
        while jobs.ended == ended:
            time.sleep(0.01)


work.begin_page = begin_page_and_end_a_job
app = st.App(main, routes=ROUTES, middleware=MIDDLEWARE, lifespan=lifespan)
