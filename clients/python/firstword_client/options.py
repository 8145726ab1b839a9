"""An utterance's options, as keyword arguments and as the contract's `Start`."""

import sys
from collections.abc import Mapping
from typing import Any, Literal, TypedDict, get_args

from firstword_client.v1 import speech_pb2 as pb

Encoding = Literal["pcm_s16le", "pcm_f32le", "mulaw", "alaw", "opus"]


class Options(TypedDict, total=False):
    """The fields of `Start`. One that is left out, or None, takes the server's default."""

    voice: str | None
    speaker: str | None
    language: str | None
    style: str | None
    emotion: Mapping[str, float] | None
    encoding: Encoding | None
    sample_rate_hz: int | None
    speed: float | None
    variation: float | None
    volume: float | None
    pitch_semitones: float | None
    seed: int | None
    wait_for_clause: bool | None
    phoneme_times: bool | None
    max_lead_ms: int | None
    max_chunk_ms: int | None
    plain_text: bool | None
    respellings: Mapping[str, str] | None
    phonemes: Mapping[str, str] | None
    trace_context: Mapping[str, str] | None


def start_message(options: Options) -> pb.Start:
    if unknown := options.keys() - Options.__optional_keys__:
        raise TypeError(
            f"Unknown option {min(unknown)!r}. Use {', '.join(Options.__annotations__)}."
        )
    encoding = options.get("encoding") or "pcm_s16le"
    if encoding not in get_args(Encoding):
        raise ValueError(f"Unknown encoding {encoding!r}. Use {', '.join(get_args(Encoding))}.")
    respellings, phonemes = options.get("respellings") or {}, options.get("phonemes") or {}
    return pb.Start(
        voice=options.get("voice") or "",
        speaker=options.get("speaker") or "",
        language=options.get("language") or "",
        style=options.get("style") or "",
        emotion=options.get("emotion"),
        format=pb.AudioFormat(
            encoding=f"ENCODING_{encoding.upper()}",
            sample_rate_hz=options.get("sample_rate_hz") or 0,
        ),
        speed=options.get("speed"),
        variation=options.get("variation"),
        volume=options.get("volume"),
        pitch_semitones=options.get("pitch_semitones"),
        seed=options.get("seed"),
        wait_for_clause=options.get("wait_for_clause") or False,
        phoneme_times=options.get("phoneme_times") or False,
        max_lead_ms=options.get("max_lead_ms") or 0,
        max_chunk_ms=options.get("max_chunk_ms") or 0,
        plain_text=options.get("plain_text") or False,
        lexicon=[
            *(pb.Pronunciation(text=text, respelling=say) for text, say in respellings.items()),
            *(pb.Pronunciation(text=text, phonemes=say) for text, say in phonemes.items()),
        ],
        trace_context=options.get("trace_context") or trace_headers(),
    )


def trace_headers(context: Any = None) -> dict[str, str]:
    """The W3C headers of an OpenTelemetry context: by default, the current one."""
    carrier: dict[str, str] = {}
    # A program that has not imported OpenTelemetry has no span, and should not pay for the import.
    if "opentelemetry.trace" in sys.modules:
        from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

        TraceContextTextMapPropagator().inject(carrier, context)
    return carrier
