"""Records this release's promises: a database with something in every table, an exported run, and the public surface.

python -m tests.releases.freeze

Run it once for each release, and never change what it wrote for an earlier one.
"""

import gzip
import inspect
import json
import tempfile
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import safetensors.numpy

import memcore
from memcore import Edit, Endpoint, Settings, Workspace
from memcore.analysis.review import queueing
from memcore.fronts import cli
from memcore.fronts.http.tools import Tools
from memcore.inference import weights
from memcore.lab import demo
from memcore.model.conversation import Gold, GoldMemory
from memcore.model.jobs import Work
from memcore.model.judges import Rates, Trial
from memcore.model.kept import KeptQuestion
from memcore.model.labels import Sampling
from memcore.model.run import LLM_STAGES
from memcore.services.spaces.space import Space
from memcore.services.workspace import database_of, open_trace
from memcore.store import bundles, jobs, judges, kept, labels
from memcore.store.rows import select
from tests.endpoint import endpoint
from tests.helpers import ROOT, label, memlens, talk, write_lines
from tests.projects import log, said, stored

HERE = Path(__file__).parent


def surface():
    """Each public name, argument, command and option, as a line."""

    def of_callable(name, value):
        names = inspect.signature(value).parameters.values()
        for position, each in enumerate(names):
            yield f"{name}({each.name})"
            if each.kind == each.POSITIONAL_OR_KEYWORD:
                yield f"{name}({each.name} at {position})"

    def of_class(value):
        for name, member in vars(value).items():
            if name == "__init__" and value in (Space, Tools):
                continue
            if not name.startswith("_") or name == "__init__":
                yield f"{value.__name__}.{name}"
                yield from of_callable(f"{value.__name__}.{name}", member) if inspect.isfunction(member) else ()

    def of_command(path, command):
        yield from (
            f"{path} {flag}" for parameter in command.params for flag in parameter.opts + parameter.secondary_opts
        )
        for name in command.list_commands(None) if hasattr(command, "commands") else ():
            yield from of_command(f"{path} {name}", command.get_command(None, name))

    lines = [*memcore.__all__, *of_command("memlens", cli.memlens)]
    lines += [line for each in (memcore.read, memcore.memory_system) for line in of_callable(each.__name__, each)]
    lines += [line for each in (Workspace, Space, Tools, memcore.Tracer) for line in of_class(each)]
    lines += [line for each in (Settings, Edit, Endpoint) for line in of_callable(each.__name__, each)]
    return sorted(set(lines))


def contents(workspace):
    """How many rows each table has, and what the public API says of each run."""
    database = database_of(workspace)
    tables = [row["table_name"] for row in select(database, "SELECT table_name FROM duckdb_tables() ORDER BY 1")]
    runs = {
        run.id: {
            "conversation": run.conversation,
            "steps": run.steps,
            "parent": run.parent,
            "units": [f"{unit.id} {unit.status}: {unit.text}" for unit in workspace.units(run.id)],
            "answers": [answer.text for answer in workspace.answers(run.id).values()],
            "findings": [finding.id for finding in workspace.findings(run.id)],
            "scores": {f"{s.judge} {s.name}": s.value for s in workspace.scores(run.id) if not s.category},
            "labels": [f"{each.author}: {each.verdict}" for each in workspace.labels(run.id)],
        }
        for run in workspace.runs()
    }
    return {"rows": {name: len(select(database, f"FROM {name}")) for name in tables}, "runs": runs}


def fill(workspace):
    """Returns the run to export."""
    for add in (add_space, add_live_run, add_paid_run, add_project, add_tuned_judge):
        add(workspace)
    demo.install_both(workspace)
    database = database_of(workspace)
    trace = open_trace(workspace, demo.FAULTY.install(database))
    workspace.fork(trace.run.id, Edit(action="correct_unit", target="u1.1", text="Noor lives in Bath."))
    queueing.create(trace, labels.items(database, trace.run.id, ["unit"]), Sampling(), name="All", author="Ada")
    label(trace, "Ada", "unit:u1.1", "partial", correction="Noor lives in Bath.", note="🙂")
    kept.save(database, trace.run.id, KeptQuestion(id="k1", step=10, text="Where does Noor live?", expected="Bath"))
    jobs.add(database, "j1", Work(runs=(trace.run.id,)))
    return trace.run.id


def add_space(workspace):
    space = workspace.space("ola", Settings(consolidation=True, half_life=30))
    for year, text in (
        (2020, "I cooked a lentil soup."),
        (2020, "I breed alpacas with Zed."),
        (2024, "I teach Latin."),
    ):
        space.remember(text, "Ola", time=datetime(year, 5, 6))
    space.pin(space.recall("Latin").units[0].unit)
    space.restore(space.end_session().changes[0].unit)
    space.erase_person("Zed")


def add_live_run(workspace):
    events = [said("ola", "I keep bees."), stored("ola", "a", "Ola keeps bees")]
    [other] = workspace.import_files(write_lines(workspace.path.with_name("acme.jsonl"), *events))
    with database_of(workspace).transaction() as connection:
        connection.execute("INSERT INTO received VALUES (?, 'e1')", [other.id])
        connection.execute("INSERT INTO positions VALUES (?, 'u1.1', 0.5, 0.5)", [other.id])


def add_paid_run(workspace):
    with endpoint() as server:
        paying = Workspace(workspace.path, endpoint=Endpoint(base_url=server.url, api_key="none"))
        chat = talk("Ola: I keep bees.", ask=["What does Ola keep?"])
        gold = Gold(memories=(GoldMemory(text="Ola keeps bees."),))
        paying.replay(chat.model_copy(update={"gold": gold}), Settings(llm=LLM_STAGES, model="m"))


def add_project(workspace):
    """It is audited, has a repair that was made in its store, and is the source of an experiment."""
    folder = workspace.path.parent
    events = [said("ada", "I have two cats."), stored("ada", "pets", "Has three cats")]
    [run] = workspace.import_files(log(folder, events), project="shop", tags={"release": "1.0"})
    label(open_trace(workspace, run.id), "Ben", "unit:u1.1", "hallucination", correction="Has two cats")
    (shelf := folder / "shelf.json").write_text(json.dumps({"ada": {"pets": "Has three cats"}}))
    (config := folder / "config.json").write_text(json.dumps({"file": str(shelf)}))
    for command in (
        ("audit",),
        ("experiment", "--baseline", "--system", "memlens"),
        ("repair", "--system", f"{ROOT / 'tests' / 'shelf.py'}:Shelf", "--system-config", config, "--apply"),
    ):
        memlens(*command, "--project", "shop", "--db", workspace.path).check_returncode()


def add_tuned_judge(workspace):
    """To keep the record small, each adapter has only its head and one layer."""

    def trimmed(adapter):
        tensors = safetensors.numpy.load(adapter.weights).items()
        few = {name: each for name, each in tensors if name.startswith("head.") or ".11.attention.output." in name}
        return replace(adapter, weights=safetensors.numpy.save(few))

    local, database = weights.shipped(), database_of(workspace)
    rates = Rates(memories=20, faulty=8, auroc=0.8, caught=0.5, false_alarms=0.1, stale_named=None, unchecked=0)
    sizes = {"trained_on": 40, "conversations_trained_on": 2, "conversations_kept_aside": 1}
    trial = Trial(old_judge="local", old=rates, new=rates, **sizes)
    adapters = {name: trimmed(adapter) for name, adapter in local.adapters.items()}
    judges.adopt(database, judges.add(database, "trimmed", trial, adapters, local.calibration).name)


def main():
    (folder := HERE / memcore.__version__).mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        run = fill(workspace := Workspace(Path(scratch, "filled.duckdb")))
        (folder / "run.memlens").write_bytes(bundles.write(open_trace(workspace, run)))
        workspace.back_up(copy := Path(scratch, "compact.duckdb"))
        (folder / "traces.gz").write_bytes(gzip.compress(copy.read_bytes(), mtime=0))
        (folder / "contents.json").write_text(json.dumps(contents(workspace), indent=1) + "\n")
    (folder / "surface.txt").write_text("\n".join(surface()) + "\n")


if __name__ == "__main__":
    main()
