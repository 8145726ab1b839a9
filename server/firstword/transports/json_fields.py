"""The fields of a client's JSON. An error names the field and never quotes its value."""

from dataclasses import asdict
from typing import Any

from firstword.core.events import Ended
from firstword.errors import FirstwordError


def string_field(fields: dict[str, Any], name: str, default: str | None = None) -> str:
    """With no default, it is required."""
    value = default if fields.get(name) is None else fields[name]
    if not isinstance(value, str):
        raise FirstwordError(f"`{name}` is missing or is not a string: give it as one")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise FirstwordError(
            f"`{name}` has half of a surrogate pair: cut text between code points"
        ) from None
    return value


def choice_field(fields: dict[str, Any], name: str, *choices: str) -> str:
    """The first is the default."""
    choice = string_field(fields, name, choices[0])
    if choice not in choices:
        raise FirstwordError(f"that `{name}` is not supported: use one of {', '.join(choices)}")
    return choice


def speaker_field(fields: dict[str, Any]) -> str:
    """A name, or a number, as YAML makes of `speaker: 5`."""
    value = fields.get("speaker")
    return str(value) if type(value) is int else string_field(fields, "speaker", "")


def number_field(fields: dict[str, Any], name: str) -> float | None:
    if (value := fields.get(name)) is None:
        return None
    if type(value) not in (int, float) or abs(value) > 1e300:
        raise FirstwordError(f"`{name}` is not a number: give it as one, or leave it out")
    return float(value)


def seed_field(fields: dict[str, Any]) -> int | None:
    seed: int | None = fields.get("seed")
    if seed is not None and not (type(seed) is int and 0 <= seed < 2**64):
        raise FirstwordError("`seed` is not a whole number of 64 bits: give one, or leave it out")
    return seed


def flag_field(fields: dict[str, Any], name: str, default: bool) -> bool:
    value = default if fields.get(name) is None else fields[name]
    if not isinstance(value, bool):
        raise FirstwordError(f"`{name}` is neither true nor false: give one, or leave it out")
    return value


def notice_fields(ended: Ended) -> dict[str, list[dict[str, object]]]:
    """What was not spoken as written, for a protocol with no `Ended`. Empty if all was."""
    kinds = {"skipped": ended.skipped, "tag_problems": ended.tag_problems}
    return {name: list(map(asdict, notices)) for name, notices in kinds.items() if notices}
