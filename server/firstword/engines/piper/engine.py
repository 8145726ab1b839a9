"""The Piper engine."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import dataclass

from firstword.audio import NO_AUDIO, Floats
from firstword.engines.choosing import chosen_backend
from firstword.engines.engine import CONTROLS, Delivery, EngineSettings, Span, Voice
from firstword.engines.pipeline import Run
from firstword.engines.piper.catalogue import VoiceFiles, speaker_names, voices_folder
from firstword.engines.piper.config import read_config
from firstword.engines.piper.networks import PublishedNetwork, Script, StreamedNetwork
from firstword.engines.prepared import prepare
from firstword.engines.word_times import word_spans
from firstword.errors import FirstwordError
from firstword.phonemes.piper import PiperPhonemiser
from firstword.phonemes.transcription import Sound, Transcription
from firstword.runtimes import StepControl
from firstword.runtimes.backends import plain_backend
from firstword.text.segments import Segment

log = logging.getLogger(__name__)

BUILDER_VERSION = 8  # Raise it with any change to what is prepared.
PREPARE = "firstword.engines.piper.prepare"
STREAMED_CONTROLS = CONTROLS
PUBLISHED_CONTROLS = tuple(control for control in CONTROLS if control != "seed")


@dataclass
class PiperSpeech:
    script: Script
    transcription: Transcription
    words: int
    word_spans: Sequence[Span] = ()
    sounds: Sequence[Sound] = ()
    run: Run | None = None
    audio: Floats | None = None  # What is left of it, from a voice that cannot be streamed.

    @property
    def remaining(self) -> int:
        return self.run.remaining if self.run else 0 if self.audio is None else len(self.audio)


class PiperEngine:
    def __init__(self, files: VoiceFiles, settings: EngineSettings) -> None:
        backend = plain_backend(settings.runtime, settings.device)
        name, downloads = files.model.stem, voices_folder(settings.cache_dir)
        self._config, language = read_config(files.config)
        self._phonemiser = PiperPhonemiser(self._config, language, downloads)
        speakers = speaker_names(self._config.num_speakers, self._config.speaker_id_map)
        self._speakers = {speaker: index for index, speaker in enumerate(speakers)}
        key = [BUILDER_VERSION, files.digest, hashlib.sha256(files.config.read_bytes()).hexdigest()]
        sources = {"model": files.model, "config": files.config, "downloads": downloads}
        builder, label = f"{PREPARE}:build_graphs", f"{name} (building its graphs)"
        graphs = prepare(settings.cache_dir, name, key, builder, label, **sources)
        self._gain: float = graphs.facts["gain"]
        self._network: StreamedNetwork | PublishedNetwork
        if reason := graphs.facts.get("unrecognised"):
            if backend.runtime == "torch":
                raise FirstwordError(
                    f"torch cannot run {name} ({reason}): use --device cpu, with no --runtime"
                )
            log.warning("%s will speak a segment at a time, which starts later: %s", name, reason)
            self._network = PublishedNetwork(files.model)
        else:
            backend = chosen_backend(name, graphs, settings, f"{PREPARE}:choose_backend")
            log.info("%s runs on %s", name, backend)
            self._network = StreamedNetwork(graphs.folder, graphs.facts["stages"], backend)
        self.device = backend.steps_on
        self.voice = Voice(
            name,
            "piper",
            (language,),
            self._config.sample_rate,
            files.digest[:12],
            speakers,
            times_estimated=bool(reason),
            controls=PUBLISHED_CONTROLS if reason else STREAMED_CONTROLS,
        )

    def begin(self, segment: Segment, delivery: Delivery) -> PiperSpeech:
        transcription = self._phonemiser.transcribe(segment, delivery.language)
        script = Script(
            transcription.ids,
            self._speakers.get(delivery.speaker, self._config.default_speaker_id),
            self._config.length_scale,
            delivery.speed,
            self._config.noise_scale * delivery.variation,
            self._config.noise_w_scale * delivery.variation,
            delivery.seed,
        )
        words = len(segment.words)
        return PiperSpeech(script, transcription, words, [(0, 0)] * words)

    def plan(self, speeches: Sequence[PiperSpeech], control: StepControl) -> None:
        speeches = [speech for speech in speeches if speech.script.ids]
        if isinstance(self._network, PublishedNetwork):
            for speech in speeches:
                speech.audio = self._network.render(speech.script, control)
                even = [len(speech.audio) // len(speech.transcription.owners)] * len(
                    speech.transcription.owners
                )
                speech.word_spans = word_spans(speech.transcription.owners, even, speech.words)
        elif speeches:
            plans = self._network.plan([speech.script for speech in speeches], control)
            for speech, (run, frames) in zip(speeches, plans, strict=True):
                samples = (frames * self._network.samples_per_frame).tolist()
                speech.run, speech.word_spans = (
                    run,
                    word_spans(speech.transcription.owners, samples, speech.words),
                )

    def advance(
        self, speeches: Sequence[PiperSpeech], samples: int, control: StepControl
    ) -> list[Floats]:
        if isinstance(self._network, PublishedNetwork):
            pieces = [NO_AUDIO if speech.audio is None else speech.audio for speech in speeches]
            for speech in speeches:
                speech.audio = None
        else:
            runs = [speech.run for speech in speeches if speech.run]
            pieces = self._network.advance(runs, samples, control)
        return [piece * self._gain for piece in pieces]
