"""Which versions a version's words came from, and which they went into."""

from collections.abc import Iterable, Mapping

from memcore.model.units import Unit


def merged_into(units: Mapping[str, Unit], ids: Iterable[str]) -> set[str]:
    """The versions, and all that were merged to make them."""
    found = list(ids)
    for each in found:
        if len(parents := units[each].version.parents) > 1:
            found += parents
    return set(found)


def carriers(units: Mapping[str, Unit], id: str) -> list[Unit]:
    """The version, followed by each later merge that includes it."""
    chain = [units[id]]
    while (ending := chain[-1].ending) and ending.status == "merged" and ending.successor:
        chain.append(units[ending.successor])
    return chain
