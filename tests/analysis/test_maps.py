import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcore import Settings
from memcore.analysis import layout
from memcore.fronts.dashboard.maps import COLOURINGS, Map
from memcore.fronts.dashboard.unit_filter import decode_picked, encode_picked
from memcore.services import mapping
from memcore.services.workspace import open_trace
from memcore.store import positions
from tests.helpers import talk, write_lines


def drawn(trace, step, colouring="person"):
    units = positions.dots(trace, step)
    return Map(units, layout.of_run(trace).points).of_memory(colouring, {}, {unit.id for unit in units}, None)


def places(figure):
    dots = [each for each in figure.data if each.mode == "markers"]
    return {row: (x, y) for each in dots for row, x, y in zip(each.customdata, each.x, each.y, strict=True)}


@given(st.lists(st.booleans(), max_size=300), st.integers(0, 20))
def test_a_lasso_survives_the_address_and_the_runs_growth(bits, more):
    ids = [f"u{n}" for n in range(len(bits) + more)]
    picked = {id for id, bit in zip(ids, bits, strict=False) if bit}
    assert decode_picked(encode_picked(picked, ids[: len(bits)]), ids) == picked


@given(st.text())
def test_any_lasso_code_selects_only_existing_units(code):
    assert decode_picked(code, ["a", "b"]) <= {"a", "b"}


@pytest.mark.parametrize("colouring", COLOURINGS)
def test_nothing_moves_between_steps(demo_trace, colouring):
    early, late = drawn(demo_trace, 12, colouring), drawn(demo_trace, 43, colouring)
    assert places(early).items() < places(late).items()
    assert early.layout.xaxis.range == late.layout.xaxis.range
    assert [each.name for each in late.data if each.mode == "lines"] == ["Merged into", "Replaced by"]
    listed = [each for each in late.data if each.showlegend]
    dots = [each.marker for each in listed if each.mode == "markers"]
    assert len({each.name for each in listed}) == len(listed)
    assert len({dot.color for dot in dots}) == len({dot.symbol for dot in dots}) == len(dots)


@pytest.mark.parametrize("count", [1, 2])
def test_a_tiny_memory_of_another_system_with_markup(workspace, tmp_path, count):
    events = [{"type": "add", "text": text} for text in ('<a href="x">Bees</a>', "Canoes")[:count]]
    [run] = workspace.import_files(write_lines(tmp_path / "tiny.jsonl", *events))
    figure = drawn(open_trace(workspace, run.id), run.steps)
    assert len(set(places(figure).values())) == count
    assert figure.data[0].hovertext[0].startswith("&lt;a href")


def test_a_late_unit_is_placed_beside_similar_ones():
    vectors = np.eye(8, dtype=np.float32)[[*range(8), 3]]
    known = np.arange(16, dtype=np.float32).reshape(8, 2)
    assert np.allclose(layout.extended(known, vectors)[-1], known[3], atol=0.01)


@pytest.mark.slow
def test_umap_refines_the_sketch_in_another_process(workspace, monkeypatch):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")  # compiling takes longer than so few units do
    topics = ("I planted {} tulips in my garden.", "I repaired {} bicycles at my workshop.")
    run = workspace.replay(
        talk(*(f"Ola: {topics[n % 2].format(n + 2)}" for n in range(64))), Settings(synthesis=False, gate=0)
    )
    trace = open_trace(workspace, run.id)
    assert layout.of_run(trace).wants_refining and mapping.start_refining(trace)
    while mapping.is_refining():
        time.sleep(0.2)
    refined = layout.of_run(trace)
    distances = np.linalg.norm(refined.points[:, None] - refined.points, axis=2)
    assert not refined.wants_refining
    assert distances[::2, ::2].mean() < distances[::2, 1::2].mean() / 2
