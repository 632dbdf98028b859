"""Times this checkout beside release 0.1.0, each as whole processes, on the same files and packages.

python -m benchmarks.release FOLDER [WORK...]

FOLDER has the public data, as for benchmarks.checker. Run nothing else meanwhile.
"""

import compileall
import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import click

from benchmarks import labelled
from benchmarks.fixtures import MEMLENS, cost_of
from memcore.analysis.audit.examples import History

RELEASE = "8ee515a"
START_RELEASE = "import sys; sys.path.insert(0, sys.argv.pop(1)); from memcore.cli import main; main()"
WORK = ("start", "answers", "claims", "stores")
STARTS = 5


def check_file(histories: Iterable[History], file: Path) -> Path:
    lines = [
        {
            "id": str(number),
            "messages": [message.model_dump(mode="json", exclude_none=True) for message in each.messages],
            "memories": [memory.text for memory in each.memories],
        }
        for number, each in enumerate(histories)
        if each.memories
    ]
    file.write_text("\n".join(map(json.dumps, lines)))
    return file


def commands(work: str, data: Path, scratch: Path) -> list[tuple[object, ...]]:
    if work == "start":
        (file := scratch / "one.json").write_text('{"messages": [{"speaker": "Hugo", "text": "I keep bees."}]}')
        return [("replay", file, "--no-audit")]
    if work == "answers":
        return [("replay", data / "locomo" / "locomo.json", "--no-audit")]
    stores = {name: labelled.stores(data / "stores" / f"{name}.jsonl") for name in ("users", "messy")}
    sets = labelled.claims(data) if work == "claims" else stores
    return [("check", check_file(histories, scratch / f"{name}.jsonl")) for name, histories in sets.items()]


def seconds_of(memlens: tuple[object, ...], arguments: list[tuple[object, ...]]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        return sum(cost_of(*memlens, "--db", Path(folder, "new.duckdb"), *each).seconds for each in arguments)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("chosen", nargs=-1, type=click.Choice(WORK))
def main(data: Path, chosen: tuple[str, ...]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "release")
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", ".", source], check=True)
        subprocess.run(["git", "-C", source, "checkout", "--quiet", RELEASE], check=True)
        for package in (source / "memcore", "memcore"):
            compileall.compile_dir(package, quiet=1)
        versions = (MEMLENS,), (sys.executable, "-P", "-c", START_RELEASE, source)
        for work in chosen or WORK:
            arguments = commands(work, data, Path(folder))
            rounds = [
                [seconds_of(each, arguments) for each in versions] for _ in range(STARTS if work == "start" else 1)
            ]
            now, then = (round(statistics.median(times), 1) for times in zip(*rounds, strict=True))
            click.echo(json.dumps({"work": work, "seconds": now, "release": then, "ratio": round(now / then, 2)}))


if __name__ == "__main__":
    main()
