"""The LiveKit plugin, alone and in a real agent session. Run by test_frameworks.py."""

import asyncio
import time

import grpc
import pytest
from livekit.agents import Agent, APIConnectOptions, APIError, APITimeoutError
from livekit.agents.types import USERDATA_TIMED_TRANSCRIPT
from livekit.agents.voice.io import AudioOutput, AudioOutputCapabilities
from livekit.agents.voice.transcription.synchronizer import TranscriptSynchronizer

from firstword_client.livekit import TTS
from tests.client.scripted_server import RATE, eventually, scripted_words
from tests.integrations.support import (
    ADDRESS,
    LONG_REPLY,
    TAGGED,
    TOKENS,
    UNTAGGED,
    documented,
    scripted_server,
    tasks_now,
    tokens,
)


class Output(AudioOutput):
    """Plays until it is interrupted."""

    def __init__(self):
        super().__init__(label="test", capabilities=AudioOutputCapabilities(pause=False))
        self.frames, self.started_at, self.played_s = [], None, None

    async def capture_frame(self, frame):
        await super().capture_frame(frame)
        self.frames.append(frame)
        if self.started_at is None:
            self.started_at = time.time()
            self.on_playback_started(created_at=self.started_at)

    def flush(self):
        super().flush()

    def clear_buffer(self):
        if self.played_s is None:
            self.played_s = time.time() - self.started_at
            self.on_playback_finished(playback_position=self.played_s, interrupted=True)


@pytest.fixture
async def scripted():
    async with scripted_server() as server:
        yield server


def transcript(frames):
    return [piece for f in frames for piece in f.userdata.get(USERDATA_TIMED_TRANSCRIPT, [])]


def audio_of(frames):
    return b"".join(frame.data.tobytes() for frame in frames)


async def streamed(tts, text):
    async with tts.stream() as stream:
        for token in tokens(text):
            stream.push_text(token)
        stream.end_input()
        return [event.frame async for event in stream]


async def whole(tts, text):
    async with tts.synthesize(text) as stream:
        return [event.frame async for event in stream]


@pytest.mark.parametrize("speak", [streamed, whole])
async def test_the_transcript_is_the_text_as_written_with_times(speak):
    text = "Sure, it is **$3.50** at [the shop](https://example.com). 😀"
    async with TTS(ADDRESS) as tts:
        frames = await speak(tts, text)
    pieces = transcript(frames)
    assert "".join(pieces) == text
    times = [t for p in pieces for t in (p.start_time, p.end_time) if isinstance(t, float)]
    assert len(times) >= 14
    assert times == sorted(times)
    assert 0 <= sum(frame.duration for frame in frames) - times[-1] + 0.002 < 1
    assert {frame.sample_rate for frame in frames} == {24_000}


@pytest.mark.parametrize("speak", [streamed, whole])
async def test_a_lone_emoji_is_a_brief_silence(speak):
    async with TTS(ADDRESS) as tts:
        frames = await speak(tts, "👍")
    assert set(audio_of(frames)) == {0}
    assert transcript(frames) == ["👍"]


@pytest.mark.parametrize("speak", [streamed, whole])
async def test_speech_tags_stay_out_of_the_transcript(speak):
    async with TTS(ADDRESS) as tts:
        assert "".join(transcript(await speak(tts, TAGGED))) == UNTAGGED


@pytest.mark.parametrize("plain_text", [False, True])
async def test_tags_reach_the_server_intact(scripted, plain_text):
    async with TTS(scripted.address, sample_rate_hz=RATE, plain_text=plain_text) as tts:
        frames = await streamed(tts, TAGGED)
    assert "".join(scripted.received("text")) == TAGGED
    assert ("<spell>" in "".join(transcript(frames))) == plain_text


@pytest.mark.parametrize("text_ends", [False, True])
async def test_a_frozen_server_times_out(scripted, text_ends):
    scripted.frozen = True
    options = APIConnectOptions(timeout=0.2, max_retry=0)
    async with TTS(scripted.address) as tts, tts.stream(conn_options=options) as stream:
        stream.push_text("one two ")
        if text_ends:
            stream.end_input()
        with pytest.raises(APITimeoutError, match="was silent"):
            await asyncio.wait_for(anext(stream), 5)
        scripted.frozen = False


async def test_a_pause_in_the_text_is_no_timeout(scripted):
    options = APIConnectOptions(timeout=0.5, max_retry=0)
    async with (
        TTS(scripted.address, sample_rate_hz=RATE) as tts,
        tts.stream(conn_options=options) as stream,
    ):
        stream.push_text("one ")
        await asyncio.sleep(1.2)
        stream.push_text("two")
        stream.end_input()
        assert scripted_words(audio_of([event.frame async for event in stream])) == "one two"


async def test_a_stream_with_no_text_ends():
    async with TTS(ADDRESS) as tts:
        assert await streamed(tts, "") == []


async def test_speech_starts_inside_the_first_sentence_and_is_measured():
    metrics = []
    async with TTS(ADDRESS) as tts, tts.stream() as stream:
        tts.on("metrics_collected", metrics.append)
        stream.push_text("Sure, it")
        assert not (await anext(stream)).is_final
        stream.flush()
        assert [event.is_final async for event in stream][-1]
    assert [metric.ttfb > 0 for metric in metrics] == [True]


async def test_after_an_interruption_the_history_holds_what_was_heard():
    session = documented("docs/guides/livekit.md", "build_session")(
        vad=None, turn_handling={"turn_detection": "manual"}
    )
    output = Output()
    synchroniser = TranscriptSynchronizer(next_in_chain_audio=output, next_in_chain_text=None)
    session.output.audio = synchroniser.audio_output
    session.output.transcription = synchroniser.text_output
    await session.start(Agent(instructions=""), record=False)
    session.say(LONG_REPLY)
    await eventually(lambda: output.started_at)
    await asyncio.sleep(1.8)
    await session.interrupt()
    [heard] = [item.text_content for item in session.history.items if item.type == "message"]
    await session.aclose()
    await synchroniser.aclose()
    await session.tts.aclose()
    played = [
        p for p in transcript(output.frames) if p.start_time + p.end_time < 2 * output.played_s
    ]
    assert LONG_REPLY.startswith(heard)
    # LiveKit counts a word only once it has paced it out in full, so it runs a little behind.
    assert -3 <= len(heard.split()) - len(played) <= 1
    assert heard.startswith("Sure, the")


async def test_in_a_session_each_token_reaches_the_server_before_the_next_is_written(scripted):
    async def written():
        for count, token in enumerate(TOKENS, 1):
            yield token
            await eventually(lambda count=count: scripted.received("text") == TOKENS[:count])

    session = documented("docs/guides/livekit.md", "build_session", scripted.address)(
        vad=None, turn_handling={"turn_detection": "manual"}
    )
    session.output.audio = Output()
    await session.start(Agent(instructions=""), record=False)
    session.say(written())
    await eventually(lambda: scripted.received("finish") and session.output.audio.frames)
    await session.interrupt()
    await session.aclose()
    await session.tts.aclose()
    assert scripted.received("text") == TOKENS


async def test_closing_a_stream_cancels_its_utterance(scripted):
    tasks = tasks_now()
    async with TTS(scripted.address, sample_rate_hz=RATE, voice="old") as tts:
        tts.prewarm()
        tts.update_options(voice="new")
        async with tts.stream() as stream:
            stream.push_text("one two ")
            await anext(stream)
        await eventually(lambda: scripted.received("cancel") and not scripted.open_calls)
    assert scripted.received("start")[0].voice == "new"
    await eventually(lambda: tasks_now() <= tasks)


@pytest.mark.parametrize("speak", [streamed, whole])
async def test_a_refusal_is_retried_but_a_bad_request_is_not(scripted, speak):
    scripted.failures["busy"] = [grpc.StatusCode.RESOURCE_EXHAUSTED]
    scripted.failures["bad"] = [grpc.StatusCode.INVALID_ARGUMENT]
    async with TTS(scripted.address, sample_rate_hz=RATE) as tts:
        assert scripted_words(audio_of(await speak(tts, "busy one two"))) == "busy one two"
        with pytest.raises(APIError, match="INVALID_ARGUMENT"):
            await speak(tts, "bad")
    assert len(scripted.calls) == 3


@pytest.mark.parametrize("speak", [streamed, whole])
async def test_speech_is_not_repeated_after_a_failure(scripted, speak):
    scripted.failures["two"] = [grpc.StatusCode.UNAVAILABLE]
    async with TTS(scripted.address, sample_rate_hz=RATE) as tts:
        with pytest.raises(APIError, match="UNAVAILABLE"):
            await speak(tts, "one two")
    assert len(scripted.calls) == 1
