"""Whether the name of a unit or a currency is singular."""

import re

from firstword.text.spoken.rules import Found

AFTER_ARTICLE = re.compile(
    r"\b(?:[Aa]n?|[Tt]he|[Yy]our|[Tt]his|[Oo]ur|my|each|every)(?: [a-z]+(?:al|ed|ly|le|ra|ew|"
    r"at))? $"
)
_BEFORE_NOUN = re.compile(
    r" (?!(?:of|in|on|at|to|for|from|by|with|per|an?|the|and|or|is|was|are|were|you|i|we|that|"
    r"will|each|left|ago|away|more|less|[a-z]+ed)\b)[A-Za-z]"
)


def named(name: str, singular: bool) -> str:
    one, _, many = name.partition("/")
    return one if singular else many or f"{one}s"


def is_adjective(found: Found) -> bool:
    """As in "a $20 bill", which has one dollar in it."""
    return bool(found.follows(AFTER_ARTICLE) and found.precedes(_BEFORE_NOUN))
