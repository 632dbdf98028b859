"""Links roles to names: "Noor's sister" is Dalia, once she has been named."""

import re
from collections import defaultdict

from memcore.model.answers import Plan
from memcore.model.units import Fact, Rewrite


class Identities:
    def __init__(self) -> None:
        self._names_of: dict[str, set[str]] = defaultdict(set)

    def learn(self, fact: Fact) -> None:
        for role, name in fact.aliases:
            self._names_of[role].add(name)

    def identify(self, fact: Fact) -> Fact:
        """The fact, with the name of anyone whom it calls only by their role, and filed under that name."""
        for role, name in (dict(self._aliases()) | dict(fact.aliases)).items():
            attribute = fact.attribute and re.sub(
                rf"^{re.escape(role.lower())}( \w+)?(?=:)", name.split()[0].lower(), fact.attribute
            )
            if name in fact.text and role in fact.text:
                fact = fact.model_copy(
                    update={"attribute": attribute, "people": tuple(dict.fromkeys((*fact.people, name)))}
                )
            elif bare := re.search(rf"{re.escape(role)}\b(?![ ,]*[A-Z]|-| is (?:called|named))", fact.text):
                changes = {
                    "text": f"{fact.text[: bare.end()]} {name}{fact.text[bare.end() :]}",
                    "attribute": attribute,
                    "people": (*fact.people, name),
                    "rewrites": (*fact.rewrites, Rewrite(kind="pronoun", before=role, after=f"{role} {name}")),
                }
                fact = fact.model_copy(update=changes)
        return fact

    def widen(self, plan: Plan) -> Plan:
        """The plan, also looking for the names of those whom the question calls by their role."""
        search, names = plan.search, []
        query = search.query.replace("’", "'")
        for role, name in self._aliases():
            if name.casefold() not in query.casefold() and (said := re.search(rf"{re.escape(role)}\b", query, re.I)):
                query = f"{query[: said.end()]} {name}{query[said.end() :]}"
                names.append(name)
        wider = {"query": query, "keywords": (*search.keywords, *names), "people": (*search.people, *names)}
        return plan.model_copy(update={"search": search.model_copy(update=wider)}) if names else plan

    def _aliases(self) -> list[tuple[str, str]]:
        """Each role with its name, leaving out any role that several people have."""
        return [(role, min(names)) for role, names in self._names_of.items() if len(names) == 1]
