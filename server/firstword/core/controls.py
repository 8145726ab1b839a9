"""Holds a request's settings against what a voice can do."""

from collections.abc import Sequence

from firstword import languages
from firstword.core import limits
from firstword.core.limits import check_range
from firstword.core.presets import Preset
from firstword.core.requests import Start
from firstword.engines.engine import Delivery, Voice
from firstword.errors import FirstwordError

# Each number of a request: the control that a voice needs for it, its plain value, and its range.
NUMBERS = {
    "speed": ("speed", 1.0, limits.SPEEDS),
    "variation": ("variation", 1.0, limits.VARIATIONS),
    "pitch_semitones": ("pitch", 0.0, limits.PITCHES),
    "volume": ("volume", 1.0, limits.VOLUMES),
}


def settle(voice: Voice, start: Start, preset: Preset, defaults: Preset) -> tuple[Delivery, float]:
    """How to speak, and at what volume. Raises if the voice cannot do all that is asked."""
    _check_start(voice, start)
    numbers = {}
    for key, (_, plain, bounds) in NUMBERS.items():
        default = getattr(defaults, key)
        usable = default if default is not None and honours(voice, key, default) else None
        layers = (getattr(start, key), getattr(preset, key), usable, plain)
        numbers[key] = next(value for value in layers if value is not None)
        check_range(key, numbers[key], bounds)
        check_control(voice, NUMBERS[key][0], wanted=not honours(voice, key, numbers[key]))
    seed = start.seed
    if not numbers["variation"] and "variation" not in voice.controls:
        numbers["variation"], seed = 1.0, seed or 0
    asked = start.speaker or preset.speaker
    speaker = _speaker(voice, asked or defaults.speaker)
    if asked and speaker is None:
        _check_offered(voice, "speaker", asked, ())
    volume, emotion = numbers.pop("volume"), tuple(sorted(start.emotion.items()))
    language = start.language or voice.languages[0]
    delivery = Delivery(
        language, speaker or "", seed=seed, style=start.style, emotion=emotion, **numbers
    )
    return delivery, volume


def honours(voice: Voice, key: str, value: float) -> bool:
    """A voice with no noise to turn down gives no variation by a fixed seed."""
    control, plain, _ = NUMBERS[key]
    by_seed = key == "variation" and not value and "seed" in voice.controls
    return value == plain or control in voice.controls or by_seed


def check_defaults(voices: Sequence[Voice], defaults: Preset) -> None:
    """A default that no voice can honour would be ignored without a word."""
    for key, (control, _, bounds) in NUMBERS.items():
        if (value := getattr(defaults, key)) is not None:
            check_range(key, value, bounds)
            check_control(
                voices[0], control, wanted=not any(honours(v, key, value) for v in voices)
            )
    if all(_speaker(voice, defaults.speaker) is None for voice in voices):
        _check_offered(voices[0], "speaker", defaults.speaker, ())


def check_control(voice: Voice, control: str, *, wanted: bool) -> None:
    if wanted and control not in voice.controls:
        raise FirstwordError(
            f"{voice.name} cannot honour `{control}`: leave it out, or use another voice"
        )


def own_language(voice: Voice, language: str) -> str | None:
    """The voice's tag for that language, if it speaks it."""
    wanted = languages.primary(language)
    return next((own for own in voice.languages if languages.primary(own) == wanted), None)


def takes_language(voice: Voice, language: str) -> bool:
    return not language or "any_language" in voice.controls or bool(own_language(voice, language))


def _speaker(voice: Voice, name: str) -> str | None:
    """By name, or else by index. A voice with no named speakers has one, number 0."""
    if not name or name in voice.speakers:
        return name
    return {str(n): speaker for n, speaker in enumerate(voice.speakers or [""])}.get(name)


def _check_start(voice: Voice, start: Start) -> None:
    if start.style:
        _check_offered(voice, "style", start.style, voice.styles)
    for name, strength in start.emotion.items():
        _check_offered(voice, "emotion", name, voice.emotions)
        check_range("emotion", strength, (0, 1))
    if start.style and start.emotion:
        raise FirstwordError("`style` and `emotion` would override each other: give only one")
    check_control(voice, "seed", wanted=start.seed is not None)
    check_control(voice, "phonemes", wanted=any(entry.phonemes for entry in start.lexicon))
    check_control(voice, "phoneme_times", wanted=start.phoneme_times)
    if not takes_language(voice, start.language):
        raise FirstwordError(
            f"{voice.name} does not speak the `language` {start.language}: "
            f"use {', '.join(voice.languages)}, or another voice"
        )


def _check_offered(voice: Voice, field: str, name: str, offered: Sequence[str]) -> None:
    if name not in offered:
        raise FirstwordError(
            f"{voice.name} has no {field} {name[: limits.NAME_LENGTH]!r}: "
            f"leave `{field}` empty, or use one that ListVoices gives"
        )
