"""Speaks to nobody, so that no client pays for a first use and admission has costs to go by."""

import asyncio
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

from firstword.core.cache import WARM
from firstword.core.costs import Costs
from firstword.core.events import Ended
from firstword.core.requests import Start
from firstword.core.service import Service
from firstword.core.voices import LoadedVoice, Voices
from firstword.engines.sample_texts import sample_texts
from firstword.errors import FirstwordError
from firstword.runtimes.memory import return_free_memory, trim_heaps
from firstword.text.spoken import warm


async def warm_up(service: Service, new: Iterable[LoadedVoice]) -> None:
    trim_heaps()
    for loaded in new:
        language, device = loaded.engine.voice.languages[0], loaded.engine.device
        warm(language)
        texts, voices, crowd = (
            sample_texts(language),
            Voices([loaded]),
            device.workers * device.batch,
        )
        # Alone, on all cores; then on every worker at once; then again, warm, for the costs.
        for script, streams in ((texts[6:], 1), (texts[6:], crowd), (texts[4:5], crowd)):
            loaded.costs = Costs()
            await asyncio.gather(*(_speak(service, voices, script) for _ in range(streams)))
    return_free_memory()


async def warm_phrases(service: Service, voices: Voices, phrases: Sequence[str]) -> None:
    """Replaces those in the cache, as the default voice says them with default settings."""
    service.cache.forget(WARM)
    for line, phrase in enumerate(phrases, 1):
        try:
            await _speak(service, voices, [phrase], WARM)
        except FirstwordError as error:
            raise FirstwordError(f"line {line}: {error}", error.status) from None


async def try_voice(service: Service, loaded: LoadedVoice) -> None:
    """Raises if the voice cannot say a short text."""
    uncached = Voices([replace(loaded, edition=object())])
    await _speak(service, uncached, sample_texts(loaded.engine.voice.languages[0])[:1])


async def _speak(
    service: Service, voices: Voices, texts: Sequence[str], cache_scope: Hashable | None = None
) -> None:
    for text in texts:
        with service.open_own_stream(voices, cache_scope) as stream:
            await stream.send("own", Start(wait_for_clause=True))
            await stream.send("own", text)
            stream.end_input()
            async for _, event in stream:
                if isinstance(event, Ended) and event.error:
                    raise event.error
