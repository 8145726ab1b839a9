"""Every engine's published voices, as one list."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from firstword.engines.hibari import catalogue as hibari
from firstword.engines.kokoro import catalogue as kokoro
from firstword.engines.piper import catalogue as piper


@dataclass(frozen=True)
class PublishedVoice:
    name: str
    engine: str
    language: str
    here: bool  # It needs no download.
    speakers: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()


def voices_here(cache_dir: Path) -> list[PublishedVoice]:
    """It uses no network."""
    names = [path.stem for path in piper.voices_folder(cache_dir).glob("*-*.onnx")]
    voices = [
        PublishedVoice(name, "piper", name.partition("-")[0].replace("_", "-"), here=True)
        for name in sorted(names)
    ]
    return [*(voice for voice in pinned_voices(cache_dir) if voice.here), *voices]


def all_voices(cache_dir: Path) -> list[PublishedVoice]:
    """Piper's list is downloaded once."""
    here = {voice.name for voice in voices_here(cache_dir)}
    voices = [
        PublishedVoice(name, "piper", voice.language, name in here, voice.speakers, voice.aliases)
        for name, voice in piper.catalogue(cache_dir).items()
    ]
    return [*pinned_voices(cache_dir), *voices]


def pinned_voices(cache_dir: Path) -> Iterator[PublishedVoice]:
    """Those whose names are in the code."""
    for name, language in hibari.catalogue().items():
        yield PublishedVoice(name, "hibari", language, hibari.voice_path(name, cache_dir).is_file())
    for name in kokoro.VOICES:
        here = (cache_dir / "kokoro" / f"{name}.bin").is_file()
        yield PublishedVoice(name, "kokoro", kokoro.LANGUAGES[name[0]], here)
