"""The values of SSML's attributes. Each reader gives a usable value, and what was wrong if any."""

import math
from collections.abc import Callable

import regex

from firstword.text.segments import PLAIN_PROSODY, Prosody

LONGEST_BREAK = 10.0  # Seconds.
RATES = (0.5, 2.0)
VOLUMES = (0.0, 2.0)
PITCHES = (-12.0, 12.0)  # Semitones.

_STRENGTHS = {
    "none": 0.0,
    "x-weak": 0.1,
    "weak": 0.2,
    "medium": 0.4,
    "strong": 0.7,
    "x-strong": 1.2,
}
_RATES = {"x-slow": 0.6, "slow": 0.8, "medium": 1.0, "fast": 1.25, "x-fast": 1.6}
_VOLUMES = {"silent": 0.0, "x-soft": 0.25, "soft": 0.5, "medium": 1.0, "loud": 1.4, "x-loud": 2.0}
_PITCHES = {"x-low": -4.0, "low": -2.0, "medium": 0.0, "high": 2.0, "x-high": 4.0}
_QUANTITY = regex.compile(r"([+-]?)([0-9]{1,9}(?:[.,][0-9]{0,20})?|\.[0-9]{1,20}) ?([a-z%]*)")
_SECONDS = {"ms": 0.001} | dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0)
_LOUDEST_DECIBELS = 100

# Takes a number, whether it has a sign, its unit and the value in force. None: no such unit.
_Scale = Callable[[float, bool, str, float], float | None]


def pause(time: str, strength: str = "") -> tuple[float, list[str]]:
    usual = _STRENGTHS["medium"]
    if not time:
        if strength and strength.lower() not in _STRENGTHS:
            return usual, [f"A break's strength must be one of {', '.join(_STRENGTHS)}."]
        return _STRENGTHS.get(strength.lower(), usual), []
    amount, _, unit = _quantity(time)
    if amount is not None and unit in _SECONDS:
        return _clamp("A break in seconds", amount * _SECONDS[unit], (0.0, LONGEST_BREAK))
    if amount is not None and not unit:
        usual = min(max(0.0, amount / 1000 if amount > LONGEST_BREAK else amount), LONGEST_BREAK)
    return usual, ["A break's time must be a number with its unit, such as 2s or 500ms."]


def prosody(attributes: dict[str, str], around: Prosody) -> tuple[dict[str, float], list[str]]:
    """The fields of `Prosody` that a tag sets. A value with a sign is relative to `around`."""
    fields, problems = {}, []
    for name, written in attributes.items():
        if name not in _CONTROLS:
            problems.append("Prosody takes only rate, volume and pitch; another was ignored.")
            continue
        field, labels, scale, limits, example = _CONTROLS[name]
        value = (labels | {"default": getattr(PLAIN_PROSODY, field)}).get(written.lower())
        amount, signed, unit = _quantity(written)
        if amount is not None:
            value = scale(amount, signed, unit, getattr(around, field))
        if value is None:
            problems.append(f"The {name} was ignored: give {example}, or {', '.join(labels)}.")
        else:
            fields[field], clamped = _clamp(f"The {field}", value, limits)
            problems += clamped
    return fields, problems


def _quantity(text: str) -> tuple[float | None, bool, str]:
    found = _QUANTITY.fullmatch(text.lower())
    if not found:
        return None, False, ""
    return float(found[1] + found[2].replace(",", ".")), bool(found[1]), found[3]


def _clamp(what: str, value: float, limits: tuple[float, float]) -> tuple[float, list[str]]:
    low, high = limits
    if low <= round(value, 2) <= high:
        return min(max(low, value), high), []
    nearest = low if value < low else high
    return nearest, [f"{what} must be from {low:g} to {high:g}, so {nearest:g} was used."]


def _rate(amount: float, signed: bool, unit: str, around: float) -> float | None:
    if unit not in ("%", "", "x"):
        return None
    factor = amount / 100 if unit == "%" else amount
    return around * (1 + factor) if signed else factor


def _volume(amount: float, signed: bool, unit: str, around: float) -> float | None:
    if unit == "db":
        return around * math.pow(10, min(amount, _LOUDEST_DECIBELS) / 20)
    # The first SSML had a scale on which 100 is the voice's own.
    return _rate(amount, signed, "%" if not unit and abs(amount) > VOLUMES[1] else unit, around)


def _pitch(amount: float, signed: bool, unit: str, around: float) -> float | None:
    if unit == "%":
        factor = 1 + amount / 100 if signed else amount / 100
        return around + (12 * math.log2(factor) if factor > 0 else -math.inf)
    return around + amount if unit == "st" else None


_CONTROLS: dict[str, tuple[str, dict[str, float], _Scale, tuple[float, float], str]] = {
    "rate": ("rate", _RATES, _rate, RATES, "80% or +20%"),
    "volume": ("volume", _VOLUMES, _volume, VOLUMES, "-6dB or 50%"),
    "pitch": ("pitch_semitones", _PITCHES, _pitch, PITCHES, "+2st or -10%"),
}
