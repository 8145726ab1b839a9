"""Between the wire contract's messages and the session's requests and events."""

from dataclasses import asdict

from firstword.audio.encodings import Encoding
from firstword.core import limits
from firstword.core.events import Audio, Ended, Event, FirstAudio, Flushed, Started, TimedSegment
from firstword.core.requests import Cancel, Finish, Flush, Request, Start
from firstword.engines.engine import Voice
from firstword.errors import FirstwordError
from firstword.text.lexicon import Entry
from firstword_client.v1 import speech_pb2 as wire


def read_request(message: wire.SynthesizeRequest) -> Request:
    match message.WhichOneof("action"):
        case "text":
            return message.text
        case "start":
            return _read_start(message.start)
        case "flush":
            return Flush()
        case "finish":
            return Finish()
        case "cancel":
            return Cancel(
                message.cancel.played_ms if message.cancel.HasField("played_ms") else None
            )
    return FirstwordError(
        "the request has no known action: set start, text, flush, finish or cancel"
    )


def _read_start(start: wire.Start) -> Start | FirstwordError:
    try:
        encoding = Encoding(start.format.encoding or wire.ENCODING_PCM_S16LE)
    except ValueError:
        known = ", ".join(f"ENCODING_{encoding.name}" for encoding in Encoding)
        return FirstwordError(f"`encoding` {start.format.encoding} is not supported: use {known}")
    lexicon = start.lexicon[: limits.LEXICON_ENTRIES + 1]  # Enough for it to be refused.
    return Start(
        voice=start.voice,
        language=start.language,
        speaker=start.speaker,
        encoding=encoding,
        sample_rate_hz=start.format.sample_rate_hz,
        speed=start.speed if start.HasField("speed") else None,
        variation=start.variation if start.HasField("variation") else None,
        seed=start.seed if start.HasField("seed") else None,
        max_lead_ms=start.max_lead_ms,
        max_chunk_ms=start.max_chunk_ms,
        plain_text=start.plain_text,
        lexicon=tuple(Entry(item.text, item.respelling, item.phonemes) for item in lexicon),
        trace_context=dict(start.trace_context),
        style=start.style,
        emotion=dict(start.emotion),
        wait_for_clause=start.wait_for_clause,
        volume=start.volume if start.HasField("volume") else None,
        pitch_semitones=start.pitch_semitones if start.HasField("pitch_semitones") else None,
        phoneme_times=start.phoneme_times,
    )


def write_event(utterance_id: str, event: Event) -> wire.SynthesizeResponse:
    response = wire.SynthesizeResponse(utterance_id=utterance_id)
    match event:
        case Audio():
            response.audio = event.data
            if event.first:
                _write_first_audio(event.first, response.first_audio)
        case Started():
            started = response.started
            started.voice, started.model_version = event.voice.name, event.voice.model_version
            started.format.encoding = event.encoding.value  # type: ignore[assignment]
            started.format.sample_rate_hz = event.sample_rate_hz
        case TimedSegment():
            response.segment.CopyFrom(_write_segment(event))
        case Flushed():
            response.flushed.CopyFrom(
                wire.Flushed(text_end=event.text_end, audio_ms=event.audio_ms)
            )
        case Ended():
            response.ended.CopyFrom(_write_ended(event))
    return response


def _write_segment(event: TimedSegment) -> wire.Segment:
    segment = wire.Segment(
        text_start=event.text_start,
        text_end=event.text_end,
        spoken_form=event.spoken_form,
        start_ms=event.start_ms,
        times_estimated=event.times_estimated,
        voice=event.voice,
        language=event.language,
    )
    for word in event.words:
        segment.words.add(
            text=word.text,
            text_start=word.text_start,
            text_end=word.text_end,
            start_ms=word.start_ms,
            end_ms=word.end_ms,
        )
    for sound in event.phonemes:
        segment.phonemes.add(
            symbol=sound.symbol, viseme=sound.viseme, start_ms=sound.start_ms, end_ms=sound.end_ms
        )
    for mark in event.marks:
        segment.marks.add(name=mark.name, text_offset=mark.text_offset, at_ms=mark.at_ms)
    return segment


def _write_ended(event: Ended) -> wire.Ended:
    ended = wire.Ended(
        reason=f"END_REASON_{event.reason.name}",
        heard_text=event.heard_text,
        audio_ms=event.audio_ms,
        played_ms=event.played_ms,
        skipped=[wire.Skipped(**asdict(notice)) for notice in event.skipped],
        tag_problems=[wire.TagProblem(**asdict(notice)) for notice in event.tag_problems],
        text_stall_ms=event.text_stall_seconds * 1000,
    )
    if event.first_audio:
        _write_first_audio(event.first_audio, ended)
    if event.error:
        ended.error_code, ended.error_message = event.error.status, str(event.error)
    return ended


def _write_first_audio(first: FirstAudio, message: wire.Ended | wire.FirstAudio) -> None:
    message.first_audio_ms, message.text_wait_ms = first.total * 1000, first.text_wait * 1000
    message.queue_ms, message.synthesis_ms = first.queue * 1000, first.synthesis * 1000
    message.text_processing_ms = first.text_processing * 1000


def write_voice(voice: Voice) -> wire.Voice:
    return wire.Voice(
        name=voice.name,
        engine=voice.engine,
        languages=voice.languages,
        sample_rate_hz=voice.sample_rate,
        model_version=voice.model_version,
        speakers=voice.speakers,
        styles=voice.styles,
        emotions=voice.emotions,
        controls=voice.controls,
        times_estimated=voice.times_estimated,
    )
