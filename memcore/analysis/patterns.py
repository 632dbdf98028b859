"""Decides which wordings of a finding mean the same, from the embeddings that the audits stored."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from memcore.model.kinds import Kind
from memcore.store.patterns import Wording

SAME_FACT, SAME_SMALL_TALK = 0.9, 0.7
"""The least cosine within a pattern. Two facts may differ in one word, whereas small talk is worded freely."""
MOST_LEADERS = 300
"""Bounds the work for each kind. Only the commonest wordings can lead, so it is rare patterns that go unmerged."""


def leaders(wordings: Iterable[Wording]) -> dict[str, str]:
    """Maps each wording that means the same as a more typical one to that one, its leader.

    A wording is compared with the leader itself, so that a chain of small differences cannot join two facts.
    """
    comparable: dict[tuple[Kind, str], list[Wording]] = defaultdict(list)
    for wording in wordings:
        comparable[wording.kind, wording.embedder].append(wording)
    found: dict[str, str] = {}
    for (kind, _), group in comparable.items():
        found |= _follow_leaders(group, SAME_SMALL_TALK if kind == "junk" else SAME_FACT)
    return found


def _follow_leaders(group: list[Wording], least: float) -> dict[str, str]:
    packed = np.frombuffer(b"".join(wording.vector for wording in group), np.int8)
    vectors = packed.reshape(len(group), -1).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    is_free = np.ones(len(group), bool)
    found: dict[str, str] = {}
    is_close = vectors[:MOST_LEADERS] @ vectors.T >= least
    for leader in np.argsort(-is_close.sum(axis=1), kind="stable"):  # the most typical first
        if is_free[leader]:
            is_free[leader] = False
            followers = np.flatnonzero(is_close[leader] & is_free)
            found |= {group[follower].key: group[leader].key for follower in followers}
            is_free[followers] = False
    return found
