"""Naming a memory system, and deciding which ones may be run.

A run records the code that made it, and an exported run can come from anyone. So what a run says is never enough.
"""

import json
import os
import re
import shutil
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from memcore.formats.sources import Source
from memcore.language import secrets
from memcore.model import systems
from memcore.model.errors import InputError
from memcore.model.record import digest
from memcore.model.systems import HIDDEN, SHIPPED, System
from memcore.store import writing
from memcore.store.database import Database

PASSWORD_IN_URL = re.compile(r"://[^/@\s:]*:[^/@\s]+@")
SPECIFICATION = "[LABEL=]SYSTEM[,CONFIG[,PYTHON]]"


def memory_system(
    name: str,
    config: Mapping[str, Any] | str | os.PathLike[str] | None = None,
    *,
    label: str | None = None,
    batch: int | None = None,
    python: str | os.PathLike[str] | None = None,
    timeout: float = 300,
) -> System:
    """A memory system, for `Settings(system=...)`: "mem0", "langmem", "simplemem", "graphiti" or "file.py:Class".

    `config` has its own settings, or is a JSON or TOML file of them. It is fed `batch` messages at a time, by default a
    session, in the interpreter `python`. It counts as stuck after `timeout` seconds with no answer and no model call.
    """
    name, source = (name.lower(), "") if name.lower() in SHIPPED else _class_at(name)
    given = dict(config or {}) if isinstance(config, Mapping | None) else read_config(Path(config))
    hidden: dict[systems.Path, str] = {}
    if python and not (python := shutil.which(given_python := os.fspath(python))):
        raise InputError(f"There is no interpreter {given_python}.")
    return System(
        name=name,
        config=_hide_secrets(given, (), hidden),
        label=label,
        batch=batch,
        python=os.path.abspath(python) if python else None,  # noqa: PTH100, since resolving a link would leave its venv
        source=source,
        timeout=timeout,
        secrets=hidden,
    )


def parse(specification: str) -> System:
    """Reads a system as the options that take several write it: see SPECIFICATION."""
    label, name, config, python = split(specification)
    return memory_system(name, config or None, label=label or None, python=python or None)


def split(specification: str) -> tuple[str, str, str, str]:
    """The label, the name, the configuration's file and the interpreter. Those that are not given are empty."""
    label, _, rest = specification.rpartition("=")
    name, config, python, *extra = *rest.split(","), "", ""
    if any(extra) or not name:
        raise InputError(f'"{specification}": write a system as {SPECIFICATION}, as in terse=mem0,terse.json.')
    return label or Path(config).stem, name, config, python


def _class_at(name: str) -> tuple[str, str]:
    file, _, class_name = name.rpartition(":")
    if not (file.endswith(".py") and class_name.isidentifier()):
        raise InputError(f'"{name}" is not a system. Give one of {", ".join(SHIPPED)}, or a class as file.py:Class.')
    if not (path := Path(file).expanduser().resolve()).is_file():
        raise InputError(f"{file} does not exist.")
    return f"{path}:{class_name}", digest(path.read_bytes().hex())


def read_config(file: Path) -> dict[str, Any]:
    text = Source.at(file).text()
    try:
        config = tomllib.loads(text) if file.suffix == ".toml" else json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{file}: this is not valid {'TOML' if file.suffix == '.toml' else 'JSON'}: {error}."
        ) from None
    if not isinstance(config, dict):
        raise InputError(f"{file}: a configuration must be an object, with a name for each setting.")
    return dict(json.loads(json.dumps(config, default=str)))


def _hide_secrets(value: Any, path: systems.Path, hidden: dict[systems.Path, str]) -> Any:
    if isinstance(value, Mapping):
        return {name: _hide_secrets(each, (*path, name), hidden) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [_hide_secrets(each, (*path, position), hidden) for position, each in enumerate(value)]
    if not isinstance(value, str) or not value:
        return value
    is_one_word = not any(map(str.isspace, value))  # a prompt may well quote an example of a secret
    if secrets.is_credential(str(path[-1])) or (is_one_word and (secrets.find(value) or PASSWORD_IN_URL.search(value))):
        hidden[path] = value
        return HIDDEN
    return value


class Permits:
    """The systems that a workspace may run, with the secrets that the database does not have."""

    def __init__(self, database: Database, only: Iterable[System] | None = None) -> None:
        """A server gives `only`. Otherwise a system is permitted once its user has named it for this database."""
        self._database, self._is_fixed = database, only is not None
        self.named = {each.id: each for each in only or ()}

    def grant(self, named: System | None) -> None:
        """Call this only with a system that the user has just named, and never with one read from a run."""
        if named and not self._is_fixed:
            self.named[named.id] = named
            writing.claim(self._database, f"system {named.id}")

    def allows(self, wanted: System) -> bool:
        return wanted.id in self.named or (
            not self._is_fixed and writing.is_claimed(self._database, f"system {wanted.id}")
        )

    def runnable(self, wanted: System) -> System:
        """The system, with its secrets if they are at hand. Raises InputError if it may not be run."""
        if not self.allows(wanted):
            how = (
                "start the server with it as --system"
                if self._is_fixed
                else "name it with --system and --system-config"
            )
            raise InputError(f"This run was made by {wanted.title}. To let MemLens run that, {how}.")
        return self.named.get(wanted.id, wanted).model_copy(update={"batch": wanted.batch})
