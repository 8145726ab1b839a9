"""Whether the workers and the engines still work."""

import asyncio

from firstword.core.events import Report
from firstword.core.service import Service
from firstword.core.voices import LoadedVoice
from firstword.core.warm_up import try_voice
from firstword.errors import FirstwordError, Status
from firstword.runtimes import Device

HUNG_SECONDS = 60.0  # A step takes milliseconds, or seconds for a whole segment on a small board.


def _supervised(device: Device) -> bool:
    """An engine in its own process may take minutes over a step, and is restarted if it fails."""
    return device.name.startswith("hosted-")


class Health:
    """An engine's failure may be one text's doing, so its voice is tried on a known one."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._suspects: set[LoadedVoice] = set()
        self._dead: set[LoadedVoice] = set()
        self._trials: dict[LoadedVoice, asyncio.Task[None]] = {}
        service.observers.append(self._observe)

    async def find_fault(self) -> str | None:
        for device, workers in self._service.workers.items():
            if workers.longest_running > HUNG_SECONDS and not _supervised(device):
                return f"a {device.name} worker has been on one step for too long"
        voices = self._service.voices.by_name.values()
        self._suspects.intersection_update(voices)
        self._dead.intersection_update(voices)
        for voice in self._suspects - self._trials.keys():
            self._trials[voice] = asyncio.create_task(self._try(voice))
        # Restarting the server would not help a supervised voice, and would cut off the others.
        for voice in voices:
            alone = len(self._dead) == len(voices)
            if voice in self._dead and (alone or not _supervised(voice.engine.device)):
                return f"the voice {voice.engine.voice.name} no longer speaks"
        return None

    async def _try(self, voice: LoadedVoice) -> None:
        try:
            await try_voice(self._service, voice)
        except FirstwordError:
            self._dead.add(voice)
        else:
            self._suspects.discard(voice)
            self._dead.discard(voice)
        finally:
            del self._trials[voice]

    def _observe(self, report: Report) -> None:
        broke = report.error and report.error.status is Status.INTERNAL
        if broke and report.voice and (voice := self._service.voices.behind(report.voice.name)):
            self._suspects.add(voice)
