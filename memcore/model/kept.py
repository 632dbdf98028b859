"""A question that someone typed and kept, to ask again of a run and of its forks."""

from memcore.model.record import Record


class KeptQuestion(Record):
    id: str
    step: int
    """It is answered from memory as it stood after this step. A run and its forks number their steps alike."""
    text: str
    expected: str = ""
    """What the answer should be. Empty if nobody said."""
