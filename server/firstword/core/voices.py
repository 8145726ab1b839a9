"""The voices and presets that a server has loaded, and which of them a request gets."""

import functools
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from firstword import languages
from firstword.core import controls, limits
from firstword.core.budget import lexicon_bytes
from firstword.core.costs import Costs
from firstword.core.presets import NO_PRESET, PAUSES, Preset
from firstword.core.requests import Start
from firstword.engines.blends import blend_parts, blended
from firstword.engines.engine import Delivery, Engine, Voice
from firstword.errors import FirstwordError, Status
from firstword.names import near_name
from firstword.text.lexicon import Entry, Lexicon
from firstword.text.segments import Ending

FORMER_DEFAULT = "en_US-ljspeech-medium"
LARGEST_KEPT_LEXICON_BYTES = 4 << 20


@dataclass(eq=False)
class LoadedVoice:
    engine: Engine[Any]
    costs: Costs = field(default_factory=Costs)
    edition: object = field(default_factory=object)  # Keeps a reloaded voice from old phrases.


@dataclass(frozen=True)
class VoiceChoice:
    """Who says it, and how."""

    voice: LoadedVoice
    listed: Voice  # As clients know it, which for a preset is by the preset's name.
    delivery: Delivery
    volume: float
    pauses: Mapping[Ending, float]
    lexicon: Lexicon | None
    phoneme_times: bool


@dataclass(frozen=True)
class _Offer:
    """A name that a client can ask for."""

    preset: Preset
    voice: LoadedVoice
    listed: Voice
    lexicon: Lexicon | None


class Voices:
    """Never changes, so that an utterance keeps the voices that it began with."""

    def __init__(
        self,
        loaded: Sequence[LoadedVoice],
        lexicon: Lexicon | None = None,
        presets: Sequence[Preset] = (),
        defaults: Preset = NO_PRESET,
        default: str = "",
    ) -> None:
        """`defaults` apply to each voice that can honour them. `default` may name a preset."""
        self.by_name = {voice.engine.voice.name: voice for voice in loaded}
        if len(self.by_name) < len(loaded):
            raise FirstwordError("two voices have the same name: drop one, or rename its file")
        self.default, self._lexicon, self._defaults = loaded[0], lexicon, defaults
        voices = [each.engine.voice for each in loaded]
        self._aliases = {alias: voice.name for voice in voices for alias in voice.aliases}
        self._offers = {name: self._offer(Preset(name, name)) for name in self.by_name}
        controls.check_defaults([offer.listed for offer in self._offers.values()], defaults)
        for preset in presets:
            try:
                offer = self._offers[preset.name] = self._offer(preset)
                controls.settle(offer.listed, Start(), preset, defaults)
            except FirstwordError as error:
                raise FirstwordError(f"in the preset {preset.name!r}, {error}") from None
        first = self._find(default or voices[0].name)
        self.default, self._offers = first.voice, {first.listed.name: first} | self._offers
        self.listing = [offer.listed for offer in self._offers.values()]

    def choose(self, start: Start) -> VoiceChoice:
        """Raises if the voice cannot do all that is asked."""
        if start.language and not languages.is_tag(start.language):
            raise FirstwordError("`language` is not a BCP 47 tag: use one like en-US, or none")
        name = start.voice or self.listing[0].name
        if not start.voice and not controls.takes_language(self.listing[0], start.language):
            name = self.speaking(start.language) or name
        return self._choice(self._find(name), start)

    def substitute(self, name: str, start: Start, language: str = "") -> VoiceChoice:
        """Another voice for part of an utterance, with those of its settings that it can honour."""
        offer = self._find(name)
        voice = offer.listed
        numbers = {
            key: value
            for key in controls.NUMBERS
            if (value := getattr(start, key)) is not None and controls.honours(voice, key, value)
        }
        phonemes = "phonemes" in voice.controls
        usable = Start(
            language=controls.own_language(voice, language) or "",
            seed=start.seed if "seed" in voice.controls else None,
            lexicon=tuple(entry for entry in start.lexicon if phonemes or not entry.phonemes),
            phoneme_times=start.phoneme_times and "phoneme_times" in voice.controls,
            **numbers,
        )
        return self._choice(offer, usable)

    def behind(self, name: str) -> LoadedVoice | None:
        """The voice that a listed name stands for."""
        return offer.voice if (offer := self._offers.get(name)) else None

    def speaking(self, language: str) -> str | None:
        """The first voice of that language, by preference of its region too."""
        region = languages.region(language)
        found = [(v.name, own) for v in self.listing if (own := controls.own_language(v, language))]
        found.sort(key=lambda pair: bool(region) and languages.region(pair[1]) != region)
        return found[0][0] if found else None

    def _choice(self, offer: _Offer, start: Start) -> VoiceChoice:
        delivery, volume = controls.settle(offer.listed, start, offer.preset, self._defaults)
        lexicon = _request_lexicon(start.lexicon, offer.lexicon)
        pauses = {**PAUSES, **self._defaults.pauses, **offer.preset.pauses}
        return VoiceChoice(
            offer.voice, offer.listed, delivery, volume, pauses, lexicon, start.phoneme_times
        )

    def _find(self, name: str) -> _Offer:
        return self._offers.get(name) or self._offer(Preset(voice=name), self._offers)

    def _offer(self, preset: Preset, known: Collection[str] = ()) -> _Offer:
        loaded = self._loaded(preset.voice, known) if preset.voice else self.default
        voice = loaded.engine.voice
        for seconds in preset.pauses.values():
            limits.check_range("pauses", seconds, limits.PAUSES)
        controls.check_control(voice, "phonemes", wanted=any(e.phonemes for e in preset.lexicon))
        listed = replace(
            voice, name=preset.name or voice.name, controls=(*voice.controls, "volume")
        )
        lexicon = Lexicon(preset.lexicon, self._lexicon) if preset.lexicon else self._lexicon
        return _Offer(preset, loaded, listed, lexicon)

    def _loaded(self, name: str, known: Collection[str]) -> LoadedVoice:
        if loaded := self.by_name.get(name) or self.by_name.get(self._aliases.get(name, "")):
            return loaded
        if blend := blended(name, {key: each.engine for key, each in self.by_name.items()}):
            parts = [self.by_name[part.voice] for part in blend_parts(name)]
            return LoadedVoice(blend, parts[0].costs, (name, *(part.edition for part in parts)))
        raise _not_loaded(name[: limits.NAME_LENGTH], known or self.by_name)


def _not_loaded(name: str, known: Collection[str]) -> FirstwordError:
    cause, names = f"the voice {name!r} is not loaded", ", ".join(known)
    remedy = f"use one of {names}, or start the server with it as a --voice"
    if name == FORMER_DEFAULT:
        cause += " and is no longer the default"
        remedy = f"start the server with --voice {name}, or use one of {names}"
    elif near := near_name(name, known):
        cause += f" (did you mean {near}?)"
    return FirstwordError(f"{cause}: {remedy}", Status.NOT_FOUND)


def _request_lexicon(entries: tuple[Entry, ...], fallback: Lexicon | None) -> Lexicon | None:
    if not entries:
        return fallback
    characters = sum(len(entry.text) for entry in entries)
    if len(entries) > limits.LEXICON_ENTRIES or characters > limits.LEXICON_CHARACTERS:
        raise FirstwordError(
            f"the lexicon size limit is {limits.LEXICON_ENTRIES:,} entries and "
            f"{limits.LEXICON_CHARACTERS:,} characters of `text` for an utterance: "
            "move them to the server's --lexicon file"
        )
    small = lexicon_bytes(entries) <= LARGEST_KEPT_LEXICON_BYTES
    return (_kept_lexicon if small else Lexicon)(entries, fallback)


@functools.lru_cache(maxsize=8)  # A client sends the same one with every reply.
def _kept_lexicon(entries: tuple[Entry, ...], fallback: Lexicon | None) -> Lexicon:
    return Lexicon(entries, fallback)
