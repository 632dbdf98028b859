"""What a background job has to do. It is stored, so it holds no key, no address and no user's name."""

from memcore.model.record import Record


class Work(Record):
    runs: tuple[str, ...]
    """Each is finished if need be, and then audited."""
    audit: bool = True
    retry: bool = False
    judge: str | None = None
    only_unsure: bool = False
    tuned_judge: str | None = None
    tune: bool = False
    """Tuning is for all runs. It shows its progress under the one that it was started from."""
    is_whole_project: bool = False
    """Whether someone asked for a project's audit. That looks for leaks even in the default project."""
    needs_connection: bool = False
    """Whether it calls a large model with an address, a key or limits that a visitor typed."""
