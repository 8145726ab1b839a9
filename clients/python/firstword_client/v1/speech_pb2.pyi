from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Encoding(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ENCODING_UNSPECIFIED: _ClassVar[Encoding]
    ENCODING_PCM_S16LE: _ClassVar[Encoding]
    ENCODING_PCM_F32LE: _ClassVar[Encoding]
    ENCODING_MULAW: _ClassVar[Encoding]
    ENCODING_ALAW: _ClassVar[Encoding]
    ENCODING_OPUS: _ClassVar[Encoding]

class EndReason(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    END_REASON_UNSPECIFIED: _ClassVar[EndReason]
    END_REASON_COMPLETED: _ClassVar[EndReason]
    END_REASON_CANCELLED: _ClassVar[EndReason]
    END_REASON_FAILED: _ClassVar[EndReason]
ENCODING_UNSPECIFIED: Encoding
ENCODING_PCM_S16LE: Encoding
ENCODING_PCM_F32LE: Encoding
ENCODING_MULAW: Encoding
ENCODING_ALAW: Encoding
ENCODING_OPUS: Encoding
END_REASON_UNSPECIFIED: EndReason
END_REASON_COMPLETED: EndReason
END_REASON_CANCELLED: EndReason
END_REASON_FAILED: EndReason

class SynthesizeRequest(_message.Message):
    __slots__ = ("utterance_id", "start", "text", "flush", "finish", "cancel")
    UTTERANCE_ID_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    FLUSH_FIELD_NUMBER: _ClassVar[int]
    FINISH_FIELD_NUMBER: _ClassVar[int]
    CANCEL_FIELD_NUMBER: _ClassVar[int]
    utterance_id: str
    start: Start
    text: str
    flush: Flush
    finish: Finish
    cancel: Cancel
    def __init__(self, utterance_id: _Optional[str] = ..., start: _Optional[_Union[Start, _Mapping]] = ..., text: _Optional[str] = ..., flush: _Optional[_Union[Flush, _Mapping]] = ..., finish: _Optional[_Union[Finish, _Mapping]] = ..., cancel: _Optional[_Union[Cancel, _Mapping]] = ...) -> None: ...

class Start(_message.Message):
    __slots__ = ("voice", "language", "format", "speed", "variation", "seed", "max_lead_ms", "trace_context", "max_chunk_ms", "speaker", "plain_text", "lexicon", "style", "emotion", "wait_for_clause", "volume", "pitch_semitones", "phoneme_times")
    class TraceContextEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    class EmotionEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    VOICE_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    SPEED_FIELD_NUMBER: _ClassVar[int]
    VARIATION_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    MAX_LEAD_MS_FIELD_NUMBER: _ClassVar[int]
    TRACE_CONTEXT_FIELD_NUMBER: _ClassVar[int]
    MAX_CHUNK_MS_FIELD_NUMBER: _ClassVar[int]
    SPEAKER_FIELD_NUMBER: _ClassVar[int]
    PLAIN_TEXT_FIELD_NUMBER: _ClassVar[int]
    LEXICON_FIELD_NUMBER: _ClassVar[int]
    STYLE_FIELD_NUMBER: _ClassVar[int]
    EMOTION_FIELD_NUMBER: _ClassVar[int]
    WAIT_FOR_CLAUSE_FIELD_NUMBER: _ClassVar[int]
    VOLUME_FIELD_NUMBER: _ClassVar[int]
    PITCH_SEMITONES_FIELD_NUMBER: _ClassVar[int]
    PHONEME_TIMES_FIELD_NUMBER: _ClassVar[int]
    voice: str
    language: str
    format: AudioFormat
    speed: float
    variation: float
    seed: int
    max_lead_ms: int
    trace_context: _containers.ScalarMap[str, str]
    max_chunk_ms: int
    speaker: str
    plain_text: bool
    lexicon: _containers.RepeatedCompositeFieldContainer[Pronunciation]
    style: str
    emotion: _containers.ScalarMap[str, float]
    wait_for_clause: bool
    volume: float
    pitch_semitones: float
    phoneme_times: bool
    def __init__(self, voice: _Optional[str] = ..., language: _Optional[str] = ..., format: _Optional[_Union[AudioFormat, _Mapping]] = ..., speed: _Optional[float] = ..., variation: _Optional[float] = ..., seed: _Optional[int] = ..., max_lead_ms: _Optional[int] = ..., trace_context: _Optional[_Mapping[str, str]] = ..., max_chunk_ms: _Optional[int] = ..., speaker: _Optional[str] = ..., plain_text: bool = ..., lexicon: _Optional[_Iterable[_Union[Pronunciation, _Mapping]]] = ..., style: _Optional[str] = ..., emotion: _Optional[_Mapping[str, float]] = ..., wait_for_clause: bool = ..., volume: _Optional[float] = ..., pitch_semitones: _Optional[float] = ..., phoneme_times: bool = ...) -> None: ...

class Pronunciation(_message.Message):
    __slots__ = ("text", "respelling", "phonemes")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    RESPELLING_FIELD_NUMBER: _ClassVar[int]
    PHONEMES_FIELD_NUMBER: _ClassVar[int]
    text: str
    respelling: str
    phonemes: str
    def __init__(self, text: _Optional[str] = ..., respelling: _Optional[str] = ..., phonemes: _Optional[str] = ...) -> None: ...

class Flush(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Finish(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Cancel(_message.Message):
    __slots__ = ("played_ms",)
    PLAYED_MS_FIELD_NUMBER: _ClassVar[int]
    played_ms: int
    def __init__(self, played_ms: _Optional[int] = ...) -> None: ...

class AudioFormat(_message.Message):
    __slots__ = ("encoding", "sample_rate_hz")
    ENCODING_FIELD_NUMBER: _ClassVar[int]
    SAMPLE_RATE_HZ_FIELD_NUMBER: _ClassVar[int]
    encoding: Encoding
    sample_rate_hz: int
    def __init__(self, encoding: _Optional[_Union[Encoding, str]] = ..., sample_rate_hz: _Optional[int] = ...) -> None: ...

class SynthesizeResponse(_message.Message):
    __slots__ = ("utterance_id", "started", "segment", "audio", "ended", "flushed", "first_audio")
    UTTERANCE_ID_FIELD_NUMBER: _ClassVar[int]
    STARTED_FIELD_NUMBER: _ClassVar[int]
    SEGMENT_FIELD_NUMBER: _ClassVar[int]
    AUDIO_FIELD_NUMBER: _ClassVar[int]
    ENDED_FIELD_NUMBER: _ClassVar[int]
    FLUSHED_FIELD_NUMBER: _ClassVar[int]
    FIRST_AUDIO_FIELD_NUMBER: _ClassVar[int]
    utterance_id: str
    started: Started
    segment: Segment
    audio: bytes
    ended: Ended
    flushed: Flushed
    first_audio: FirstAudio
    def __init__(self, utterance_id: _Optional[str] = ..., started: _Optional[_Union[Started, _Mapping]] = ..., segment: _Optional[_Union[Segment, _Mapping]] = ..., audio: _Optional[bytes] = ..., ended: _Optional[_Union[Ended, _Mapping]] = ..., flushed: _Optional[_Union[Flushed, _Mapping]] = ..., first_audio: _Optional[_Union[FirstAudio, _Mapping]] = ...) -> None: ...

class FirstAudio(_message.Message):
    __slots__ = ("first_audio_ms", "text_wait_ms", "queue_ms", "text_processing_ms", "synthesis_ms")
    FIRST_AUDIO_MS_FIELD_NUMBER: _ClassVar[int]
    TEXT_WAIT_MS_FIELD_NUMBER: _ClassVar[int]
    QUEUE_MS_FIELD_NUMBER: _ClassVar[int]
    TEXT_PROCESSING_MS_FIELD_NUMBER: _ClassVar[int]
    SYNTHESIS_MS_FIELD_NUMBER: _ClassVar[int]
    first_audio_ms: float
    text_wait_ms: float
    queue_ms: float
    text_processing_ms: float
    synthesis_ms: float
    def __init__(self, first_audio_ms: _Optional[float] = ..., text_wait_ms: _Optional[float] = ..., queue_ms: _Optional[float] = ..., text_processing_ms: _Optional[float] = ..., synthesis_ms: _Optional[float] = ...) -> None: ...

class Started(_message.Message):
    __slots__ = ("voice", "model_version", "format")
    VOICE_FIELD_NUMBER: _ClassVar[int]
    MODEL_VERSION_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    voice: str
    model_version: str
    format: AudioFormat
    def __init__(self, voice: _Optional[str] = ..., model_version: _Optional[str] = ..., format: _Optional[_Union[AudioFormat, _Mapping]] = ...) -> None: ...

class Segment(_message.Message):
    __slots__ = ("text_start", "text_end", "spoken_form", "start_ms", "words", "times_estimated", "voice", "language", "phonemes", "marks")
    TEXT_START_FIELD_NUMBER: _ClassVar[int]
    TEXT_END_FIELD_NUMBER: _ClassVar[int]
    SPOKEN_FORM_FIELD_NUMBER: _ClassVar[int]
    START_MS_FIELD_NUMBER: _ClassVar[int]
    WORDS_FIELD_NUMBER: _ClassVar[int]
    TIMES_ESTIMATED_FIELD_NUMBER: _ClassVar[int]
    VOICE_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    PHONEMES_FIELD_NUMBER: _ClassVar[int]
    MARKS_FIELD_NUMBER: _ClassVar[int]
    text_start: int
    text_end: int
    spoken_form: str
    start_ms: int
    words: _containers.RepeatedCompositeFieldContainer[Word]
    times_estimated: bool
    voice: str
    language: str
    phonemes: _containers.RepeatedCompositeFieldContainer[Phoneme]
    marks: _containers.RepeatedCompositeFieldContainer[Mark]
    def __init__(self, text_start: _Optional[int] = ..., text_end: _Optional[int] = ..., spoken_form: _Optional[str] = ..., start_ms: _Optional[int] = ..., words: _Optional[_Iterable[_Union[Word, _Mapping]]] = ..., times_estimated: bool = ..., voice: _Optional[str] = ..., language: _Optional[str] = ..., phonemes: _Optional[_Iterable[_Union[Phoneme, _Mapping]]] = ..., marks: _Optional[_Iterable[_Union[Mark, _Mapping]]] = ...) -> None: ...

class Phoneme(_message.Message):
    __slots__ = ("symbol", "viseme", "start_ms", "end_ms")
    SYMBOL_FIELD_NUMBER: _ClassVar[int]
    VISEME_FIELD_NUMBER: _ClassVar[int]
    START_MS_FIELD_NUMBER: _ClassVar[int]
    END_MS_FIELD_NUMBER: _ClassVar[int]
    symbol: str
    viseme: str
    start_ms: int
    end_ms: int
    def __init__(self, symbol: _Optional[str] = ..., viseme: _Optional[str] = ..., start_ms: _Optional[int] = ..., end_ms: _Optional[int] = ...) -> None: ...

class Mark(_message.Message):
    __slots__ = ("name", "text_offset", "at_ms")
    NAME_FIELD_NUMBER: _ClassVar[int]
    TEXT_OFFSET_FIELD_NUMBER: _ClassVar[int]
    AT_MS_FIELD_NUMBER: _ClassVar[int]
    name: str
    text_offset: int
    at_ms: int
    def __init__(self, name: _Optional[str] = ..., text_offset: _Optional[int] = ..., at_ms: _Optional[int] = ...) -> None: ...

class Word(_message.Message):
    __slots__ = ("text", "text_start", "text_end", "start_ms", "end_ms")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    TEXT_START_FIELD_NUMBER: _ClassVar[int]
    TEXT_END_FIELD_NUMBER: _ClassVar[int]
    START_MS_FIELD_NUMBER: _ClassVar[int]
    END_MS_FIELD_NUMBER: _ClassVar[int]
    text: str
    text_start: int
    text_end: int
    start_ms: int
    end_ms: int
    def __init__(self, text: _Optional[str] = ..., text_start: _Optional[int] = ..., text_end: _Optional[int] = ..., start_ms: _Optional[int] = ..., end_ms: _Optional[int] = ...) -> None: ...

class Flushed(_message.Message):
    __slots__ = ("text_end", "audio_ms")
    TEXT_END_FIELD_NUMBER: _ClassVar[int]
    AUDIO_MS_FIELD_NUMBER: _ClassVar[int]
    text_end: int
    audio_ms: int
    def __init__(self, text_end: _Optional[int] = ..., audio_ms: _Optional[int] = ...) -> None: ...

class Ended(_message.Message):
    __slots__ = ("reason", "heard_text", "audio_ms", "first_audio_ms", "text_wait_ms", "error_code", "error_message", "played_ms", "queue_ms", "text_processing_ms", "synthesis_ms", "skipped", "tag_problems", "text_stall_ms")
    REASON_FIELD_NUMBER: _ClassVar[int]
    HEARD_TEXT_FIELD_NUMBER: _ClassVar[int]
    AUDIO_MS_FIELD_NUMBER: _ClassVar[int]
    FIRST_AUDIO_MS_FIELD_NUMBER: _ClassVar[int]
    TEXT_WAIT_MS_FIELD_NUMBER: _ClassVar[int]
    ERROR_CODE_FIELD_NUMBER: _ClassVar[int]
    ERROR_MESSAGE_FIELD_NUMBER: _ClassVar[int]
    PLAYED_MS_FIELD_NUMBER: _ClassVar[int]
    QUEUE_MS_FIELD_NUMBER: _ClassVar[int]
    TEXT_PROCESSING_MS_FIELD_NUMBER: _ClassVar[int]
    SYNTHESIS_MS_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_FIELD_NUMBER: _ClassVar[int]
    TAG_PROBLEMS_FIELD_NUMBER: _ClassVar[int]
    TEXT_STALL_MS_FIELD_NUMBER: _ClassVar[int]
    reason: EndReason
    heard_text: str
    audio_ms: int
    first_audio_ms: float
    text_wait_ms: float
    error_code: int
    error_message: str
    played_ms: int
    queue_ms: float
    text_processing_ms: float
    synthesis_ms: float
    skipped: _containers.RepeatedCompositeFieldContainer[Skipped]
    tag_problems: _containers.RepeatedCompositeFieldContainer[TagProblem]
    text_stall_ms: float
    def __init__(self, reason: _Optional[_Union[EndReason, str]] = ..., heard_text: _Optional[str] = ..., audio_ms: _Optional[int] = ..., first_audio_ms: _Optional[float] = ..., text_wait_ms: _Optional[float] = ..., error_code: _Optional[int] = ..., error_message: _Optional[str] = ..., played_ms: _Optional[int] = ..., queue_ms: _Optional[float] = ..., text_processing_ms: _Optional[float] = ..., synthesis_ms: _Optional[float] = ..., skipped: _Optional[_Iterable[_Union[Skipped, _Mapping]]] = ..., tag_problems: _Optional[_Iterable[_Union[TagProblem, _Mapping]]] = ..., text_stall_ms: _Optional[float] = ...) -> None: ...

class Skipped(_message.Message):
    __slots__ = ("text_start", "text_end", "reason")
    TEXT_START_FIELD_NUMBER: _ClassVar[int]
    TEXT_END_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    text_start: int
    text_end: int
    reason: str
    def __init__(self, text_start: _Optional[int] = ..., text_end: _Optional[int] = ..., reason: _Optional[str] = ...) -> None: ...

class TagProblem(_message.Message):
    __slots__ = ("text_start", "text_end", "reason")
    TEXT_START_FIELD_NUMBER: _ClassVar[int]
    TEXT_END_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    text_start: int
    text_end: int
    reason: str
    def __init__(self, text_start: _Optional[int] = ..., text_end: _Optional[int] = ..., reason: _Optional[str] = ...) -> None: ...

class ListVoicesRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListVoicesResponse(_message.Message):
    __slots__ = ("voices",)
    VOICES_FIELD_NUMBER: _ClassVar[int]
    voices: _containers.RepeatedCompositeFieldContainer[Voice]
    def __init__(self, voices: _Optional[_Iterable[_Union[Voice, _Mapping]]] = ...) -> None: ...

class Voice(_message.Message):
    __slots__ = ("name", "engine", "languages", "sample_rate_hz", "model_version", "speakers", "styles", "emotions", "controls", "times_estimated")
    NAME_FIELD_NUMBER: _ClassVar[int]
    ENGINE_FIELD_NUMBER: _ClassVar[int]
    LANGUAGES_FIELD_NUMBER: _ClassVar[int]
    SAMPLE_RATE_HZ_FIELD_NUMBER: _ClassVar[int]
    MODEL_VERSION_FIELD_NUMBER: _ClassVar[int]
    SPEAKERS_FIELD_NUMBER: _ClassVar[int]
    STYLES_FIELD_NUMBER: _ClassVar[int]
    EMOTIONS_FIELD_NUMBER: _ClassVar[int]
    CONTROLS_FIELD_NUMBER: _ClassVar[int]
    TIMES_ESTIMATED_FIELD_NUMBER: _ClassVar[int]
    name: str
    engine: str
    languages: _containers.RepeatedScalarFieldContainer[str]
    sample_rate_hz: int
    model_version: str
    speakers: _containers.RepeatedScalarFieldContainer[str]
    styles: _containers.RepeatedScalarFieldContainer[str]
    emotions: _containers.RepeatedScalarFieldContainer[str]
    controls: _containers.RepeatedScalarFieldContainer[str]
    times_estimated: bool
    def __init__(self, name: _Optional[str] = ..., engine: _Optional[str] = ..., languages: _Optional[_Iterable[str]] = ..., sample_rate_hz: _Optional[int] = ..., model_version: _Optional[str] = ..., speakers: _Optional[_Iterable[str]] = ..., styles: _Optional[_Iterable[str]] = ..., emotions: _Optional[_Iterable[str]] = ..., controls: _Optional[_Iterable[str]] = ..., times_estimated: bool = ...) -> None: ...
