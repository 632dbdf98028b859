"""Failures that a user can act on. The CLI, dashboard and server show the message without a traceback."""


class MemLensError(Exception):
    """The base of every error that MemLens raises on purpose."""


class InputError(MemLensError):
    """A file, a setting or an id is wrong. The message names the place and the cause."""


class DatabaseError(MemLensError):
    """The database is locked, damaged, unwritable or from a newer release."""


class LockedError(DatabaseError):
    """A program other than MemLens has the database open."""


class ModelError(MemLensError):
    """A model could not be found, downloaded, loaded or reached."""


class CapError(ModelError):
    """The next call would take the work past the user's cap on tokens."""


class StepError(MemLensError):
    """An engine failed at one step's task. The run records the failure and continues."""


class WorkerError(MemLensError):
    """A cluster cannot be reached or used, or workers keep dying."""


class LabelledError(MemLensError):
    """The data to be deleted has labels, and the user has not confirmed that they may be deleted too."""


class AmbiguousDateError(InputError):
    """Nothing in a file says whether its dates have the day or the month first."""
