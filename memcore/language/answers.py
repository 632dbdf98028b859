"""What the wording of an answer shows."""

from memcore.language.english import claims


def is_unknown(answer: str | None) -> bool:
    return not (answer or "").strip() or bool(claims.DOES_NOT_KNOW.search(answer or ""))
