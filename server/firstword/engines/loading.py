"""From what the operator names to a loaded engine."""

from pathlib import Path
from typing import Any

from firstword.engines.engine import Engine, EngineSettings
from firstword.errors import FirstwordError, Status
from firstword.names import near_name
from firstword.runtimes.backends import plain_backend


def load_engine(voice: str, settings: EngineSettings) -> Engine[Any]:
    """Downloads and prepares the voice first if it must. Never called for a request."""
    from firstword.engines.hibari import catalogue as hibari

    path = Path(voice).expanduser()
    if voice.endswith(".toml"):
        from firstword.engines.hosted.engine import HostedEngine

        return HostedEngine(path, settings)
    plain_backend(settings.runtime, settings.device)  # Fails before a long download, not after.
    published = voice in hibari.catalogue()
    if published or (voice.endswith(".onnx") and hibari.is_export(path)):
        from firstword.engines.hibari.engine import HibariEngine

        cache_dir = settings.cache_dir
        file = hibari.published_voice(voice, cache_dir) if published else hibari.own_voice(path)
        return HibariEngine(file, settings)

    # Each engine is imported only for its own voices, since these two bring espeak-ng with them.
    from firstword.engines.kokoro.catalogue import find_voice, is_kokoro

    if is_kokoro(voice):
        from firstword.engines.kokoro.engine import KokoroEngine

        return KokoroEngine(find_voice(voice, settings.cache_dir), settings)
    # No Piper voice has so plain a name, so this needs no catalogue and no network.
    if not set("-.") & set(voice) and (near := near_name(voice, hibari.catalogue())):
        raise FirstwordError(
            f"there is no voice named {voice!r}: did you mean {near}? "
            "`firstword voices --all` lists them",
            Status.NOT_FOUND,
        )
    from firstword.engines.piper.catalogue import own_voice, published_voice
    from firstword.engines.piper.engine import PiperEngine

    if voice.endswith(".onnx"):
        return PiperEngine(own_voice(path), settings)
    return PiperEngine(published_voice(voice, settings.cache_dir), settings)
