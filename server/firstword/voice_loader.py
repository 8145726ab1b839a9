"""Loads the operator's voices and lexicon, and later whichever of them has changed."""

import asyncio
import contextlib
import weakref
from pathlib import Path

from firstword.core.service import Service
from firstword.core.voices import LoadedVoice, Voices
from firstword.core.warm_up import warm_phrases, warm_up
from firstword.engines.loading import load_engine
from firstword.errors import FirstwordError
from firstword.runtimes.memory import return_free_memory
from firstword.settings import Settings
from firstword.text.lexicon import Lexicon

Stamp = list[tuple[int, ...]]


class VoiceLoader:
    def __init__(self, service: Service, settings: Settings) -> None:
        self._service, self._settings = service, settings
        self._in_service: dict[str, tuple[Stamp, LoadedVoice]] = {}

    async def load(self) -> list[str]:
        """Puts them in service once all are warm, and names the new ones. Failure changes none."""
        found, voices, phrases = await asyncio.to_thread(self._read)
        new = [each[1] for name, each in found.items() if each is not self._in_service.get(name)]
        if new:
            await warm_up(self._service, new)
        await warm_phrases(self._service, voices, phrases)
        for name, (_, old) in self._in_service.items():
            if old is not found[name][1]:  # It goes when its last utterance ends.
                weakref.finalize(old, _return_memory_soon, asyncio.get_running_loop())
        self._in_service, self._service.voices = found, voices
        return [loaded.engine.voice.name for loaded in new]

    def _read(self) -> tuple[dict[str, tuple[Stamp, LoadedVoice]], Voices, list[str]]:
        settings = self._settings
        lexicon = Lexicon.parse(_read_text(settings.lexicon)) if settings.lexicon else None
        phrases = _read_text(settings.warm_phrases).splitlines() if settings.warm_phrases else []
        found = {name: self._voice(name) for name in dict.fromkeys(settings.voices)}
        return found, Voices([loaded for _, loaded in found.values()], lexicon), phrases

    def _voice(self, name: str) -> tuple[Stamp, LoadedVoice]:
        stamp, current = _stamp(name), self._in_service.get(name)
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


def _read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise FirstwordError(f"cannot read {path} ({error}): give a file saved as UTF-8") from error
