"""Streams a Pipecat pipeline's text to the server, and its audio and word times back."""

import asyncio
import math
import re
from collections import deque
from collections.abc import AsyncGenerator
from dataclasses import dataclass, field
from typing import Any

import grpc
from pipecat.frames.frames import (
    AggregatedTextFrame,
    AggregatedTextProgressFrame,
    EndFrame,
    Frame,
    InterruptionFrame,
    LLMFullResponseEndFrame,
    LLMFullResponseStartFrame,
    StartFrame,
    TTSAudioRawFrame,
    TTSSpeakFrame,
    TTSStoppedFrame,
)
from pipecat.processors.frame_processor import FrameDirection
from pipecat.services.settings import TTSSettings
from pipecat.services.tts_service import TextAggregationMode, TTSService
from pipecat.utils.context import word_timestamp_tracker
from pipecat.utils.errors import ErrorCategory
from pipecat.utils.string import SENTENCE_ENDING_PUNCTUATION
from pipecat.utils.tracing.service_decorators import traced_tts
from pipecat.utils.types import NOT_GIVEN, NotGiven, assert_given

from firstword_client.async_client import AsyncClient, AsyncConversation, AsyncUtterance
from firstword_client.channel import DEFAULT_ADDRESS, DEFAULT_RETRY_S
from firstword_client.errors import SpeechError
from firstword_client.options import Options, start_message, trace_headers
from firstword_client.pipecat.words import UNSPACED, ContextText, WordSequencer, pieces
from firstword_client.playback import brief_silence
from firstword_client.v1 import speech_pb2 as pb

_CATEGORIES = {
    grpc.StatusCode.UNAUTHENTICATED: ErrorCategory.AUTHENTICATION,
    grpc.StatusCode.NOT_FOUND: ErrorCategory.INVALID_REQUEST,
    grpc.StatusCode.INVALID_ARGUMENT: ErrorCategory.APPLICATION,
    grpc.StatusCode.UNAVAILABLE: ErrorCategory.CONNECTIVITY,
    grpc.StatusCode.RESOURCE_EXHAUSTED: ErrorCategory.RATE_LIMIT,
}
_TAKES_WORD_ENDS = hasattr(word_timestamp_tracker, "WordTime")  # Pipecat 1.15 does not.
_LEAST_STEP_S = 1e-6  # The sequencer tells words apart by their times.
_OURS = "firstword"  # In a frame's metadata: it is for the base class, and goes no further.
_DEFAULTS: dict[str, Any] = {
    "text_aggregation_mode": TextAggregationMode.TOKEN,
    "append_trailing_space": True,  # Applies to whole sentences only.
    # A context ends with its utterance, however long the LLM pauses.
    "stop_frame_timeout_s": math.inf,
    # Failures are reported with their cause, and a server that was away may come back.
    "max_consecutive_zero_audio_contexts": 0,
}


@dataclass
class FirstwordTTSSettings(TTSSettings):
    """What a `TTSUpdateSettingsFrame` can change, from the next reply on."""

    speed: float | NotGiven | None = field(default_factory=lambda: NOT_GIVEN)


@dataclass
class _Speech:
    """A Pipecat context and its utterance."""

    utterance: AsyncUtterance
    text: ContextText
    text_ended: asyncio.Event = field(default_factory=asyncio.Event)

    def finish(self) -> None:
        self.utterance.finish()
        self.text_ended.set()


class FirstwordTTSService(TTSService):
    """Streams tokens to a Firstword server. `options` are the client's, apart from the format."""

    Settings = FirstwordTTSSettings
    _settings: FirstwordTTSSettings
    _conversation: AsyncConversation

    def __init__(
        self,
        address: str = DEFAULT_ADDRESS,
        *,
        voice: str | None = None,
        options: Options | None = None,
        token: str | None = None,
        credentials: grpc.ChannelCredentials | None = None,
        retry_s: float = DEFAULT_RETRY_S,
        settings: FirstwordTTSSettings | None = None,
        **kwargs: Any,
    ) -> None:
        self._options: Options = options or {}
        start_message(self._options)  # Refuses a misspelt option before the first reply.
        initial = self.Settings(
            model=None,
            voice=voice or self._options.get("voice"),
            language=self._options.get("language"),
            speed=self._options.get("speed"),
        )
        if settings is not None:
            initial.apply_update(settings)
        kwargs = _DEFAULTS | kwargs
        super().__init__(push_text_frames=False, push_start_frame=True, settings=initial, **kwargs)
        self._streams_tokens = kwargs["text_aggregation_mode"] == TextAggregationMode.TOKEN
        has_tags = not self._options.get("plain_text")
        self._sequencer = WordSequencer(str(self), self._streams_tokens, has_tags)
        self._aggregated_frame_sequencer = self._sequencer
        self._client = AsyncClient(address, token=token, credentials=credentials, retry_s=retry_s)
        self._speeches: dict[str, _Speech] = {}
        self._readers: set[asyncio.Task[None]] = set()

    def can_generate_metrics(self) -> bool:
        return True

    @property
    def supports_processing_metrics(self) -> bool:
        return False

    async def start(self, frame: StartFrame) -> None:
        await super().start(frame)
        self._conversation = self._client.conversation()

    async def stop(self, frame: EndFrame) -> None:
        # The base class waits for every context, so a reply that the LLM left open must end.
        await self._signal(LLMFullResponseEndFrame())
        await super().stop(frame)

    async def cleanup(self) -> None:
        for reader in list(self._readers):
            await self.cancel_task(reader)
        await self._client.close()
        await super().cleanup()  # type: ignore[no-untyped-call]

    async def process_frame(self, frame: Frame, direction: FrameDirection) -> None:
        if isinstance(frame, InterruptionFrame):
            self._barge_in()
        elif isinstance(frame, TTSSpeakFrame) and self._reply_is_between_sentences():
            # Contexts play one after another, so the reply makes way and resumes in a new one.
            await self._signal(LLMFullResponseEndFrame())
            await self._signal(LLMFullResponseStartFrame())
        await super().process_frame(frame, direction)

    async def push_frame(
        self, frame: Frame, direction: FrameDirection = FrameDirection.DOWNSTREAM
    ) -> None:
        if _OURS in frame.metadata:
            return
        shown = self._sequencer.shown
        if isinstance(frame, AggregatedTextProgressFrame):
            frame.text, frame.accumulated_text = shown(frame.text), shown(frame.accumulated_text)
            frame.remaining_text = frame.text[len(frame.accumulated_text) :]
        elif isinstance(frame, AggregatedTextFrame) and not frame.skip_tts:
            frame.text = shown(frame.text)
        await super().push_frame(frame, direction)

    @traced_tts
    async def run_tts(self, text: str, context_id: str) -> AsyncGenerator[Frame | None, None]:
        speech = self._speeches.get(context_id) or self._open(context_id)
        speech.utterance.push(text)
        await self.start_tts_usage_metrics(text)
        if context_id != self._reply_context_id():
            # Text outside any reply: nothing else would end it.
            await self._end_text(context_id)
        elif not self._streams_tokens:
            speech.utterance.flush()
        yield None

    async def flush_audio(self, context_id: str | None = None) -> None:
        if context_id is not None:
            await self._end_text(context_id)
        elif speech := self._speeches.get(self._reply_context_id()):
            speech.utterance.flush()

    def _open(self, context_id: str) -> _Speech:
        self._speeches = {
            key: speech
            for key, speech in self._speeches.items()
            if self.audio_context_available(key) or not speech.utterance._played_out()
        }
        options = self._options | {
            "voice": assert_given(self._settings.voice),
            "language": assert_given(self._settings.language),
            "speed": assert_given(self._settings.speed),
            "encoding": "pcm_s16le",
            "sample_rate_hz": self.sample_rate,
        }
        if tracing := self._tracing_context:
            parent = tracing.get_turn_context() or tracing.get_conversation_context()
            options["trace_context"] = trace_headers(parent)
        utterance = self._conversation.speak(**options)
        speech = _Speech(utterance, self._sequencer.texts[context_id])
        self._speeches[context_id] = speech
        reader = self.create_task(self._read(context_id, speech))
        self._readers.add(reader)
        reader.add_done_callback(self._readers.discard)
        return speech

    def _reply_context_id(self) -> str:
        """The open reply's context. With none open, this is an id that nothing has."""
        return self.create_context_id()

    def _reply_is_between_sentences(self) -> bool:
        speech = self._speeches.get(self._reply_context_id())
        last = self._sequencer.shown(speech.utterance.text).rstrip()[-1:] if speech else ""
        return last in SENTENCE_ENDING_PUNCTUATION

    async def _signal(self, frame: Frame) -> None:
        frame.metadata[_OURS] = True
        await super().process_frame(frame, FrameDirection.DOWNSTREAM)

    async def _end_text(self, context_id: str) -> None:
        # Pipecat announces a sentence only once it knows where the sentence ends.
        for frame in await self._sequencer.finalize(context_id):
            await self.append_to_audio_context(context_id, frame)
        if speech := self._speeches.get(context_id):
            speech.finish()

    def _barge_in(self) -> None:
        """Includes contexts that Pipecat has forgotten, whose audio the transport still holds."""
        for context_id, speech in reversed(list(self._speeches.items())):
            if speech.text.interruptible:
                del self._speeches[context_id]
                speech.text_ended.set()
                if speech.text.failed or not speech.utterance._played_out():
                    speech.utterance.cancel()

    async def _read(self, context_id: str, speech: _Speech) -> None:
        try:
            await self._forward_audio(context_id, speech)
        except SpeechError as error:
            speech.text.failed = True
            category = _CATEGORIES.get(error.code, ErrorCategory.SERVER)
            await self.push_error(str(error), exception=error, category=category)
            await speech.text_ended.wait()  # Or the reply's next token would reopen the context.
        if not speech.utterance.cancelled:
            await self.append_to_audio_context(context_id, TTSStoppedFrame(context_id=context_id))
            await self.remove_audio_context(context_id)

    async def _forward_audio(self, context_id: str, speech: _Speech) -> None:
        utterance = speech.utterance
        first_at: float | None = None
        sent_s, text_end, last_s = 0.0, 0, 0.0
        untimed: deque[tuple[re.Match[str], pb.Word]] = deque()
        async for event in utterance.events():
            if isinstance(event, pb.Segment):
                whole = not self._streams_tokens  # Pipecat then joins the words with spaces.
                for piece, word in pieces(utterance.text, text_end, event, whole=whole):
                    text_end = piece.end()
                    untimed.append((piece, word))
            elif isinstance(event, bytes):
                await self._append_audio(context_id, event)
                sent_s += len(event) / 2 / self.sample_rate
                # Pipecat times words from the first audio, so gaps in the audio must be counted in.
                starts_at = utterance._schedule.ends_at - sent_s
                first_at = starts_at if first_at is None else first_at
                gaps_s = starts_at - first_at
                while untimed and (heard_s := _half_played_s(untimed[0][1])) <= sent_s:
                    piece, word = untimed.popleft()
                    for shown in self._sequencer.shown(piece[0]).split():
                        last_s = max(heard_s + gaps_s, last_s + _LEAST_STEP_S)
                        speech.text.word_ends.append(piece.end())
                        await self._add_word(context_id, shown, last_s, word.end_ms / 1000 + gaps_s)
        if first_at is None and not utterance.cancelled:
            await self._append_audio(context_id, brief_silence(self.sample_rate))

    async def _add_word(self, context_id: str, text: str, heard_s: float, end_s: float) -> None:
        timed: Any = (text, heard_s, end_s) if _TAKES_WORD_ENDS else (text, heard_s)
        await self.add_word_timestamps([timed], context_id, bool(UNSPACED.search(text)))

    async def _append_audio(self, context_id: str, audio: bytes) -> None:
        frame = TTSAudioRawFrame(audio, self.sample_rate, 1, context_id=context_id)
        await self.append_to_audio_context(context_id, frame)


def _half_played_s(word: pb.Word) -> float:
    """When a word counts as heard."""
    return (word.start_ms + word.end_ms) / 2000
