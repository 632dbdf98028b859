"""Listing runs, and erasing a project's user."""

import pytest

from memcore.model.bookmarks import Bookmark
from memcore.model.errors import LabelledError
from memcore.model.links import link
from memcore.model.listing import COLUMNS, Listing
from memcore.services.catalogue import Catalogue
from memcore.services.workspace import database_of, open_trace, start_fork
from memcore.store import bookmarks
from tests.helpers import label, memlens, rows
from tests.projects import log, said, stored


def test_runs_are_searched_sorted_and_paged(workspace, tmp_path):
    counts = {"ben": 3, "Ana": 1, "cy": 2}
    events = [stored(user, f"{user}{n}", f"Fact {n}") for user, count in counts.items() for n in range(count)]
    workspace.import_files(log(tmp_path, events), project="shop")
    workspace.import_files(log(tmp_path, [said("di", "Hi."), stored("di", "1", "Says hi")]), project="bank")
    catalogue = Catalogue(workspace)

    def names(first=0, size=9, **wanted):
        return [run.conversation for run in catalogue.page(Listing(**wanted), first, size)]

    assert names(column="name") == ["Ana", "ben", "cy", "di"]
    assert names(1, 2, column="name", is_reversed=True) == ["cy", "ben"]
    assert names(column="memories", project="shop") == ["ben", "cy", "Ana"]
    assert names()[0] == names(column="messages")[0] == names(column="project")[0] == "di"
    assert (names(words="ANA"), names(words="bank"), names(words="%")) == (["Ana"], ["di"], [])
    assert all(len(names(column=column)) == catalogue.count() == 4 for column in COLUMNS)
    assert [run.project for run in catalogue.newest(4, first_of="shop")] == ["shop", "shop", "shop", "bank"]


def test_erasing_a_user_leaves_nothing_of_them_in_that_project(workspace, tmp_path):
    junk = [stored(user, "1", "Said hello") for user in ("zebedee", "ben")]
    secret = [said("zebedee", "I keep axolotls."), stored("zebedee", "2", "Keeps axolotls")]
    events = [*junk, *secret, stored("ana", "3", "Keeps hens")]
    runs = {run.conversation: run for run in workspace.import_files(log(tmp_path, events), project="shop")}
    [namesake] = workspace.import_files(log(tmp_path, [stored("ana", "4", "Keeps geese")]), project="bank")
    gone, ben = runs["zebedee"], runs["ben"]
    start_fork(workspace, gone.id, None, gone.steps, None)
    for unit in workspace.units(gone.id):
        label(open_trace(workspace, gone.id), "Rae", f"unit:{unit.id}", "correct", note="Just like zebedee")
    addresses = [link("overview", project="shop", user="zebedee"), link("compare", base=gone.id), link("runs")]
    marks = [Bookmark(id=f"b{n}", address=address, note="") for n, address in enumerate(addresses)]
    bookmarks.replace(database := database_of(workspace), ben.id, marks)

    with pytest.raises(LabelledError, match="2 labels"):
        workspace.delete_user("shop", "zebedee")
    workspace.delete_user("shop", "zebedee", with_labels=True)
    assert not any(word in workspace.path.read_bytes() for word in (b"zebedee", b"axolotls", gone.id.encode()))
    assert [(each.conversation, each.text) for each in workspace.labels()] == [("(erased)", "Said hello")]
    assert bookmarks.of_run(database, ben.id) == marks[2:]

    delete = ("delete", "--db", workspace.path, "--user", "ana")
    assert "needs a --project" in memlens(*delete).stderr
    rows(memlens(*delete, "--project", "shop"))
    assert workspace.runs() == [ben, namesake]
    assert 'has no user "ana"' in memlens(*delete, "--project", "shop").stderr
