"""The Overview page."""

from functools import partial

from memcore.fronts.dashboard.components import show_styled

show = partial(show_styled, "overview")
