"""Loads the operator's voices, presets and lexicon, and later whichever of them has changed."""

import asyncio
import contextlib
import logging
import weakref
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from firstword.config_file import ConfigFile
from firstword.core.presets import Preset
from firstword.core.service import Service
from firstword.core.voices import LoadedVoice, Voices
from firstword.core.warm_up import warm_phrases, warm_up
from firstword.engines.loading import load_engine
from firstword.errors import FirstwordError
from firstword.preset_tables import check_preset, read_presets
from firstword.runtimes.memory import return_free_memory
from firstword.settings import Settings
from firstword.text.lexicon import Lexicon
from firstword.user_files import read_lexicon, read_text
from firstword.voice_folders import open_folders

log = logging.getLogger(__name__)

Stamp = list[tuple[int, ...]]


@dataclass(frozen=True)
class _Chosen:
    """What the operator's flags and files ask for."""

    voices: dict[str, tuple[Stamp, LoadedVoice]] = field(default_factory=dict)  # As named.
    lexicon: Lexicon | None = None
    presets: Sequence[Preset] = ()
    default: str = ""  # A preset's name, if the first `--voice` is one.


class VoiceLoader:
    """A change is put in service once its voices are warm. A failure changes nothing."""

    def __init__(self, service: Service, settings: Settings) -> None:
        self._service, self._settings = service, settings
        self._chosen = _Chosen()
        self.fetched: dict[str, LoadedVoice] = {}  # Those that clients asked for.
        self._in_service: list[LoadedVoice] = []
        self._first_flags: dict[str, object] | None = None
        self._changing = asyncio.Lock()

    async def load(self) -> list[str]:
        """Names the voices that are new."""
        chosen, phrases = await asyncio.to_thread(self._read)
        async with self._changing:
            return await self._put_in_service(chosen, self.fetched, phrases)

    async def fetch(self, name: str, instead_of: Collection[str]) -> None:
        loaded = LoadedVoice(await asyncio.to_thread(load_engine, name, self._settings.engines))
        async with self._changing:
            kept = {
                other: voice for other, voice in self.fetched.items() if other not in instead_of
            }
            await self._put_in_service(self._chosen, kept | {name: loaded}, None)

    async def _put_in_service(
        self, chosen: _Chosen, fetched: dict[str, LoadedVoice], phrases: Sequence[str] | None
    ) -> list[str]:
        loaded = [voice for _, voice in chosen.voices.values()]
        names = {voice.engine.voice.name for voice in loaded}
        fetched = {name: voice for name, voice in fetched.items() if name not in names}
        loaded += fetched.values()
        voices = Voices(
            loaded, chosen.lexicon, chosen.presets, self._settings.defaults, chosen.default
        )
        if new := [voice for voice in loaded if voice not in self._in_service]:
            await warm_up(self._service, new)
        if phrases is not None:
            try:
                await warm_phrases(self._service, voices, phrases)
            except FirstwordError as error:
                raise FirstwordError(f"{self._settings.warm_phrases}, {error}") from None
        for old in self._in_service:
            if old not in loaded:  # It goes when its last utterance ends.
                weakref.finalize(old, _return_memory_soon, asyncio.get_running_loop())
        self._chosen, self.fetched, self._in_service = chosen, fetched, loaded
        self._service.voices = voices
        return [voice.engine.voice.name for voice in new]

    def _read(self) -> tuple[_Chosen, list[str]]:
        """The text files come first, so that a mistake in one is told before a long download."""
        settings = self._settings
        config = ConfigFile(settings.config) if settings.config else None
        presets = {preset.name: preset for preset in read_presets(config)} if config else {}
        if config:
            self._warn_of_changed_flags(config)
        lexicon = Lexicon(read_lexicon(settings.lexicon)) if settings.lexicon else None
        phrases = read_text(settings.warm_phrases).splitlines() if settings.warm_phrases else []
        named = [presets[n].voice or n if n in presets else n for n in settings.voices]
        if not (named := open_folders(named, settings.config)):
            raise FirstwordError(f"there is no voice in {settings.voices[0]}: give another --voice")
        voices = {name: self._voice(name) for name in named}
        for name, preset in presets.items():
            assert config
            loaded = self._voice_of(preset, voices, config)
            presets[name] = replace(preset, voice=loaded.engine.voice.name)
            check_preset(config, presets[name], loaded)
        default = settings.voices[0] if settings.voices[0] in presets else ""
        return _Chosen(voices, lexicon, list(presets.values()), default), phrases

    def _warn_of_changed_flags(self, config: ConfigFile) -> None:
        flags = {key: value for key, value in config.values.items() if key != "presets"}
        if self._first_flags is None:
            self._first_flags = flags
        elif flags != self._first_flags:
            log.warning("only the presets of %s are reloaded: restart for the rest", config.path)

    def _voice_of(
        self, preset: Preset, voices: dict[str, tuple[Stamp, LoadedVoice]], config: ConfigFile
    ) -> LoadedVoice:
        """One that no `--voice` gave is added to `voices`."""
        by_name = {loaded.engine.voice.name: loaded for _, loaded in voices.values()}
        if not preset.voice:
            return by_name.get(preset.name) or next(iter(by_name.values()))
        if preset.voice in by_name:
            return by_name[preset.voice]
        try:
            found = voices.get(preset.voice) or self._voice(preset.voice)
        except FirstwordError as error:
            config.fail(("presets", preset.name, "voice"), f"cannot be loaded: {error}")
        if same := by_name.get(found[1].engine.voice.name):  # It was named in another way.
            return same
        voices[preset.voice] = found
        return found[1]

    def _voice(self, name: str) -> tuple[Stamp, LoadedVoice]:
        stamp, current = _stamp(name), self._chosen.voices.get(name)
        if current and current[0] == stamp:
            return current
        return stamp, LoadedVoice(load_engine(name, self._settings.engines))


def _return_memory_soon(loop: asyncio.AbstractEventLoop) -> None:
    with contextlib.suppress(RuntimeError):  # The loop has closed.
        loop.call_soon_threadsafe(loop.run_in_executor, None, return_free_memory)


def _stamp(voice: str) -> Stamp:
    """Changes with a voice's files. A published voice is pinned, and has none."""
    paths = (Path(name).expanduser() for name in (voice, f"{voice}.json"))
    stats = (path.stat() for path in paths if path.is_file())
    return [(stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for stat in stats]
