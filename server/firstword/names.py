"""What a mistyped name was meant to be."""

import difflib
from collections.abc import Collection


def near_name(wrong: str, known: Collection[str]) -> str | None:
    """The closest in spelling, or else the first that contains it."""
    by_lower = {name.lower(): name for name in known}
    wrong = wrong.lower()
    near = difflib.get_close_matches(wrong, by_lower, 1) or [
        name for name in by_lower if len(wrong) > 2 and wrong in name
    ]
    return by_lower[near[0]] if near else None
