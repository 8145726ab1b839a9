import asyncio
import itertools
import threading

import grpc
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from opentelemetry.sdk.trace import TracerProvider

from firstword_client import AsyncClient, Client, Flushed, Segment, SpeechError, Word
from firstword_client.playback import heard_end
from firstword_client.utterance import MAX_UNREAD_BYTES
from firstword_client.v1 import speech_pb2 as pb
from tests.client.scripted_server import eventually, said

DELTAS = ["one t", None, "wo", "", " three"]


async def async_deltas():
    for delta in DELTAS:
        yield delta


async def read(utterance):
    return said([audio async for audio in utterance])


SOURCES = [lambda: "one two three", lambda: DELTAS, lambda: iter(DELTAS), async_deltas]


@pytest.mark.parametrize("source", SOURCES)
async def test_every_kind_of_source_is_spoken_and_its_call_ends(scripted, async_client, source):
    utterance = async_client.speak(source())
    assert await read(utterance) == utterance.heard_text() == "one two three"
    assert utterance.format.sample_rate_hz == 8000
    assert utterance.ended.reason == pb.END_REASON_COMPLETED
    await eventually(lambda: not scripted.open_calls)
    assert not scripted.received("cancel")


async def test_threads_share_a_sync_client(scripted):
    with Client(scripted.address) as client:
        texts = [asyncio.to_thread(lambda s=s: said(client.speak(s()))) for s in SOURCES * 5]
        assert set(await asyncio.gather(*texts)) == {"one two three"}
        assert [voice.name for voice in await asyncio.to_thread(client.voices)] == ["scripted"]
    with pytest.raises(RuntimeError, match="closed"):
        client.speak("late")


async def test_events_come_in_order(async_client):
    utterance = async_client.speak()
    utterance.push("one")
    utterance.flush()
    utterance.push(" two")
    utterance.finish()
    kinds = [type(event) async for event in utterance.events()]
    assert kinds == [Segment, bytes, Flushed, Segment, bytes]
    with pytest.raises(RuntimeError, match="finished"):
        utterance.push("three")


async def test_every_field_of_start_can_be_set(scripted, async_client):
    async with async_client.conversation(voice="other", speaker="b", language="en") as talk:
        options = {"speed": 1.5, "variation": 0, "seed": 0, "max_lead_ms": 9, "max_chunk_ms": 20}
        options |= {"volume": 0.5, "pitch_semitones": 0}
        options |= {"wait_for_clause": True, "phoneme_times": True}
        await read(
            talk.speak(
                "one",
                voice="v",
                encoding="mulaw",
                sample_rate_hz=8000,
                plain_text=True,
                style="calm",
                emotion={"happy": 0.5},
                respellings={"nginx": "engine ex"},
                phonemes={"a": "ˈeɪ"},
                trace_context={"traceparent": "mine"},
                **options,
            )
        )
    [start] = scripted.received("start")
    assert [field for field, _ in start.ListFields()] == list(pb.Start.DESCRIPTOR.fields)
    assert (start.voice, start.speaker, start.format.encoding) == ("v", "b", pb.ENCODING_MULAW)
    assert [entry.WhichOneof("reading") for entry in start.lexicon] == ["respelling", "phonemes"]


async def test_bad_arguments_name_their_remedy(scripted, async_client):
    with pytest.raises(TypeError, match=r"'rate'.*sample_rate_hz"):
        async_client.speak("one", rate=8000)
    with pytest.raises(ValueError, match=r"'mp3'.*opus"):
        async_client.speak("one", encoding="mp3")
    with pytest.raises(TypeError, match="bytes"):
        async_client.speak(b"one")
    with pytest.raises(TypeError, match="delta must be a string"):
        await read(async_client.speak([{"content": "one"}]))
    with pytest.raises(ValueError, match="ASCII"):
        AsyncClient(token="a\nb")


async def test_token_and_trace_come_from_the_surroundings(scripted, monkeypatch):
    monkeypatch.setenv("FIRSTWORD_TOKEN", "secret\n")
    tracer = TracerProvider().get_tracer("test")
    with Client(scripted.address) as client, tracer.start_as_current_span("turn") as span:
        await asyncio.to_thread(list, client.speak("one"))
    assert scripted.metadata["authorization"] == "Bearer secret"
    traceparent = scripted.received("start")[0].trace_context["traceparent"]
    assert f"{span.context.trace_id:032x}-{span.context.span_id:016x}" in traceparent


async def test_cancel_drops_buffered_audio_and_reaches_the_server_after_the_end(
    scripted, async_client
):
    async with async_client.conversation() as talk:
        utterance = talk.speak("one two three four")
        await eventually(lambda: utterance.ended)
        chunks = []
        async for audio in utterance:
            chunks.append(audio)
            if len(chunks) == 2:
                assert utterance.cancel(played_ms=149) == "one"
        assert said(chunks) == "one two"
        assert utterance.heard_text() == "one"
        await eventually(lambda: scripted.received("cancel") == [pb.Cancel(played_ms=149)])


async def test_an_end_that_crosses_a_cancel_does_not_make_the_text_heard(scripted, async_client):
    utterance = async_client.speak("one two")
    await eventually(lambda: scripted.received("finish"))
    utterance.cancel()
    await eventually(lambda: utterance.ended)
    assert utterance.heard_text() == ""


async def test_heard_text_at_any_position(async_client):
    utterance = async_client.speak("one two three \n")
    await read(utterance)
    heard = [utterance.heard_text(ms) for ms in (0, 49, 50, 249, 250, 300, 9999)]
    assert heard == ["", "", "one", "one two", "one two three", *["one two three \n"] * 2]


@settings(derandomize=True, max_examples=100)
@given(st.lists(st.integers(0, 500), min_size=2, max_size=20), st.integers(1, 6000))
def test_heard_words_are_those_at_least_half_played(lengths, played_ms):
    times = itertools.pairwise(itertools.accumulate(lengths))
    words = [Word(text_end=n, start_ms=a, end_ms=b) for n, (a, b) in enumerate(times, 1)]
    count = heard_end(words, played_ms)
    assert all(played_ms - w.start_ms >= w.end_ms - played_ms for w in words[:count])
    assert all(played_ms - w.start_ms < w.end_ms - played_ms for w in words[count:])


async def test_a_barge_in_assumes_real_time_playback_in_order(scripted, async_client):
    async with async_client.conversation() as talk:
        done = talk.speak("short")
        await read(done)
        await asyncio.sleep(0.11)
        first, second = talk.speak("word " * 200), talk.speak("later")
        await read(first)
        await read(second)
        await asyncio.sleep(0.2)
        talk.cancel()
    assert not done.cancelled
    assert 2 <= len(first.heard_text().split()) < 200
    assert second.heard_text() == ""


async def test_leaving_the_loop_cancels_and_stops_the_source(scripted, async_client):
    stopped = asyncio.Event()

    async def endless():
        try:
            yield "one two "
            await asyncio.Event().wait()
        finally:
            stopped.set()

    async for _ in async_client.speak(endless()):
        break
    await eventually(lambda: stopped.is_set() and not scripted.open_calls)
    assert scripted.received("cancel")


async def test_cancelling_the_reading_task_cancels(scripted, async_client):
    reader = asyncio.create_task(read(async_client.speak()))
    await eventually(lambda: scripted.open_calls)
    reader.cancel()
    await eventually(lambda: scripted.received("cancel") and not scripted.open_calls)


@pytest.mark.parametrize("asynchronous", [False, True])
async def test_a_failing_source_cancels_and_its_error_is_raised(
    scripted, async_client, asynchronous
):
    def broken():
        yield "one "
        raise ConnectionError("the model went away")

    async def broken_async():
        for delta in broken():
            yield delta

    with pytest.raises(ConnectionError, match="model went away"):
        await read(async_client.speak(broken_async() if asynchronous else broken()))
    await eventually(lambda: scripted.received("cancel") and not scripted.open_calls)
    assert not scripted.received("finish")


async def test_a_blocked_source_holds_up_neither_audio_nor_cancel_nor_close(scripted):
    release = threading.Event()

    def blocking():
        yield "one "
        release.wait()
        yield from itertools.repeat("more ")

    with Client(scripted.address) as client:
        utterance = client.speak(blocking())
        audio = iter(utterance)
        assert said([await asyncio.to_thread(next, audio)]) == "one"
        rest = asyncio.create_task(asyncio.to_thread(list, audio))
        await asyncio.sleep(0.02)
        utterance.cancel()
        assert await rest == []
        await eventually(lambda: scripted.received("cancel") and not scripted.open_calls)
    release.set()


async def test_unread_audio_is_bounded_and_none_is_lost(scripted, async_client):
    scripted.word_bytes = 1 << 20
    utterance = async_client.speak("word " * 200)
    await eventually(lambda: scripted.sent_words >= 16)
    await asyncio.sleep(0.3)
    assert len(utterance.words) <= MAX_UNREAD_BYTES // scripted.word_bytes + 1
    assert scripted.sent_words < 200
    assert sum([1 async for _ in utterance]) == 200


async def test_cancel_frees_a_conversation_whose_buffer_is_full(scripted, async_client):
    scripted.word_bytes = 1 << 20
    async with async_client.conversation() as talk:
        unread = talk.speak("word " * 20)
        await eventually(lambda: len(unread.words) > 16)
        unread.cancel()
        assert await read(talk.speak("next")) == "next"


async def test_text_past_the_message_limit_is_sent_whole(async_client):
    assert await read(async_client.speak("one" + " " * 5_000_000 + "two")) == "one two"


async def test_closing_early_is_an_error_not_silence(scripted):
    async with AsyncClient(scripted.address) as client:
        utterance = client.speak()
        utterance.push("one")
    with pytest.raises(SpeechError) as raised:
        await read(utterance)
    assert (raised.value.code, raised.value.unspoken_text) == (grpc.StatusCode.CANCELLED, "one")
