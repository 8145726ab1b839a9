"""Presets, from the `[presets.NAME]` tables of the configuration file."""

from typing import Any

from firstword.config_file import ConfigFile, Place
from firstword.core import limits
from firstword.core.controls import NUMBERS
from firstword.core.presets import PAUSES, Preset
from firstword.core.voices import LoadedVoice, Voices
from firstword.errors import FirstwordError
from firstword.names import near_name
from firstword.text.lexicon import Entry, parse_entries
from firstword.text.segments import Ending
from firstword.user_files import read_lexicon

KEYS = ("voice", "speaker", *NUMBERS, "pauses", "lexicon")
ENDINGS = {f"{ending.name.lower()}_seconds": ending for ending in PAUSES}


def read_presets(config: ConfigFile) -> list[Preset]:
    """Each one's `voice` is as `--voice` takes it, which for a file is not yet its name."""
    return [_preset(config, name) for name in config.entries(("presets",))]


def check_preset(config: ConfigFile, preset: Preset, loaded: LoadedVoice) -> None:
    """Whether its voice can do what it asks."""
    try:
        Voices([loaded], presets=[preset])
    except FirstwordError as error:
        near = near_name(preset.speaker, loaded.engine.voice.speakers) or preset.speaker
        hint = f". Did you mean `{near}`?" if near != preset.speaker else ""
        config.fail(("presets", preset.name), f"cannot be used: {error}{hint}")


def _preset(config: ConfigFile, name: str) -> Preset:
    if not 0 < len(name) <= limits.NAME_LENGTH:
        config.fail(("presets", name), f"needs a name of 1 to {limits.NAME_LENGTH} characters")
    fields: dict[str, Any] = {}
    for key, place, value in config.table(("presets", name), KEYS):
        match key:
            case "voice":
                fields[key] = config.voice(config.text(place, value))
            case "speaker":
                fields[key] = str(value) if type(value) is int else config.text(place, value)
            case "pauses":
                fields[key] = _pauses(config, place)
            case "lexicon":
                fields[key] = _lexicon(config, place, value)
            case _:
                *_, bounds = NUMBERS[key]
                fields[key] = config.number(place, value, bounds)
    return Preset(name, **fields)


def _pauses(config: ConfigFile, table: Place) -> dict[Ending, float]:
    return {
        ENDINGS[key]: config.number(place, seconds, limits.PAUSES)
        for key, place, seconds in config.table(table, ENDINGS)
    }


def _lexicon(config: ConfigFile, place: Place, value: object) -> tuple[Entry, ...]:
    """A lexicon file, or a table of what would be its lines."""
    if not isinstance(value, dict):
        path = config.locate(config.text(place, value))
        if not path.is_file():
            config.fail(place, f"names {path}, which is not a file: give a lexicon, or a table")
        return read_lexicon(path)
    entries: list[Entry] = []
    for text, reading in value.items():
        line = f"{text} = {config.text((*place, text), reading)}"
        try:
            (entry,) = parse_entries(line)
        except (FirstwordError, ValueError):
            config.fail(
                (*place, text), 'is not an entry: give a short "respelling" or "/phonemes/"'
            )
        entries.append(entry)
    return tuple(entries)
