from datetime import datetime, timedelta

import pytest

from memcore import MemLensError, Settings, Workspace
from memcore.fronts.html.answers import why_not
from memcore.services.spaces import turns
from memcore.services.workspace import open_trace
from memcore.store import bundles
from tests.helpers import label

MAY = datetime(2024, 5, 6, 9)


@pytest.fixture
def space(workspace):
    return workspace.space()


def live(workspace, run):
    return [unit.text for unit in workspace.units(run) if unit.status == "live"]


def tell(space, *turns, time=MAY):
    return [space.remember(*reversed(turn.split(": ", 1)), time=time).changes for turn in turns]


def test_remember_says_what_changed_and_recall_says_who_said_so(space):
    assert space.recall("Where do I live?").units == []
    [added], [updated], [dropped] = tell(space, "Ola: I live in Leeds.", "Ola: I moved to Hull.", "Ola: Thanks!")
    assert (added.action, added.text) == ("added", "Ola lives in Leeds.")
    assert (updated.action, updated.was) == ("updated", (added.text,))
    assert (dropped.action, dropped.text) == ("dropped", "Thanks!")
    turns.clear_cache()  # as after a restart
    recalled = space.recall("Where do I live?")
    assert "Hull" in recalled.context
    assert [(q.speaker, q.words) for q in recalled.units[0].sources] == [("Ola", "I moved to Hull.")]
    assert space.ask("Where do I live?").text == "Hull"


def test_a_retry_with_its_key_stores_nothing_more(space, workspace):
    first = space.remember("I keep bees.", "Ola", key="a")
    assert space.remember("I keep bees.", "Ola", key="a") == first
    assert open_trace(workspace, space.run).run.steps == 1
    with pytest.raises(MemLensError, match="used for another text"):
        space.remember("I keep wasps.", "Ola", key="a")


def test_nothing_crosses_between_spaces(workspace):
    home, work = workspace.space("home"), workspace.space("work")
    tell(home, "Ola: I keep bees.")
    tell(work, "Ola: I teach Latin.")
    assert "bees" not in work.recall("What do I keep? Bees?").context + work.start_session().context


def test_a_session_starts_with_what_matters_most_and_recovers_the_last(space):
    tell(
        space, "Ola: I am allergic to peanuts.", *(f"Ola: I bought a {w} in Leeds." for w in ("lamp", "canoe", "harp"))
    )
    start = space.start_session(budget=20, time=MAY)
    assert (start.recovered, start.session) == (True, 2)
    assert "peanuts" in start.context and start.tokens <= 20
    space.end_session()
    assert not space.start_session(time=MAY).recovered


def test_what_fades_is_pruned_but_not_what_is_pinned_or_lasting_and_it_can_be_undone(workspace):
    space = workspace.space("old", Settings(consolidation=True, prune_below=0.2, half_life=30))
    _, [soup], _ = tell(space, "Ola: I am allergic to peanuts.", "Ola: I cooked a lentil soup.", "Ola: I own a canoe.")
    space.pin(space.recall("canoe").units[0].unit)
    tell(space, "Ola: I teach Latin.", time=MAY + timedelta(900))
    preview = space.consolidate(preview=True)
    assert [(change.action, change.text) for change in preview.changes] == [("pruned", soup.text)]
    assert soup.text in live(workspace, space.run)
    assert space.end_session() == preview
    assert "soup" not in space.recall("What soup did I cook?").context
    back = space.restore(soup.unit)
    assert [stage.decision for stage in workspace.why(space.run, back).history] == ["added", "restored"]
    assert space.consolidate().changes == []


def test_a_fork_of_a_space_does_what_its_users_did(space, workspace):
    [bees], _ = tell(space, "Ola: I keep bees.", "Ola: I teach Latin.")
    space.remember("Call me Skipper", "Ola", pin=True, time=MAY)
    space.forget(bees.unit)
    space.end_session()
    assert len(kept := live(workspace, space.run)) == 2
    assert live(workspace, workspace.fork(space.run, step=1).id) == kept


def test_erasing_a_person_leaves_no_word_of_them_in_the_file(space, workspace):
    said = ["Ola: I keep bees.", "Ola: My friend Zbigniew breeds alpacas. I teach Latin.", "Zbigniew: I have gout."]
    [bees], [alpacas, latin], _ = tell(space, *said)
    space.ask("What does Zbigniew breed?", speaker="Ola")
    vector = next(v for u, v in open_trace(workspace, space.run).embedded_units(9) if u.id == alpacas.unit)
    workspace.fork(workspace.audit(space.run).id, step=1)
    trace = open_trace(workspace, space.run)
    label(trace, "Ada", f"unit:{alpacas.unit}", "partial", correction="Zbigniew breeds llamas.")
    label(trace, "Ada", f"unit:{bees.unit}", "correct")
    secrets = (b"Zbigniew", b"alpacas", b"gout", b"llamas")

    assert space.erase_person("zbigniew").units == 2
    stored = b"".join(file.read_bytes() for file in workspace.path.parent.iterdir() if file.is_file())
    assert [secret for secret in (*secrets, vector[:64]) if secret in stored] == []
    with trace.database.lease() as connection:  # the file may be compressed
        tables = [name for (name,) in connection.execute("SHOW TABLES").fetchall()]
        rows = repr([connection.execute(f"FROM {table}").fetchall() for table in tables]).encode()
    assert [secret for secret in secrets if secret.lower() in rows.lower()] == []
    assert live(workspace, space.run) == [bees.text, latin.text]
    assert [each.verdict for each in workspace.labels(space.run)] == ["correct"]
    [answer] = workspace.answers(space.run).values()
    assert why_not(workspace.units(space.run)[0], answer, step=9, budget=550).reason == "This answer was erased."
    assert "erased" not in space.recall("Who breeds alpacas, and when did that change?").context
    assert workspace.audit(space.run).audited and workspace.findings(space.run) == []


def test_erasing_a_space_leaves_the_others(workspace):
    gone, kept = workspace.space("gone"), workspace.space("kept")
    tell(gone, "Ola: I breed alpacas.")
    tell(kept, "Ola: I keep bees.")
    assert gone.erase().units == 1
    assert [run.space for run in workspace.runs()] == ["kept"] and b"alpacas" not in workspace.path.read_bytes()
    assert gone.recall("alpacas").units == []


def test_erasing_a_space_takes_its_forks_but_not_those_of_a_colleagues_namesake(space, workspace, tmp_path):
    tell(theirs := (colleague := Workspace(tmp_path / "theirs.duckdb")).space(), "Ben: I keep hens.")
    (file := tmp_path / "run.memlens").write_bytes(bundles.write(open_trace(colleague, theirs.run)))
    [imported] = workspace.import_files(file)
    tell(space, "Ola: I keep bees.")
    kept, _ = (workspace.fork(run, settings=Settings(gate=0.3)) for run in (imported.id, space.run))
    space.erase()
    assert {run.id for run in workspace.runs()} == {imported.id, kept.id}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda space: space.remember(" ", "Ola"), "text must have from 1"),
        (lambda space: space.remember("x" * 20_001, "Ola"), "20,000"),
        (lambda space: space.remember("I keep bees.", "Ola", time="soonish"), "not a time"),
        (lambda space: space.remember("I keep bees.", "Ola", role="boss"), "role must be"),
        (lambda space: space.remember("I keep bees.", "Ola", time="2999-01-01"), "in the future"),
        (lambda space: space.recall("bees", budget=1), "budget must be"),
        (lambda space: space.forget("u9.9"), "no unit"),
        (lambda space: space.restore("u1.1"), "cannot be restored"),
        (lambda space: space.erase_person("Nobody Atall"), "check the spelling"),
    ],
)
def test_a_bad_call_changes_nothing(space, workspace, call, message):
    tell(space, "Ola: I teach Latin.")
    before = workspace.runs()
    with pytest.raises(MemLensError, match=message):
        call(space)
    assert workspace.runs() == before


def test_a_read_only_workspace_refuses(space, workspace):
    tell(space, "Ola: I teach Latin.")
    with pytest.raises(MemLensError, match="read-only"):
        Workspace(workspace.path, read_only=True).space().remember("I keep bees.", "Ola")


@pytest.mark.parametrize(
    ("said", "name"),
    [
        (["Ola: My colleague Tomasz Wilk joined Acme.", "Ola: Tomasz has gout."], "Tomasz Wilk"),
        (["User: My name is Sam Ortiz.", "User: I have gout."], "Sam Ortiz"),
        (["Ola: my friend mark has gout"], "mark"),
        (["Ola: 我的朋友王伟住在北京。他有 gout。"], "王伟"),
        (["Ola: My sister Priya is ill.", "Assistant: Is it the gout again?"], "Priya"),
        (["Anna Jones: I have gout."], "Anna Jones"),
    ],
)
def test_erasing_finds_a_person_however_they_are_called_and_spares_others(space, workspace, said, name):
    tell(space, "Anna Smith: I keep bees.", *said)
    space.erase_person(name)
    trace = open_trace(workspace, space.run)
    assert "gout" not in repr([trace.script(), trace.units()])
    assert live(workspace, space.run) == ["Anna keeps bees."]


def test_two_people_with_one_first_name_keep_their_own_homes(space):
    tell(space, "Anna Smith: I live in Leeds.", "Anna Jones: I live in Hull.")
    assert [space.ask("Where do I live?", speaker=f"Anna {who}").text for who in ("Smith", "Jones")] == [
        "Leeds",
        "Hull",
    ]


@pytest.mark.parametrize(
    ("said", "stored"),
    [
        ("User prefers tabs", "User prefers tabs."),
        ("Never force-push.", 'User gave the instruction "Never force-push."'),
        ("Can you remember that I'm allergic to peanuts?", "User is allergic to peanuts."),
        ("I love 🍕", "User loves 🍕."),
    ],
)
def test_what_agents_typically_pass_on_is_kept(space, said, stored):
    assert [(change.action, change.text) for change in space.remember(said, "User").changes] == [("added", stored)]


def test_a_pin_keeps_every_sentence_and_outlasts_forgetting(space, workspace):
    changes = space.remember("Is the wifi code 4417? I work at Acme.", "Ola", pin=True).changes
    assert [change.action for change in changes] == ["added", "added"]
    space.forget(changes[0].unit)
    assert workspace.why(space.run, space.restore(changes[0].unit)).pinned


def test_the_later_instant_wins_whatever_the_local_dates(space, workspace):
    space.remember("I live in Tokyo.", "Ola", time="2025-06-02T01:00+09:00")
    space.remember("I live in Denver.", "Ola", time="2025-06-01T18:00-06:00")
    space.remember("I live in York.", "Ola", time="2025-06-01T09:00-06:00")
    assert live(workspace, space.run) == ["Ola lives in Denver."]


def test_a_recall_renews_what_it_was_about_on_its_own_day(workspace):
    space = workspace.space("old", Settings(half_life=30))
    kept = ["Ola: I take insulin every day.", "Ola: Soy alérgica a los cacahuetes."]
    tell(space, "Ola: I cooked a lentil soup.", "Ola: I repaired a cello.", *kept)
    space.recall("What soup did I cook?", time=(later := MAY + timedelta(600)))
    tell(space, "Ola: I teach Latin.", time=later)
    assert [change.text for change in space.end_session().changes] == ["Ola repaired a cello."]
