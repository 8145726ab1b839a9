"""A voice whose engine runs in a worker process."""

import contextlib
import hashlib
import json
import logging
import random
import time
import weakref
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from queue import Empty
from typing import Any

import numpy as np

from firstword import languages
from firstword.audio import NO_AUDIO, Floats
from firstword.audio.joins import AUDIBLE
from firstword.audio.level import steady_gain
from firstword.engines.engine import Delivery, EngineSettings, Span, Voice
from firstword.engines.hosted.supervisor import Supervisor, Task
from firstword.engines.hosted.voice_file import VoiceFile, read_voice_file
from firstword.engines.sample_texts import sample_segments
from firstword.engines.word_times import estimated_spans
from firstword.errors import FirstwordError, Status
from firstword.phonemes.transcription import NO_TRANSCRIPTION, Sound, Transcription
from firstword.runtimes import Device, StepControl
from firstword.text.segments import Segment

log = logging.getLogger(__name__)

LEAST_PIECE_SECONDS = 0.2  # Of audio that is already here: the first is not held up by the rest.
# A segment's audio may take this long, plus this for each byte of its text, at its own pace.
RUNAWAY_SECONDS, RUNAWAY_SECONDS_PER_BYTE = 30, 0.5


@dataclass(eq=False)
class HostedSpeech:
    """It changes only during a step, so it cannot end between two."""

    task: Task
    weights: list[int]  # How long each word is.
    expected: int  # Samples of sound, going by the text.
    held: Floats = field(default_factory=NO_AUDIO.copy)  # Here, and not yet handed on.
    received: int = 0
    sound: Span | None = None  # From the first audible sample so far to the last.
    complete: bool = False
    unread: set[int] = field(default_factory=set)  # Words that the model gave up on.
    cause: str = ""  # Why it did.
    sounds: Sequence[Sound] = ()

    @property
    def transcription(self) -> Transcription:
        silent = self.complete and not self.sound
        unread = range(len(self.weights)) if silent else sorted(self.unread)
        return replace(NO_TRANSCRIPTION, unread_words=tuple(unread))

    @property
    def remaining(self) -> int:
        to_come = 0 if self.complete else max(1, self._ends[1] - self.received)
        return len(self.held) + to_come

    @property
    def word_spans(self) -> Sequence[Span]:
        start, end = self._ends
        weights = [weight * (word not in self.unread) for word, weight in enumerate(self.weights)]
        return [(start + a, start + b) for a, b in estimated_spans(weights, end - start)]

    @property
    def _ends(self) -> Span:
        start, end = self.sound or (self.received, self.received)
        return start, end if self.complete else max(end, start + self.expected)

    def add(self, audio: Floats) -> None:
        if (audible := np.abs(audio) > AUDIBLE).any():
            start = self.sound[0] if self.sound else self.received + int(audible.argmax())
            self.sound = start, self.received + len(audio) - int(audible[::-1].argmax())
        self.held = np.concatenate([self.held, audio]) if len(self.held) else audio
        self.received += len(audio)


class HostedEngine:
    """Dropping it ends its worker."""

    def __init__(self, path: Path, settings: EngineSettings) -> None:
        file = read_voice_file(path, settings)
        log.info("Loading %s on %s, which may download its model", file.name, file.engine)
        # A device of its own, so that waiting for the worker holds up no other voice.
        self.device = Device(f"hosted-{file.name}", workers=1)
        self._gain, self._samples_per_byte = 1.0, 0.0
        self._supervisor = Supervisor(file)
        close = weakref.finalize(self, self._supervisor.close)
        try:
            self.voice = _voice(file, self._supervisor.loaded.result())
            self._calibrate()
        except (FirstwordError, OSError) as error:
            close()
            raise FirstwordError(f"cannot load {path}: {error}", Status.UNAVAILABLE) from error

    def begin(self, segment: Segment, delivery: Delivery) -> HostedSpeech:
        voice, text = self.voice, segment.spoken_form
        seed = random.getrandbits(32) if delivery.seed is None else delivery.seed
        edges = [0, *(word.spoken_start for word in segment.words[1:]), len(text)]
        job = {
            "words": [text[start:end] for start, end in pairwise(edges)],
            "language": _closest(delivery.language, voice.languages) or voice.languages[0],
            "speaker": delivery.speaker or next(iter(voice.speakers), ""),
            "style": delivery.style,
            "emotion": dict(delivery.emotion),
            "speed": delivery.speed,
            "variation": delivery.variation,
            "seed": (seed ^ seed >> 32) & 0xFFFFFFFF,
        }
        # Bytes, because a Chinese character takes about as long to say as three letters.
        readings = (text[word.spoken_start : word.spoken_end] for word in segment.words)
        weights = [len(reading.encode(errors="replace")) + 1 for reading in readings]
        seconds = (RUNAWAY_SECONDS + RUNAWAY_SECONDS_PER_BYTE * sum(weights)) / delivery.speed
        task = Task(job, round(seconds * voice.sample_rate))
        expected = round(self._samples_per_byte * sum(weights) / delivery.speed)
        speech = HostedSpeech(task, weights, expected)
        weakref.finalize(speech, task.cancel)
        return speech

    def plan(self, speeches: Sequence[HostedSpeech], control: StepControl) -> None:
        for speech in speeches:
            # Waiting behind a segment that is still streaming would starve that one's listener.
            if not self._supervisor.submit(speech.task):
                self._receive(speech, control, None)

    def advance(
        self, speeches: Sequence[HostedSpeech], samples: int, control: StepControl
    ) -> list[Floats]:
        samples = max(samples, round(LEAST_PIECE_SECONDS * self.voice.sample_rate))
        pieces = []
        for speech in speeches:
            if not len(speech.held):
                self._receive(
                    speech, control, min(1.0, max(0.0, control.ends_at - time.monotonic()))
                )
            pieces.append(speech.held[:samples])
            speech.held = speech.held[samples:]
        return pieces

    def _receive(self, speech: HostedSpeech, control: StepControl, timeout: float | None) -> None:
        """Waits for a piece, and takes any others that are here with it."""
        results = speech.task.results
        control.interrupt = speech.task.cancel
        control.check()
        with contextlib.suppress(Empty):
            while not speech.complete:
                result, timeout = results.get(timeout=timeout), 0
                control.check()
                if isinstance(result, FirstwordError):
                    raise result
                if result:
                    speech.add(result.audio * self._gain)
                    speech.complete = result.last
                    speech.unread.update(result.unread)
                    speech.cause = result.cause or speech.cause

    def _calibrate(self) -> None:
        """Finds the voice's level and pace from two sentences, which also warms it."""
        delivery = Delivery(self.voice.languages[0], seed=0)
        speeches = []
        for segment in sample_segments(delivery.language)[:2]:
            speeches.append(speech := self.begin(segment, delivery))
            self._supervisor.submit(speech.task)
            while not speech.complete:
                self._receive(speech, StepControl(), None)
            if speech.cause:
                raise FirstwordError(
                    f"it failed on plain text ({speech.cause}): check the model and the device"
                )
        audio = np.concatenate([speech.held for speech in speeches])
        if np.abs(audio).max(initial=0) < 1e-4:
            raise FirstwordError("it makes only silence: check the model and the language")
        self._gain = steady_gain([audio])
        sounds = [np.flatnonzero(np.abs(s.held) * self._gain > AUDIBLE) for s in speeches]
        samples = sum(int(sound[-1] - sound[0]) for sound in sounds if len(sound))
        self._samples_per_byte = samples / sum(sum(speech.weights) for speech in speeches)
        task = speeches[0].task
        self._supervisor.warm_up = partial(Task, task.job, task.most_samples)


def _voice(file: VoiceFile, said: dict[str, Any]) -> Voice:
    clips = [(Path(clip["path"]).name, clip["transcript"]) for clip in file.order["clips"].values()]
    sources = json.dumps([file.engine, file.order["settings"], clips, said["versions"]])
    voice = Voice(
        file.name,
        file.engine,
        tuple(said["languages"]),
        said["sample_rate"],
        hashlib.sha256(sources.encode()).hexdigest()[:12],
        _first(file.speaker, said["speakers"], "speaker"),
        times_estimated=True,
        styles=tuple(said["styles"]),
        emotions=tuple(said["emotions"]),
        controls=tuple(said["controls"]),
    )
    language = _closest(file.language, voice.languages) or file.language
    return replace(voice, languages=_first(language, voice.languages, "language"))


def _first(chosen: str, offered: Sequence[str], what: str) -> tuple[str, ...]:
    """The voice file's choice goes first, which makes it the default."""
    if chosen and chosen not in offered:
        remedy = f"use one of {', '.join(offered)}" if offered else "leave it out"
        raise FirstwordError(f"the engine has no {what} {chosen!r}: {remedy}")
    return tuple(sorted(offered, key=lambda name: name != chosen))


def _closest(language: str, offered: Sequence[str]) -> str | None:
    """The same tag, or else the first of the same language."""
    tag = language.lower().replace("_", "-")
    family = [own for own in offered if languages.primary(own) == languages.primary(tag)]
    return min(family, key=lambda own: own.lower() != tag, default=None)
