"""Each speed figure, measured beside its yardstick in one run.

python -m benchmarks.speed FOLDER [PAIR...]

It prints a line for each, and exits with 1 if a ratio is over its limit. FOLDER keeps the long runs, which take about
an hour to make on two cores. Run nothing else meanwhile.
"""

import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import click

from benchmarks import paint
from benchmarks.fixtures import MEMLENS, Fixtures, cost_of
from memcore import Settings, Workspace, read
from memcore.inference.models import Embedder
from memcore.lab import demo
from memcore.memory.builtin.local import warm_up
from memcore.services.workspace import database_of
from tests.browser.harness import Server, chromium, dashboard

PLAIN = (sys.executable, "-m", "benchmarks.plain")
PAINTS = 7
INSTANT_SECONDS = 0.1
PLAYER = ".turns:has(.current)"
PAGES = {
    "runs": "table",
    "": PLAYER,
    "?step=999999": PLAYER,
    "memory": ".scatterlayer",
    "ask": "text=It told me",
    "errors": "text=most severe first",
    "errors?view=flow": ".sankey",
    "annotate": "text=Start labelling",
    "compare": "text=Before",
    "calls": "text=large model",
    "sql": "table",
    "fork": "text=Run the fork",
    "memory?as=map": ".js-plotly-plot .annotation",  # last, as it starts UMAP in the background
}
"""Each page's address, and a selector that matches once the page is drawn."""


@dataclass(frozen=True)
class Pair:
    work: str
    seconds: float
    yardstick: float
    limit: float
    peak_mb: int | None = None


@dataclass(frozen=True)
class Bench:
    fixtures: Fixtures
    scratch: Path
    dialogues: Path | None
    claims: Path | None

    def answers(self) -> Iterator[Pair]:
        """Replaying and answering, against the plain recipe."""
        file = self.dialogues or self.fixtures.history(30_000)
        ours = cost_of(MEMLENS, "replay", file, "--no-audit", "--db", self.scratch / "answers.duckdb")
        yield Pair("answers", ours.seconds, cost_of(*PLAIN, "answer", file).seconds, 0.7)

    def checks(self) -> Iterator[Pair]:
        file = self.claims or self.fixtures.claims()
        yield Pair("checks", cost_of(MEMLENS, "check", file).seconds, cost_of(*PLAIN, "check", file).seconds, 1.5)

    def build(self) -> Iterator[Pair]:
        """Building memory, against just embedding what people said. The models are loaded first."""
        story = read(self.dialogues or self.fixtures.history(30_000))[0]
        story = story.model_copy(update={"conversation": story.conversation.model_copy(update={"questions": ()})})
        warm_up(Settings())
        ours = _timed(partial(Workspace(self.scratch / "build.duckdb").replay, story))
        texts = [message.text for message in story.conversation.messages if message.role == "user"]
        yield Pair("build", ours, _timed(partial(Embedder(Settings().embedder).embed, texts)), 8)

    def length(self) -> Iterator[Pair]:
        """A million tokens, against 100,000."""
        long, short = (
            cost_of(
                MEMLENS, "replay", self.fixtures.unasked(tokens), "--no-audit", "--db", self.scratch / f"{tokens}.db"
            )
            for tokens in (1_000_000, 100_000)
        )
        yield Pair("length", long.seconds, short.seconds, 12, long.peak_mb)

    def step(self) -> Iterator[Pair]:
        """From a key press to the paint, near the end of a million tokens, against what feels instant."""
        run = self.fixtures.crowded()
        with paint.new_page() as page, dashboard(self.fixtures.long_runs.path) as server:
            ours = paint.measure(page, f"{server.url}/?run={run.id}&step={run.steps - 2 * paint.PRESSES}", PLAYER)
        yield from (Pair(f"step, {name}", ms / 1000, INSTANT_SECONDS, 2) for name, ms in ours.items())

    def pages(self) -> Iterator[Pair]:
        """A million tokens among 200 runs, against the demo."""
        small = Workspace(self.scratch / "demo.duckdb")
        demo.install(small)
        runs = self.fixtures.crowded().id, demo.FAULTY.install(database_of(small))
        with paint.new_page() as page, dashboard(self.fixtures.long_runs.path) as long, dashboard(small.path) as short:
            page.request.post(f"{long.url}/signin", form={"name": "Ada"})  # a cookie holds for every port
            for name, selector in PAGES.items():
                address = f"{name}&" if "?" in name else f"{name}?"
                urls = [f"{server.url}/{address}run={run}" for server, run in zip((long, short), runs, strict=True)]
                in_turn = [[paint.first_paint(page, url, selector) for url in urls] for _ in range(PAINTS)]
                yield Pair(f"page /{name}", *map(statistics.median, zip(*in_turn, strict=True)), limit=2)

    def start(self) -> Iterator[Pair]:
        """From the first start to the demo on screen, against an empty app's."""

        def until_shown(app: AbstractContextManager[Server], selector: str) -> float:
            with browser.new_page(viewport=paint.SCREEN) as page:
                began = time.monotonic()
                with app as server:
                    paint.first_paint(page, server.url, selector)
                    return time.monotonic() - began

        with chromium() as browser:
            ours = [until_shown(dashboard(self.scratch / f"start{n}.duckdb"), PLAYER) for n in range(5)]
            empty = [until_shown(paint.empty_app(), paint.EMPTY_TEXT) for _ in range(5)]
        yield Pair("start", statistics.median(ours), statistics.median(empty), 2)

    def spaces(self) -> Iterator[Pair]:
        """Warm calls on a space of 10,000 units, against one of 100."""
        large, small = (self._calls(size) for size in (10_000, 100))
        yield from (Pair(verb, large[verb], small[verb], 2) for verb in large)

    def _calls(self, units: int) -> dict[str, float]:
        """Median times, which leave out the slow first call. Every message that is remembered holds a fact."""
        space, story = self.fixtures.space(units, self.scratch), read(self.fixtures.history(10_000))[0]
        telling = {id for answer in story.gold.answers for id in answer.evidence}
        said = [message for message in story.conversation.messages if message.id in telling]
        return {
            "remember": statistics.median(_timed(partial(space.remember, m.text, m.speaker)) for m in said),
            "recall": statistics.median(_timed(partial(space.recall, q.text)) for q in story.conversation.questions),
        }


def _timed(work: Callable[[], object]) -> float:
    start = time.monotonic()
    work()
    return time.monotonic() - start


NAMES = [name for name, member in vars(Bench).items() if callable(member) and not name.startswith("_")]


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@click.argument("pairs", nargs=-1, type=click.Choice(NAMES))
@click.option("--dialogues", type=click.Path(exists=True, path_type=Path), help="A file with questions to use instead.")
@click.option("--claims", type=click.Path(exists=True, path_type=Path), help='A file to time "memlens check" on.')
def main(folder: Path, pairs: tuple[str, ...], dialogues: Path | None, claims: Path | None) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Fixtures(folder), Path(scratch), dialogues, claims)
        for pair in (pair for name in pairs or NAMES for pair in getattr(bench, name)()):
            figures = vars(pair) | {"ratio": pair.seconds / pair.yardstick}
            print(
                json.dumps({k: round(v, 3) if isinstance(v, float) else v for k, v in figures.items() if v}), flush=True
            )
            missed |= figures["ratio"] > pair.limit
    sys.exit(missed)


if __name__ == "__main__":
    main()
