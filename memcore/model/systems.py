"""Another memory system, as MemLens is to run it."""

from typing import Any

from pydantic import Field

from memcore.model.record import Record, digest

SHIPPED = {"mem0": "Mem0", "langmem": "LangMem", "simplemem": "SimpleMem", "graphiti": "Graphiti"}
"""The title of each system that MemLens has an adapter for, by the name that `--system` takes."""
DRIVEN = "run by MemLens"
"""The format of a run whose system MemLens fed itself."""
HIDDEN = "[key]"
Path = tuple[str | int, ...]
"""The way to a value in a configuration."""


class System(Record):
    name: str
    """A shipped adapter's name, or a class, as "/folder/file.py:Class"."""
    config: dict[str, Any] = Field(default_factory=dict)
    """The system's own settings and prompts, with HIDDEN in place of each key or password."""
    label: str | None = None
    """What to call this configuration."""
    batch: int | None = Field(default=None, ge=1)
    """The most messages in one call. By default it is a whole session."""
    python: str | None = None
    """The interpreter to run it in, if not MemLens's own."""
    source: str = ""
    """A digest of a class's file, so that changed code makes a new run."""
    timeout: float = Field(default=300, gt=0, exclude=True)
    """The seconds that the system may work without answering or calling a model."""
    secrets: dict[Path, str] = Field(default_factory=dict, exclude=True, repr=False)
    """What HIDDEN stands for. It is never stored."""

    def __eq__(self, other: object) -> bool:
        """What is not stored does not count, so that a system equals itself when it is read back."""
        return isinstance(other, System) and self.model_dump() == other.model_dump()

    def __hash__(self) -> int:
        return hash(self.id)

    @property
    def kind(self) -> str:
        return SHIPPED.get(self.name) or self.name.rpartition(":")[2]

    @property
    def title(self) -> str:
        adds_something = self.label and self.label.casefold() != self.kind.casefold()
        return f"{self.kind} ({self.label})" if adds_something else self.kind

    @property
    def id(self) -> str:
        """The same for two systems that run the same code with the same configuration."""
        return digest(self.model_dump_json(include={"name", "config", "python"}))

    def whole_config(self) -> dict[str, Any]:
        """The configuration with its secrets. One that is not at hand is left out, for the environment to give."""

        def restored(value: Any, path: Path) -> Any:
            if isinstance(value, dict):
                pairs = ((name, restored(each, (*path, name))) for name, each in value.items())
                return {name: each for name, each in pairs if each != HIDDEN}
            if isinstance(value, list):
                return [restored(each, (*path, position)) for position, each in enumerate(value)]
            return self.secrets.get(path, value)

        return dict(restored(self.config, ()))
