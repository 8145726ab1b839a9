"""Voices mixed from others, written `af_bella+af_sky` or `af_bella(2)+af_sky(1)`."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol, Self, runtime_checkable

from firstword.engines.engine import Engine
from firstword.errors import FirstwordError, Status

MOST_CHARACTERS = 1000
_PART = re.compile(r"([^()]+)(?:\((\d{1,6}(?:\.\d*)?|\.\d+)\))?")


class Part(NamedTuple):
    voice: str
    share: float  # Those of a blend add up to 1.


@runtime_checkable
class Blendable(Protocol):
    def blend(self, name: str, parts: Sequence[tuple[Self, float]]) -> Engine[Any]:
        """Mixes these engines, of which this is the first, by their shares. It loads nothing."""


def is_blend(name: str) -> bool:
    return "+" in name or name.endswith(")")


def blend_parts(name: str) -> list[Part]:
    written = name.split("+") if len(name) <= MOST_CHARACTERS else [""]
    matches = [match for part in written if (match := _PART.fullmatch(part.strip()))]
    weights = [float(match[2] or 1) for match in matches]
    if len(matches) < len(written) or not (total := sum(weights)):
        raise FirstwordError(
            f"{name[:100]!r} is not a blend of voices: write it like af_bella+af_sky, or with "
            "positive weights like af_bella(2)+af_sky(1)"
        )
    pairs = zip(matches, weights, strict=True)
    return [Part(match[1].strip(), weight / total) for match, weight in pairs if weight]


def blended(name: str, engines: Mapping[str, Engine[Any]]) -> Engine[Any] | None:
    """The blend of loaded voices, made at once. None if `name` is not written as a blend."""
    if not is_blend(name):
        return None
    parts: list[tuple[Blendable, float]] = []
    for voice, share in blend_parts(name):
        if not (engine := engines.get(voice)):
            raise FirstwordError(
                f"the blend's voice {voice[:100]!r} is not loaded: start the server with each "
                "part of the blend, or with the whole blend, as a --voice",
                Status.NOT_FOUND,
            )
        if not isinstance(engine, Blendable):
            raise FirstwordError(f"{voice} cannot be blended: use Kokoro voices, such as af_sky")
        parts.append((engine, share))
    return parts[0][0].blend(name, parts)
