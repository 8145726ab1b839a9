"""A real Pipecat pipeline as a benchmark target. Imported only in Pipecat's environment."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from pathlib import Path

from pipecat.frames import frames
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor
from pipecat.services.tts_service import TTSService
from pipecat.workers.runner import WorkerRunner

from firstword_harness.targets import Audio, Event, Outcome


def piper_service(model: Path) -> TTSService:
    from pipecat.services.piper.tts import PiperTTSService

    settings = PiperTTSService.Settings(voice=model.stem)
    return PiperTTSService(download_dir=model.parent, settings=settings)


class _Listener(FrameProcessor):
    """Stands where the output transport would."""

    def __init__(self) -> None:
        super().__init__()
        self.heard: asyncio.Queue[Event] = asyncio.Queue()

    async def process_frame(self, frame: frames.Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        if isinstance(frame, frames.TTSAudioRawFrame):
            self.heard.put_nowait(Audio(frame.audio, frame.sample_rate))
        elif isinstance(frame, frames.LLMFullResponseEndFrame):
            self.heard.put_nowait(Outcome.COMPLETED)
        elif isinstance(frame, frames.InterruptionFrame):
            self.heard.put_nowait(Outcome.DROPPED)
        await self.push_frame(frame, direction)


class PipelineTarget:
    def __init__(self, tts: TTSService) -> None:
        self._listener = _Listener()
        pipeline = Pipeline([tts, self._listener])
        self.worker = PipelineWorker(pipeline, enable_rtvi=False, cancel_on_idle_timeout=False)

    async def begin(self) -> None:
        self._listener.heard = asyncio.Queue()
        await self.worker.queue_frame(frames.LLMFullResponseStartFrame())

    async def send(self, delta: str, *, last: bool) -> None:
        await self.worker.queue_frame(frames.LLMTextFrame(delta))
        if last:
            await self.worker.queue_frame(frames.LLMFullResponseEndFrame())

    async def cancel(self) -> None:
        await self.worker.queue_frame(frames.InterruptionFrame())

    async def events(self) -> AsyncIterator[Event]:
        while isinstance(event := await self._listener.heard.get(), Audio):
            yield event
        yield event


@contextlib.asynccontextmanager
async def pipeline_of(tts: TTSService) -> AsyncIterator[PipelineTarget]:
    target, runner = PipelineTarget(tts), WorkerRunner(handle_sigint=False)
    await runner.add_workers(target.worker)
    running = asyncio.create_task(runner.run())
    try:
        yield target
    finally:
        await target.worker.cancel()
        await running
