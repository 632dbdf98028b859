"""A progress bar for training."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

RECENT_STEPS = 40


@contextmanager
def loss_bar(title: str) -> Iterator[Callable[[float, float], None]]:
    """Yields a function to call after each step, with the share that is done and the step's loss."""
    losses = []
    with tqdm(desc=title, total=100, mininterval=30) as bar:

        def report(share: float, loss: float) -> None:
            losses.append(loss)
            bar.set_postfix(loss=sum(losses[-RECENT_STEPS:]) / len(losses[-RECENT_STEPS:]), refresh=False)
            bar.update(int(100 * share) - bar.n)

        yield report
