"""The Piper engine."""

import hashlib
import logging
import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from firstword.audio import NO_AUDIO, Floats
from firstword.engines.choosing import chosen_backend, runtime_versions
from firstword.engines.early import Filler
from firstword.engines.engine import CONTROLS, Delivery, EngineSettings, Voice
from firstword.engines.piper.catalogue import VoiceFiles, speaker_names
from firstword.engines.piper.config import read_config
from firstword.engines.piper.networks import PublishedNetwork, Script, StreamedNetwork
from firstword.engines.piper.speech import PiperSpeech
from firstword.engines.prepared import Prepared, prepare
from firstword.engines.prosody import id_rates
from firstword.errors import FirstwordError
from firstword.languages import primary
from firstword.phonemes.piper import PiperPhonemiser
from firstword.runtimes import StepControl
from firstword.runtimes.backends import plain_backend
from firstword.runtimes.cpus import cpu_description
from firstword.text.segments import Ending, Segment

log = logging.getLogger(__name__)

BUILDER_VERSION = 9  # Raise it with any change to what is prepared.
PREPARE = "firstword.engines.piper.prepare"
STREAMED_CONTROLS = (*CONTROLS, "rate", "phoneme_times")
PUBLISHED_CONTROLS = tuple(control for control in CONTROLS if control != "seed")


class PiperEngine:
    def __init__(self, files: VoiceFiles, settings: EngineSettings) -> None:
        backend = plain_backend(settings.runtime, settings.device)
        name = files.model.stem
        self._config, language = read_config(files.config)
        self._phonemiser = PiperPhonemiser(self._config, language)
        speakers = speaker_names(self._config.num_speakers, self._config.speaker_id_map)
        self._speakers = {speaker: index for index, speaker in enumerate(speakers)}
        key = [BUILDER_VERSION, files.digest, hashlib.sha256(files.config.read_bytes()).hexdigest()]
        sources = {"model": files.model, "config": files.config}
        builder, label = f"{PREPARE}:build_graphs", f"{name} (building its graphs)"
        graphs = prepare(settings.cache_dir, name, key, builder, label, **sources)
        self._gain: float = graphs.facts["gain"]
        self._network: StreamedNetwork | PublishedNetwork
        if reason := graphs.facts.get("unrecognised"):
            if not backend.runs_any_graph:
                raise FirstwordError(
                    f"torch cannot run {name} ({reason}): use --device cpu, with no --runtime"
                )
            log.warning("%s will speak a segment at a time, which starts later: %s", name, reason)
            self._network = PublishedNetwork(files.model)
        else:
            backend = chosen_backend(name, graphs, settings, f"{PREPARE}:choose_backend")
            if backend.runtime == "onnx":
                backend = replace(backend, precompiled=_one_core_forms(files, graphs, settings))
            log.info("%s runs on %s", name, backend)
            self._network = StreamedNetwork(graphs.folder, graphs.facts["stages"], backend)
        early = not reason and primary(language) == "en"  # The only language that was checked.
        self._filler = Filler(self._phonemiser, language) if early else None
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
            starts_early=early,
            aliases=files.aliases,
        )

    def begin(self, segment: Segment, delivery: Delivery) -> PiperSpeech:
        script = Script(
            (),
            self._speakers.get(delivery.speaker, self._config.default_speaker_id),
            self._config.length_scale,
            delivery.speed,
            self._config.noise_scale * delivery.variation,
            self._config.noise_w_scale * delivery.variation,
            random.getrandbits(64) if delivery.seed is None else delivery.seed,
        )
        speech = PiperSpeech(delivery, script)
        self.revise(speech, segment)
        return speech

    def revise(self, speech: PiperSpeech, segment: Segment) -> None:
        reading = self._phonemiser.transcribe(segment, speech.delivery.language)
        speech.words, speech.is_open = len(segment.words), segment.ending is Ending.OPEN
        if speech.is_open and self._filler:
            reading = self._filler.after(reading)
        rates = id_rates(segment, reading, speech.delivery)
        speech.transcription = reading
        speech.script = replace(
            speech.script, ids=reading.ids, rates=() if rates is None else rates.tolist()
        )

    def plan(self, speeches: Sequence[PiperSpeech], control: StepControl) -> None:
        network, speeches = self._network, [speech for speech in speeches if speech.script.ids]
        if isinstance(network, PublishedNetwork):
            for speech in speeches:
                speech.audio, ids = network.render(speech.script, control), len(speech.script.ids)
                speech.said = speech.transcription
                speech.durations = [len(speech.audio) // ids] * ids
        elif speeches:
            plans = network.plan([speech.script for speech in speeches], control)
            for speech, latest in zip(speeches, plans, strict=True):
                plan = speech.adopt(latest, network.samples_per_frame)
                speech.run = network.begin(plan, speech.script, speech.splice.position)

    def commit(self, speech: PiperSpeech, words: int) -> None:
        speech.commit(words)

    def advance(
        self, speeches: Sequence[PiperSpeech], samples: int, control: StepControl
    ) -> list[Floats]:
        if isinstance(self._network, PublishedNetwork):
            pieces = [speech.audio * self._gain for speech in speeches]
            for speech in speeches:
                speech.audio = NO_AUDIO
            return pieces
        needs = max(speech.splice.needs(samples) for speech in speeches)
        made = iter(self._network.advance([s.run for s in speeches if s.run], needs, control))
        return [
            speech.splice.push(next(made) * self._gain, last=not speech.run.remaining)
            if speech.run
            else NO_AUDIO
            for speech in speeches
        ]


def _one_core_forms(
    files: VoiceFiles, graphs: Prepared, settings: EngineSettings
) -> tuple[Path, ...]:
    name, builder = files.model.stem, "firstword.engines.piper.one_core:build_forms"
    key = [graphs.folder.name, cpu_description(), runtime_versions()]
    label, sources = (
        f"{name} (timing its convolutions)",
        {"graphs": graphs.folder, "model": files.model},
    )
    return tuple(
        prepare(
            settings.cache_dir, f"{name}-forms", key, builder, label, **sources
        ).folder.iterdir()
    )
