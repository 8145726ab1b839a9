"""What every engine does. To add one, implement `Engine` and name it in `engines.loading`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TypeVar

from firstword.audio import Floats
from firstword.phonemes.transcription import Sound, Transcription
from firstword.runtimes import Device, StepControl
from firstword.text.segments import Segment

Span = tuple[int, int]

# As in the proto's `Voice`, which also has "pitch", "rate" and "phoneme_times" for the engines that
# can do those, and "volume", which needs nothing of an engine.
CONTROLS = ("speed", "variation", "seed", "phonemes", "any_language")


@dataclass(frozen=True)
class EngineSettings:
    cache_dir: Path
    exact: bool = False
    runtime: str | None = None  # None: the fastest for this machine.
    device: str = "cpu"
    fit: bool = False  # Also do the preparation that takes minutes.
    compile: bool = False  # On a GPU, also try `torch.compile`, which takes minutes at first.


@dataclass(frozen=True)
class Voice:
    name: str
    engine: str
    languages: tuple[str, ...]  # BCP 47. The first is its own.
    sample_rate: int
    model_version: str
    speakers: tuple[str, ...] = ()
    times_estimated: bool = False  # The model gives no durations.
    styles: tuple[str, ...] = ()
    emotions: tuple[str, ...] = ()
    controls: tuple[str, ...] = CONTROLS  # Those that it honours.
    starts_early: bool = False  # Its engine is an `EarlyEngine`, and passes the gate as one.
    aliases: tuple[str, ...] = ()  # Former names, which a request may also use.
    most_ids: int = 900  # A segment with a longer transcription is split before it is planned.


@dataclass(frozen=True)
class Delivery:
    """How to say it. With the voice and the segment, this is all that changes the audio."""

    language: str
    speaker: str = ""  # Empty: its default.
    speed: float = 1.0
    variation: float = 1.0
    seed: int | None = None
    style: str = ""
    emotion: tuple[tuple[str, float], ...] = ()  # Names and strengths, sorted.
    pitch_semitones: float = 0.0


class Speech(Protocol):
    """A segment being spoken. It owns all of its state, so dropping it frees everything."""

    @property
    def transcription(self) -> Transcription:
        """Empty from an engine that reads the text for itself."""

    @property
    def sounds(self) -> Sequence[Sound]:
        """Once planned, from a voice with "phoneme_times". It is read only if a client asks."""

    @property
    def word_spans(self) -> Sequence[Span]:
        """Once planned: where each of the segment's words is, in samples."""

    @property
    def remaining(self) -> int:
        """Once planned: the samples still to come. It may be an estimate, but 0 is the end."""


S = TypeVar("S", bound=Speech)


class Engine(Protocol[S]):
    """One loaded voice. Workers call it at the same time, but never with the same speech.

    `StepControl.abort` makes a call raise `AbortedError`, after which its speeches are dropped.
    """

    @property
    def voice(self) -> Voice: ...

    @property
    def device(self) -> Device: ...

    def begin(self, segment: Segment, delivery: Delivery) -> S:
        """Does the text work. No text makes it raise: it leaves out what it cannot read."""

    def plan(self, speeches: Sequence[S], control: StepControl) -> None:
        """Does the work that needs a whole segment and cannot be cut into steps."""

    def advance(self, speeches: Sequence[S], samples: int, control: StepControl) -> list[Floats]:
        """The next audio of each unfinished speech, at the voice's steady level.

        That is about `samples` or more, unless the speech ends or `control.over` comes first: then
        it may be none. The audio does not depend on how it is asked for.
        """


class EarlyEngine(Engine[S], Protocol[S]):
    """An engine that can begin a segment whose end has not arrived.

    `begin` also takes an open segment, which `plan` plans with a filler after it. Such a speech has
    spans and sounds for the segment's own words alone, and nothing `remaining` until a `commit`.
    """

    def commit(self, speech: S, words: int) -> None:
        """Fixes the first `words` of a planned, open speech, which has at least one word more.

        Its audio may then advance to where the next word starts, and `remaining` counts to there.
        """

    def revise(self, speech: S, segment: Segment) -> None:
        """Does the text work for a later look at the same segment, which may now be closed.

        It is called with nothing `remaining`, and `plan` follows, which brings its transcription
        up to date. The committed words keep their spans and sounds, and the audio goes on from
        where it stopped, with no seam.
        """
