"""Secrets are found, and masked wherever people look. The keys here are made up."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcore.fronts.dashboard.replay import playback
from memcore.fronts.html import desk, masking, report
from memcore.fronts.html.markup import render
from memcore.fronts.html.segments import highlight, word_diff
from memcore.language import secrets
from memcore.services.workspace import open_trace
from memcore.store import labels
from tests.helpers import write_lines

TAIL = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


@pytest.mark.parametrize(
    ("before", "secret", "after"),
    [
        ("Uses ", f"ghp_{TAIL}", " for pushing."),
        ("Deploys with ", "AKIA" + "Q7ZX4M2PLK9RT5WB", "."),
        ("", f"sk-proj-{TAIL}", ""),
        ("DB is at postgres://app:", "tr0ut!", "@db.example.com/shop"),
        ("The API key for the weather feed is ", "wf-7731-ZZ90", ", and it keeps failing."),
        ("User's wifi password is '", "marmalade", "'."),
        ("Changed the router password to ", "Heron#88", "."),
        ("password: ", "marmalade", ""),
        ('Her passphrase is "', "amber kite river", '".'),
        ('{"user": "ana", "password": "', "marmalade", '"}'),
        (r'"{\"api_key\": \"', "wf-7731", r'\"}"'),
        ("Su contraseña es ", "gato2019", "."),
        ("邮箱密码是", "qx88tt01", "，别忘了"),
        ("Door PIN is ", "4471", "."),
        ("Pays with ", "4111 1111 1111 1111", ", which expires soon."),
        ("Rent goes to ", "DE89 3704 0044 0532 0130 00", "."),
        ("Gave ", "536-90-4399", " to the clerk."),
        ("Passport number is ", "X4471902", "."),
    ],
)
def test_a_secret_is_masked_and_nothing_else(before, secret, after):
    assert secrets.mask(before + secret + after) == before + secrets.MASK * len(secret) + after


@pytest.mark.parametrize(
    "text",
    [
        "Forgot the password again.",
        "The password is wrong.",
        "Uses a password manager, 1Password.",
        "Moved from 1Password to KeePass.",
        "The API key is expired.",
        "Order 4111 1111 1111 1112 has shipped.",
        "The card ends in 4242.",
        "Passport expires in 2031.",
        "Her passport is 10 years old.",
        "Commit 9fceb02d0ae598e95dc970b74767f19372d61af8 broke the build.",
        "Call 0161 496 0123, or see https://example.com:8080/help.",
        "Wants to pin 2024 reports to the top.",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert secrets.find(text) == ()


@given(
    st.lists(
        st.sampled_from(["password", "is", ":", "'", "4111", "1111", "x9Y!", f"ghp_{TAIL}", "PIN", "密码", "🐐"])
    ).map(" ".join)
)
def test_masking_keeps_offsets(text):
    masked, found = secrets.mask(text), secrets.find(text)
    hidden = {place for secret in found for place in range(secret.start, secret.end)}
    assert masked == "".join(secrets.MASK if place in hidden else each for place, each in enumerate(text))
    assert len(hidden) == sum(secret.end - secret.start for secret in found)


def test_a_secret_that_is_cut_up_is_still_masked():
    text = "The wifi password is Heron#88."
    shown = [*highlight(text, [(21, 24, "fault")]), *word_diff("The wifi password is Heron#87.", text)]
    assert "Her" not in "".join(segment.text for segment in shown)


def test_only_a_drawing_that_asks_shows_them():
    with masking.scope(shows_secrets=True):
        assert "Heron#88" in render("error", message="password: Heron#88") and masking.current().has_secrets
    assert "Heron#88" not in render("error", message="password: Heron#88")


def test_a_stored_secret_is_unsafe_masked_on_pages_and_whole_in_data(workspace, tmp_path):
    said = {"role": "user", "content": "For the wifi just type Heron#88, keep it handy."}
    stored = {"id": "a", "memory": "Wifi password is Heron#88", "event": "ADD"}
    [run] = workspace.import_files(
        write_lines(tmp_path / "log.jsonl", {"messages": [said], "result": {"results": [stored]}})
    )
    trace = open_trace(workspace, workspace.audit(run.id).id)
    [finding] = workspace.findings(run.id)
    assert (finding.kind, finding.severity, finding.words) == ("secret", "unsafe", ((17, 25),))

    items = list(labels.items_at(trace.database, run.id, ["unit:u1.1"]).values())
    with masking.scope(shows_secrets=False):
        masking.include_secrets_of(trace)
        player = json.dumps(playback.window(trace, 1))
    for shown in (
        report.write(trace),
        player,
        json.dumps(desk.sheets(trace, items, None)),
    ):
        assert "ifi password" in shown and "Heron" not in shown
    assert "Heron#88" in report.write(trace, shows_secrets=True)
    assert workspace.units(run.id)[0].text == stored["memory"]
