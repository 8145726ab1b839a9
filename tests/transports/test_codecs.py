import io

import av
import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from firstword.audio.encodings import OPUS_RATES, Encoding, default_rate, make_encoder
from firstword_client.v1 import speech_pb2 as wire
from tests.doc_examples import doc_example
from tests.servers import Call, say
from tests.transports.support import REPLY, likeness


def decode_opus(packets):
    """At 48 kHz, with nothing skipped."""
    decoder = av.CodecContext.create("opus", "r")
    decoder.layout = "mono"
    frames = [frame for packet in packets for frame in decoder.decode(av.Packet(packet))]
    return np.concatenate([frame.to_ndarray()[0] for frame in frames])


def say_as(server, encoding, rate=0, text=REPLY, **start):
    audio_format = {"encoding": encoding, "sample_rate_hz": rate}
    return say(server.address, text, format=audio_format, variation=0, **start)


@pytest.mark.parametrize(("encoding", "subtype"), [("MULAW", "ULAW"), ("ALAW", "ALAW")])
def test_g711_is_the_same_speech_to_another_library(every_transport, encoding, subtype):
    reference = say_as(every_transport, "ENCODING_PCM_S16LE", 8000).samples
    heard = say_as(every_transport, f"ENCODING_{encoding}", 8000, max_chunk_ms=20)
    raw = io.BytesIO(b"".join(heard.chunks))
    audio, _ = soundfile.read(raw, samplerate=8000, channels=1, format="RAW", subtype=subtype)
    assert wire.Encoding.Name(heard.started.format.encoding) == f"ENCODING_{encoding}"
    assert max(map(len, heard.chunks)) == 160
    assert len(audio) == len(reference)
    assert likeness(reference, audio, 0)[0] > 0.995


def test_opus_is_the_same_speech_at_the_same_times(every_transport):
    reference = say_as(every_transport, "ENCODING_PCM_S16LE", 48_000)
    heard = say_as(every_transport, "ENCODING_OPUS", 48_000)
    audio = decode_opus(heard.chunks)
    score, lag = likeness(reference.samples, audio, 2000)
    assert score > 0.9
    assert abs(lag - 312) < 10
    assert len(audio) == 960 * len(heard.chunks) >= len(reference.samples) + 312
    assert heard.ended.audio_ms == 20 * len(heard.chunks)
    assert [s.words for s in heard.segments] == [s.words for s in reference.segments]


def test_opus_takes_a_rate_that_it_has(every_transport):
    assert say_as(every_transport, "ENCODING_OPUS").started.format.sample_rate_hz == 24_000
    rates = [default_rate(Encoding.OPUS, rate) for rate in (16_000, 22_050, 44_100, 96_000)]
    assert rates == [16_000, 24_000, 48_000, 48_000]
    refused = say_as(every_transport, "ENCODING_OPUS", 22_050).ended
    assert refused.error_code == 3
    assert "24000" in refused.error_message


def test_opus_times_count_the_padding_of_a_flush(every_transport):
    with Call(every_transport.address) as call:
        call.send(start={"format": {"encoding": "ENCODING_OPUS"}})
        call.send(text="One moment")
        call.send(flush={})
        heard = call.until("flushed")
        sent_ms = 20 * len(heard.chunks)
        call.send(text=" Here it is.")
        call.half_close()
    assert heard.flushed[0].audio_ms == sent_ms == heard.segments[-1].start_ms


def test_opus_with_nothing_to_say_has_no_packets(every_transport):
    heard = say_as(every_transport, "ENCODING_OPUS", text="🙂")
    assert (heard.chunks, heard.ended.reason) == ([], wire.END_REASON_COMPLETED)


@settings(max_examples=25)
@given(st.sampled_from(OPUS_RATES), st.lists(st.integers(0, 1500), max_size=6))
def test_opus_packets_do_not_depend_on_how_audio_is_cut(rate, sizes):
    audio = np.sin(np.arange(sum(sizes), dtype=np.float32) / 9) / 2

    def packets(pieces):
        encoder = make_encoder(Encoding.OPUS, rate, 1000)
        chunks = [chunk for piece in pieces for chunk in encoder.encode(piece)] + encoder.drain()
        assert encoder.drain() == []
        return chunks

    chunks = packets(np.split(audio, np.cumsum(sizes, dtype=int)))
    assert chunks == packets([audio])
    assert 0 <= sum(chunk.samples for chunk in chunks) - len(audio) < rate * 0.0265


def test_the_example_in_the_docs(every_transport):
    addresses = {"127.0.0.1:50051": every_transport.address}
    names = {}
    exec(doc_example("docs/reference/audio-formats.md", replace=addresses), names)
    assert 0 < max(map(len, names["payloads"])) <= 160
    assert np.abs(decode_opus(names["packets"])).max() > 0.1
