"""A view of the dashboard with a note, for a presenter to step through."""

from urllib.parse import parse_qs, urlsplit

from pydantic import Field

from memcore.model.record import Record

MAX_NOTE = 1_000


class Bookmark(Record):
    id: str = Field(pattern=r"^\w+$")
    address: str = Field(pattern=r"^\./[a-z]*(\?[^\s#]*)?$", max_length=20_000)
    """A URL relative to the dashboard's root. The pattern keeps it from pointing anywhere else."""
    note: str = Field(max_length=MAX_NOTE)

    @property
    def runs(self) -> set[str]:
        """The runs that the view shows. In a comparison of projects, "base" is a project."""
        parameters = parse_qs(urlsplit(self.address).query)
        return {*parameters["run"], *parameters.get("base", [])} if "run" in parameters else set()
