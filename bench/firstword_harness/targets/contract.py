"""Firstword's own messages, whatever carries them. An endpoint's options are fields of `Start`."""

import abc
from collections.abc import AsyncIterator
from typing import Any

from firstword.errors import FirstwordError, Status
from firstword_client.v1 import speech_pb2 as wire
from firstword_harness.targets import Audio, Endpoint, Event, Outcome, Segment

CUT_OFF = "the server closed the stream in the middle of a reply"


class ContractTarget(abc.ABC):
    """Each reply has a new stream, with no phrase to reuse and no audio that is still playing."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._started = wire.Started()

    @abc.abstractmethod
    async def _reopen(self) -> None: ...

    @abc.abstractmethod
    async def _write(self, request: wire.SynthesizeRequest) -> None: ...

    @abc.abstractmethod
    async def _read(self) -> wire.SynthesizeResponse: ...

    @property
    def name(self) -> str:
        return f"Firstword, {self._started.voice}"

    async def begin(self) -> None:
        await self._reopen()
        await self._act(start=wire.Start(voice=self._endpoint.voice, **self._endpoint.fields()))

    async def send(self, delta: str, *, last: bool) -> None:
        await self._act(text=delta)
        if last:
            await self._act(finish=wire.Finish())

    async def cancel(self) -> None:
        await self._act(cancel=wire.Cancel())

    async def events(self) -> AsyncIterator[Event]:
        while True:
            response = await self._read()
            match response.WhichOneof("event"):
                case "audio":
                    audio_format = self._started.format
                    width = 4 if audio_format.encoding == wire.ENCODING_PCM_F32LE else 2
                    yield Audio(response.audio, audio_format.sample_rate_hz, width)
                case "segment":
                    yield Segment(response.segment.text_end, response.segment.spoken_form)
                case "started":
                    self._started = response.started
                case "ended":
                    yield _outcome(response.ended)
                    return

    async def _act(self, **action: Any) -> None:
        await self._write(wire.SynthesizeRequest(utterance_id="1", **action))


def _outcome(ended: wire.Ended) -> Outcome:
    if ended.reason == wire.END_REASON_COMPLETED:
        return Outcome.COMPLETED
    if ended.reason == wire.END_REASON_CANCELLED:
        return Outcome.CANCELLED
    if ended.error_code == Status.RESOURCE_EXHAUSTED:
        return Outcome.REFUSED
    raise FirstwordError(ended.error_message)
