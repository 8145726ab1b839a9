"""Real Pipecat pipelines, with an output that plays in real time. Run by test_frameworks.py."""

import asyncio
import contextlib
import re
import time

import grpc
import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from pipecat.frames import frames
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import LLMAssistantAggregator
from pipecat.processors.filters.identity_filter import IdentityFilter
from pipecat.services.tts_service import TextAggregationMode
from pipecat.transports.base_output import BaseOutputTransport
from pipecat.transports.base_transport import TransportParams
from pipecat.utils.context import word_timestamp_tracker
from pipecat.workers.runner import WorkerRunner

from firstword_client import AsyncClient
from firstword_client.pipecat import FirstwordTTSService
from firstword_client.speech_tags import TAG
from tests.client.scripted_server import RATE, WORD_MS, eventually, scripted_words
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


class Output(BaseOutputTransport):
    def __init__(self):
        super().__init__(TransportParams(audio_out_enabled=True, audio_out_end_silence_secs=0))
        self.audio = bytearray()
        self.captions = []
        self._idle_at = 0

    async def start(self, frame):
        await super().start(frame)
        await self.set_transport_ready(frame)

    async def process_frame(self, frame, direction):
        if isinstance(frame, frames.AggregatedTextFrame | frames.AggregatedTextProgressFrame):
            self.captions.append(frame)
        await super().process_frame(frame, direction)

    async def write_audio_frame(self, frame):
        self.audio += frame.audio
        seconds = frame.num_frames / frame.sample_rate
        self._idle_at = max(self._idle_at, time.monotonic() - 0.02) + seconds
        await asyncio.sleep(self._idle_at - time.monotonic())
        return True

    @property
    def played_ms(self):
        return 500 * len(self.audio) / RATE


class Bot:
    def __init__(self, tts, **settings):
        self.output, self.context, self.errors = Output(), LLMContext(), []
        rest = [self.output, LLMAssistantAggregator(self.context)]
        if tts is None:
            pipeline = documented("docs/guides/pipecat.md", "build_pipeline")(
                IdentityFilter(), *rest
            )
        else:
            pipeline = Pipeline([tts, *rest])
        params = PipelineParams(audio_out_sample_rate=RATE, enable_metrics=True)
        self.worker = PipelineWorker(pipeline, params=params, enable_rtvi=False, **settings)
        self.worker.add_event_handler("on_pipeline_error", lambda _, f: self.errors.append(f.error))

    async def send(self, *items):
        await self.worker.queue_frames(items)

    async def write(self, text):
        await self.send(*map(frames.LLMTextFrame, tokens(text)))

    async def reply(self, text, end=True):
        await self.send(frames.LLMFullResponseStartFrame())
        await self.write(text)
        if end:
            await self.send(frames.LLMFullResponseEndFrame())

    async def interrupt(self):
        await self.send(frames.InterruptionFrame())

    @property
    def history(self):
        return [message["content"] for message in self.context.get_messages()]


@contextlib.asynccontextmanager
async def running(tts=None, **settings):
    """A pipeline, by default the documented one. Leaving waits for it to play out."""
    tasks = tasks_now()
    bot, runner = Bot(tts, **settings), WorkerRunner(handle_sigint=False)
    started = asyncio.Event()
    bot.worker.add_event_handler("on_pipeline_started", lambda *_: started.set())
    await runner.add_workers(bot.worker)
    run = asyncio.create_task(runner.run())
    await started.wait()
    try:
        yield bot
        await bot.send(frames.EndFrame())
        await asyncio.wait_for(run, 20)
    finally:
        run.cancel()
    await eventually(lambda: tasks_now() <= tasks)


@pytest.fixture
async def scripted():
    async with scripted_server() as server:
        yield server


async def test_speech_starts_inside_the_first_sentence():
    async with running() as bot:
        await bot.reply("Sure, it", end=False)
        await eventually(lambda: any(bot.output.audio))
        await bot.write(" is.")
        await bot.send(frames.LLMFullResponseEndFrame())
    assert (bot.history, bot.errors) == (["Sure, it is."], [])


async def test_after_an_interruption_the_context_holds_what_was_heard():
    options = {"variation": 0}
    async with running(FirstwordTTSService(ADDRESS, options=options)) as bot:
        await bot.reply(LONG_REPLY)
        await eventually(lambda: bot.output.played_ms > 1800)
        await bot.interrupt()
        await eventually(lambda: bot.history)
        played_ms = bot.output.played_ms
        await asyncio.sleep(0.3)
        assert bot.output.played_ms <= played_ms + 80
        await bot.reply("Okay.")
    async with AsyncClient(ADDRESS) as client:
        reference = client.speak(LONG_REPLY, **options)
        assert [audio async for audio in reference]
    heard, after = bot.history
    assert LONG_REPLY.startswith(heard)
    assert abs(len(heard.split()) - len(reference.heard_text(played_ms).split())) <= 1
    assert (after, bot.errors) == ("Okay.", [])


@pytest.mark.parametrize(
    "text",
    [
        "It is **$3.50**, Dr. Li. See [this](https://example.com) 😀",
        "# Plan\n1. Mix it\n2. Use `x < 5`\n```\nrun()\n```\nDone!",
        "<think>Hmm. No.</think>Yes - it's 9:30.",
    ],
)
async def test_markup_and_numbers_reach_the_context_as_written(text):
    async with running(FirstwordTTSService(ADDRESS, options={"speed": 4})) as bot:
        await bot.reply(text)
    assert bot.errors == []
    assert bot.history == [text]


@pytest.mark.parametrize("mode", TextAggregationMode)
async def test_words_that_are_said_in_groups_reach_the_context_whole(mode):
    text = "Call 4155550132 or write to maria.garcia@example.com today. Thanks."
    tts = FirstwordTTSService(ADDRESS, options={"speed": 4}, text_aggregation_mode=mode)
    async with running(tts) as bot:
        await bot.reply(text)
    assert bot.history == [text]


async def test_each_token_reaches_the_server_before_the_next_is_written(scripted):
    async with running(FirstwordTTSService(scripted.address)) as bot:
        await bot.reply("", end=False)
        for count, token in enumerate(TOKENS, 1):
            await bot.send(frames.LLMTextFrame(token))
            await eventually(lambda count=count: scripted.received("text") == TOKENS[:count])


async def test_every_reply_of_a_conversation_is_spoken_and_remembered(scripted):
    replies = [f"Reply {number}. Done." for number in range(5)]
    async with running(FirstwordTTSService(scripted.address)) as bot:
        for count, reply in enumerate(replies, 1):
            await bot.reply(reply)
            await eventually(lambda count=count: len(bot.history) == count)
    assert (bot.history, scripted_words(bot.output.audio)) == (replies, " ".join(replies))


async def test_words_heard_before_their_sentence_is_written_reach_the_context(scripted):
    words = [f"w{number}" for number in range(8)]
    async with running(FirstwordTTSService(scripted.address)) as bot:
        await bot.reply("", end=False)
        for word in words:
            await bot.send(frames.LLMTextFrame(f" {word}"))
            await asyncio.sleep(1 / 8)
        await bot.interrupt()
        await eventually(lambda: bot.history)
    [heard] = bot.history
    assert " ".join(words).startswith(heard)
    assert len(heard.split()) == pytest.approx(len(scripted_words(bot.output.audio).split()), abs=1)


async def test_behind_a_slow_llm_the_heard_words_of_a_real_voice_reach_the_context():
    text = "The old train that leaves from the far end of the station stops in every town"
    words = text.split()
    async with running(FirstwordTTSService(ADDRESS)) as bot:
        await bot.reply("", end=False)
        for word in words:
            await bot.send(frames.LLMTextFrame(f" {word}"))
            await asyncio.sleep(1 / 8)
        await eventually(lambda: bot.output.played_ms > 2000)
        await bot.interrupt()
        await eventually(lambda: bot.history)
    [heard] = bot.history
    assert text.startswith(heard)
    assert len(heard.split()) >= 5


async def test_a_word_that_is_heard_early_is_in_the_context_once(scripted):
    async with running(FirstwordTTSService(scripted.address)) as bot:
        await bot.reply("One two. Three four ", end=False)
        await eventually(lambda: b"four" in bot.output.audio)
        await bot.write("five. ")
        await eventually(lambda: b"five" in bot.output.audio)
        await bot.send(frames.LLMFullResponseEndFrame())
    assert bot.history == ["One two. Three four five."]


@pytest.mark.parametrize("mode", TextAggregationMode)
async def test_tags_reach_the_server_and_the_context_but_no_caption(mode):
    sent = []
    tts = FirstwordTTSService(ADDRESS, options={"speed": 4}, text_aggregation_mode=mode)
    tts.add_event_handler("on_tts_request", lambda _, context_id, text: sent.append(text))
    async with running(tts) as bot:
        await bot.reply(TAGGED)
    assert bot.errors == []
    assert re.findall(TAG, "".join(sent)) == re.findall(TAG, TAGGED)
    assert ["".join(message.split()) for message in bot.history] == ["".join(TAGGED.split())]
    words = [frame.text for frame in bot.output.captions if isinstance(frame, frames.TTSTextFrame)]
    assert "".join("".join(words).split()) == "".join(UNTAGGED.split())
    assert not any(set(frame.text) & set("<>[]") for frame in bot.output.captions)


async def test_the_context_has_the_text_from_before_a_transform(scripted):
    async def respell(text, _):
        return text.replace("SQL", "sequel server")

    tts = FirstwordTTSService(scripted.address, text_transforms=[("*", respell)])
    async with running(tts) as bot:
        await bot.send(frames.TTSSpeakFrame("Use SQL for it."))
    assert scripted_words(bot.output.audio) == "Use sequel server for it."
    assert bot.history == ["Use SQL for it."]


@pytest.mark.skipif(not hasattr(word_timestamp_tracker, "WordTime"), reason="takes no end times")
async def test_a_queued_reply_is_timed_from_the_end_of_the_last_word(scripted):
    async with running(FirstwordTTSService(scripted.address)) as bot:
        await bot.reply("one two three four five")
        await bot.reply("six")
    times = [f.pts / 1e6 for f in bot.output.captions if isinstance(f, frames.TTSTextFrame)]
    assert times[-1] - times[-2] >= WORD_MS - 1


async def test_each_reply_has_a_span_in_the_trace_that_the_server_joins(scripted):
    exporter, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    trace.set_tracer_provider(provider)
    async with running(
        FirstwordTTSService(scripted.address, voice="v"), enable_tracing=True
    ) as bot:
        await bot.reply("One two.")
    [span] = [span for span in exporter.get_finished_spans() if span.name == "tts"]
    assert (span.attributes["voice_id"], span.attributes["metrics.character_count"]) == ("v", 8)
    [start] = scripted.received("start")
    assert f"{span.context.trace_id:032x}" in start.trace_context["traceparent"]


async def test_chinese_reaches_the_context_without_spaces(scripted):
    async with running(FirstwordTTSService(scripted.address)) as bot:
        await bot.reply("你好世界。")
    assert bot.history == ["你好世界。"]


async def test_a_lone_emoji_is_not_a_failure():
    async with running() as bot:
        for _ in range(4):
            await bot.reply("👍")
    assert bot.errors == []
    assert bot.output.audio
    assert not any(bot.output.audio)


async def test_an_interruption_cancels_by_id_and_spares_uninterruptible_speech(scripted):
    notice = frames.TTSSpeakFrame("this call is being recorded")
    notice.interruptible = False
    async with running(FirstwordTTSService(scripted.address)) as bot:
        await bot.send(notice)
        await bot.reply("complete reply")
        await bot.reply("open reply ", end=False)
        await eventually(lambda: scripted.sent_words == 9 and bot.output.audio)
        await bot.interrupt()
    assert scripted_words(bot.output.audio) == "this call is being recorded"
    assert [r.utterance_id for r in scripted.calls[0] if r.HasField("cancel")] == ["3", "2"]


async def test_a_filler_covers_a_pause_between_sentences(scripted):
    async with running(FirstwordTTSService(scripted.address)) as bot:
        await bot.reply("Checking.", end=False)
        await bot.send(frames.TTSSpeakFrame("Wait."))
        await eventually(lambda: b"Wait." in bot.output.audio)
        await bot.write(" Found it.")
        await bot.send(frames.LLMFullResponseEndFrame())
    assert [scripted_words(bot.output.audio)] == bot.history == ["Checking. Wait. Found it."]


async def test_a_long_pause_loses_no_text_and_does_not_count_as_played(scripted):
    async with running(FirstwordTTSService(scripted.address)) as bot:
        await bot.reply("Well, ", end=False)
        await asyncio.sleep(3.2)  # Past the time after which Pipecat would drop the context.
        await bot.write("word " * 40 + "end.")
        await bot.send(frames.LLMFullResponseEndFrame())
        await eventually(lambda: bot.output.played_ms > 600)
        await bot.interrupt()
    assert bot.history[0].startswith("Well, word")
    assert len(bot.history[0].split()) == pytest.approx(bot.output.played_ms / 100, abs=2)


@pytest.mark.parametrize("mode", TextAggregationMode)
async def test_the_pipeline_ends_though_the_reply_was_left_open(scripted, mode):
    async with running(FirstwordTTSService(scripted.address, text_aggregation_mode=mode)) as bot:
        await bot.reply("One two. Three four", end=False)
    assert scripted_words(bot.output.audio) == "One two. Three four"


async def test_text_outside_a_reply_is_spoken_with_the_current_settings(scripted):
    async with running(FirstwordTTSService(scripted.address, voice="old")) as bot:
        delta = FirstwordTTSService.Settings(voice="new", speed=2, language="en-GB")
        await bot.send(frames.TTSUpdateSettingsFrame(delta=delta), frames.TextFrame("hi there"))
    assert scripted_words(bot.output.audio) == "hi there"
    [start] = scripted.received("start")
    assert (start.voice, start.speed, start.language) == ("new", 2, "en-GB")


async def test_a_failure_is_reported_and_keeps_unspoken_text_out_of_the_context(scripted):
    scripted.failures["three"] = [grpc.StatusCode.UNAVAILABLE]
    async with running(FirstwordTTSService(scripted.address)) as bot:
        await bot.reply("One two ", end=False)
        await eventually(lambda: bot.output.audio)
        await bot.write("three four. Five ")
        await eventually(lambda: bot.errors)
        await bot.write("six.")
        await bot.send(frames.LLMFullResponseEndFrame())
        await eventually(lambda: bot.history)
        await scripted.stop()
        await scripted.start()
        await bot.reply("Back again.")
    assert bot.history == ["One two", "Back again."]
    assert bot.errors == ["No. (UNAVAILABLE)"]
