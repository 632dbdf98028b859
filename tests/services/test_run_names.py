"""Naming runs, and the preview of erasing a person."""

import pytest

from memcore import Workspace
from memcore.fronts.cli.runs import describe
from memcore.fronts.html.markup import render
from memcore.fronts.html.naming import run_labels
from memcore.model.errors import InputError
from memcore.model.listing import Listing
from memcore.services import run_names
from memcore.services.catalogue import Catalogue
from memcore.services.spaces import erasure_preview
from memcore.services.workspace import open_trace
from tests.projects import log, stored


def test_a_name_is_shown_and_exported_but_matches_no_user(workspace, tmp_path):
    ana, ben = workspace.import_files(log(tmp_path, [stored(u, u, "Keeps bees") for u in ("ana", "ben")]), project="p")
    renamed = run_names.rename(workspace, ana.id, " Neighbour  of ben ")
    assert run_labels([renamed])[ana.id].startswith("Neighbour of ben")
    assert (describe(renamed)["name"], describe(renamed)["conversation"]) == ("Neighbour of ben", "ana")
    assert Catalogue(workspace).page(Listing(words="neighbour"), 0, 9) == [renamed]
    with pytest.raises(InputError, match="100 printable"):
        run_names.rename(workspace, ana.id, "x" * 101)

    [grown] = workspace.import_files(log(tmp_path, [stored("ana", "a2", "Keeps hens")]), project="p")
    assert (grown.id, grown.title) == (ana.id, renamed.title)
    (file := tmp_path / "ana.memlens").write_bytes(open_trace(workspace, ana.id).bundle())
    assert Workspace(tmp_path / "other.duckdb").import_files(file)[0].title == renamed.title

    assert run_names.from_opening(workspace, "Neighbour of ben") == "Neighbour of ben (2)"
    assert run_names.from_opening(workspace, "Ola: my key is sk-" + "a1B2" * 12) == "Ola: my key is"
    workspace.delete_user("p", ben.conversation)
    assert [run.title for run in workspace.runs()] == ["ana"]


def test_the_preview_has_what_erasing_a_person_then_takes(workspace):
    space = workspace.space("home")
    space.remember("I teach Latin. My sister Odalys keeps bees.", speaker="Ines")
    run_names.rename(workspace, space.run, "About Odalys")
    preview = erasure_preview.of_person(workspace, space.run, "Odalys")
    [cut] = preview.messages
    assert [cut.text[start:end].rstrip(".") for start, end in cut.spans] == ["My sister Odalys keeps bees"]
    assert preview.memories and all("Odalys" in text for text in preview.memories)
    html = render("erase_from_space", run=workspace.runs()[0], name="Odalys", preview=preview)
    assert "I teach Latin. <del>My sister Odalys keeps bees" in html

    erased = space.erase_person("Odalys")
    assert (erased.messages, erased.units) == (1, len(preview.memories))
    assert b"Odalys" not in workspace.path.read_bytes()
