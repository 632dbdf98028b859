"""Embeds each flagged memory, so that a page can group a project's findings by meaning without loading a model."""

import base64
import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from memcore.analysis.audit.evidence import Corpus
from memcore.analysis.audit.judge import EMBEDDERS
from memcore.language import names
from memcore.language.english.claims import THE_USER
from memcore.model.findings import Finding, Meaning
from memcore.model.snapshot import Snapshot

ANYONE = "User"
NUMBER = re.compile(r"\d+")
LISTENER = re.compile(r" (?:(?:to|with) )?the assistant\b(?!['’])", re.IGNORECASE)
"""Small talk is always addressed to the assistant. Saying so would make a greeting look like thanks."""


def of(run: Snapshot, findings: Iterable[Finding], dialogue: Corpus) -> tuple[Meaning, ...]:
    flagged = {}
    for finding in findings:
        if finding.version and not finding.question:
            text = run.units[finding.version].text
            flagged[finding.id] = LISTENER.sub("", text) if finding.kind == "junk" else text
    own_names = _own_names(run) if flagged else []
    vectors = dialogue.embed([_impersonal(text, own_names) for text in flagged.values()])
    return tuple(
        Meaning(
            finding=finding,
            embedder=EMBEDDERS[dialogue.is_english],
            vector=base64.b64encode(np.round(127 * vector / np.abs(vector).max()).astype(np.int8).tobytes()).decode(),
        )
        for finding, vector in zip(flagged, vectors, strict=True)
    )


def _own_names(run: Snapshot) -> list[str]:
    """The speakers' names, and the name that opens most memories, since many logs call every speaker "user"."""
    speakers = {message.speaker for message in run.messages.values() if message.role == "user"}
    texts = [unit.text for unit in run.units.values() if names.opens_with_name(unit.text)]
    openers = Counter(name[0] for text in texts if (name := names.NAME.match(text)))
    whole = speakers | {name for name, _ in openers.most_common(1)}
    parts = {part for name in whole for part in (name, *name.split()) if len(part) > 1}
    return sorted(parts, key=lambda part: (-len(part), part))


def _impersonal(text: str, own_names: Iterable[str]) -> str:
    """The memory as it would read for any user: "Ines has 2 cats" and "Has 3 cats" both become "User has 0 cats"."""
    for name in own_names:
        text = re.sub(rf"\b{re.escape(name)}\b", ANYONE, text)
    text = NUMBER.sub("0", THE_USER.sub(ANYONE, text)).rstrip(". ")
    return text if ANYONE in text else f"{ANYONE} {text}"
