"""Firstword as a LiveKit Agents text-to-speech plugin."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable
from typing import Never, Unpack

import grpc
from livekit.agents import (
    DEFAULT_API_CONNECT_OPTIONS,
    APIConnectOptions,
    APIError,
    APITimeoutError,
    tts,
    utils,
)
from livekit.agents.types import TimedString

from firstword_client.async_client import AsyncClient, AsyncUtterance
from firstword_client.channel import DEFAULT_ADDRESS, RETRYABLE
from firstword_client.conversation import Text
from firstword_client.errors import SpeechError
from firstword_client.options import Options, start_message
from firstword_client.playback import brief_silence
from firstword_client.speech_tags import without_tags
from firstword_client.v1 import speech_pb2 as pb

_ROOM_SAMPLE_RATE_HZ = 24_000


class TTS(tts.TTS[Never]):
    """Streams tokens to a Firstword server. Takes the client's options, apart from `encoding`."""

    def __init__(
        self,
        address: str = DEFAULT_ADDRESS,
        *,
        token: str | None = None,
        credentials: grpc.ChannelCredentials | None = None,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(
            capabilities=tts.TTSCapabilities(streaming=True, aligned_transcript=True),
            sample_rate=options.get("sample_rate_hz") or _ROOM_SAMPLE_RATE_HZ,
            num_channels=1,
        )
        # LiveKit does the retrying, so that its settings and its fallback adapter apply.
        self._client = AsyncClient(address, token=token, credentials=credentials, retry_s=0)
        self._options: Options = {}
        self.update_options(**options)

    @property
    def provider(self) -> str:
        return "Firstword"

    @property
    def model(self) -> str:
        return self._options.get("voice") or "default"

    def update_options(self, **options: Unpack[Options]) -> None:
        """Change the voice, speed and so on, from the next reply. The audio format is fixed."""
        start_message(options)  # Refuses a misspelt option now rather than at the first reply.
        self._options |= options
        self._options |= {"encoding": "pcm_s16le", "sample_rate_hz": self.sample_rate}

    def synthesize(
        self, text: str, *, conn_options: APIConnectOptions = DEFAULT_API_CONNECT_OPTIONS
    ) -> tts.ChunkedStream:
        return _WholeText(tts=self, input_text=text, conn_options=conn_options)

    def stream(
        self, *, conn_options: APIConnectOptions = DEFAULT_API_CONNECT_OPTIONS
    ) -> tts.SynthesizeStream:
        return _Tokens(tts=self, conn_options=conn_options)

    def prewarm(self) -> None:
        self._client.connect()

    async def aclose(self) -> None:
        await self._client.close()

    async def _speak(
        self, text: Text, emitter: tts.AudioEmitter, timeout_s: float, *, streaming: bool
    ) -> None:
        """Closing a LiveKit stream cancels this task, which cancels the utterance."""
        request_id = utils.shortuuid()
        emitter.initialize(
            request_id=request_id,
            sample_rate=self.sample_rate,
            num_channels=1,
            mime_type="audio/pcm",
            stream=streaming,
        )
        if streaming:
            emitter.start_segment(segment_id=request_id)
        shown = str if self._options.get("plain_text") else without_tags
        transcribed, has_audio = 0, False
        with self._client.speak(text, **self._options) as utterance:
            try:
                async with self._deadline(utterance, timeout_s) as postpone:
                    async for event in utterance.events():
                        postpone()
                        if isinstance(event, bytes):
                            has_audio = True
                            emitter.push(event)
                        elif isinstance(event, pb.Segment):
                            written = utterance.text
                            for word in event.words:
                                # With what precedes it, so that the pieces add up to the text.
                                piece = shown(written[transcribed : word.text_end])
                                times = word.start_ms / 1000, word.end_ms / 1000
                                emitter.push_timed_transcript(TimedString(piece, *times))
                                transcribed = word.text_end
            except SpeechError as error:
                retryable = error.code in RETRYABLE and not has_audio
                raise APIError(str(error), retryable=retryable) from error
            except TimeoutError as error:
                message = f"The server was silent for {timeout_s:g} s. Check its health and load."
                raise APITimeoutError(message, retryable=not has_audio) from error
        if rest := shown(utterance.text[transcribed:]):
            emitter.push_timed_transcript(TimedString(rest))
        if utterance.text and not has_audio:
            emitter.push(brief_silence(self.sample_rate))

    @contextlib.asynccontextmanager
    async def _deadline(
        self, utterance: AsyncUtterance, timeout_s: float
    ) -> AsyncIterator[Callable[[], None]]:
        """Times out `timeout_s` after the last call of the function that it yields."""

        def postpone() -> None:
            if not deadline.expired():
                deadline.reschedule(asyncio.get_running_loop().time() + timeout_s)

        async def probe() -> None:
            # While the LLM writes, a sound server may have nothing to say. Ask whether it is there.
            while not utterance._finished:
                await asyncio.sleep(timeout_s / 2)
                with contextlib.suppress(SpeechError):
                    await self._client.voices()
                    postpone()

        async with asyncio.timeout(timeout_s) as deadline:
            probing = asyncio.create_task(probe())
            try:
                yield postpone
            finally:
                await utils.aio.cancel_and_wait(probing)


class _WholeText(tts.ChunkedStream):
    _tts: TTS

    async def _run(self, output_emitter: tts.AudioEmitter) -> None:
        await self._tts._speak(
            self.input_text, output_emitter, self._conn_options.timeout, streaming=False
        )


class _Tokens(tts.SynthesizeStream):
    _tts: TTS

    async def _run(self, output_emitter: tts.AudioEmitter) -> None:
        await self._tts._speak(
            self._deltas(), output_emitter, self._conn_options.timeout, streaming=True
        )

    async def _deltas(self) -> AsyncIterator[str]:
        has_text = False
        async for item in self._input_ch:
            if isinstance(item, str):
                has_text = True
                self._mark_started()
                yield item
            elif has_text:
                return  # LiveKit passes on no text after a flush.
