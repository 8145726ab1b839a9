"""The hibari engine."""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import onnxruntime

from firstword.audio import NO_AUDIO, Floats
from firstword.engines.choosing import chosen_backend
from firstword.engines.early import Filler
from firstword.engines.engine import Delivery, EngineSettings, Voice
from firstword.engines.hibari.catalogue import VoiceFile
from firstword.engines.hibari.frames import HOP, SAMPLE_RATE, any_seed
from firstword.engines.hibari.networks import Networks, Script
from firstword.engines.hibari.speech import HibariSpeech
from firstword.engines.hibari.timing import with_gaps_owned
from firstword.engines.prepared import Prepared, prepare
from firstword.engines.prosody import id_rates, id_semitones
from firstword.phonemes.hibari import HibariPhonemiser
from firstword.runtimes import StepControl
from firstword.runtimes.backends import Backend
from firstword.runtimes.cpus import cpu_description
from firstword.runtimes.memory import expect_tensors
from firstword.text.segments import Ending, Segment

log = logging.getLogger(__name__)

BUILDER_VERSION = 5  # Raise it with any change to what is prepared.
PREPARE = "firstword.engines.hibari.prepare"
CONTROLS = ("speed", "seed", "phonemes", "rate", "pitch", "phoneme_times")
STEP_BYTES = 8 << 20  # About what a step allocates and frees.
LEAST_STEP = 6 * HOP  # Less costs nearly as much.
QUIET_OPENING = 5 * HOP  # It is trimmed away, and a second pass to make up for it would be dear.


class HibariEngine:
    def __init__(self, file: VoiceFile, settings: EngineSettings) -> None:
        with ThreadPoolExecutor(1) as beside:  # A first start prepares the graphs meanwhile.
            phonemiser = beside.submit(HibariPhonemiser, file.language)
            graphs, backend = _prepare(file, settings)
            self.networks = Networks(graphs.folder, graphs.facts["margins"], backend)
        self.gain: float = graphs.facts["gain"]
        self._slack: int = graphs.facts["slack"]
        self._phonemiser = phonemiser.result()
        expect_tensors(STEP_BYTES)
        self._filler = Filler(self._phonemiser, file.language)
        log.info("%s runs on %s", file.name, backend)
        self.device = backend.steps_on
        self.voice = Voice(
            file.name,
            "hibari",
            (file.language,),
            SAMPLE_RATE,
            file.digest[:12],
            controls=CONTROLS,
            starts_early=True,
        )

    def begin(self, segment: Segment, delivery: Delivery) -> HibariSpeech:
        seed = any_seed() if delivery.seed is None else delivery.seed
        speech = HibariSpeech(delivery, seed, self._slack)
        self.revise(speech, segment)
        return speech

    def revise(self, speech: HibariSpeech, segment: Segment) -> None:
        delivery = speech.delivery
        reading = with_gaps_owned(self._phonemiser.transcribe(segment, delivery.language))
        speech.words, speech.is_open = len(segment.words), segment.ending is Ending.OPEN
        speech.transcription = reading = self._filler.after(reading) if speech.is_open else reading
        rates, semitones = (of(segment, reading, delivery) for of in (id_rates, id_semitones))
        speech.script = Script(reading.ids, rates, semitones)
        if not speech.plan:
            speech.word_spans = [(0, 0)] * speech.words

    def plan(self, speeches: Sequence[HibariSpeech], control: StepControl) -> None:
        if speeches := [speech for speech in speeches if speech.script.ids]:
            plans = self.networks.plan([speech.script for speech in speeches], control)
            for speech, plan in zip(speeches, plans, strict=True):
                wanted = speech.adopt(plan)
                speech.run = self.networks.begin(speech.plan or plan, wanted, speech.seed)

    def commit(self, speech: HibariSpeech, words: int) -> None:
        speech.commit(words)

    def advance(
        self, speeches: Sequence[HibariSpeech], samples: int, control: StepControl
    ) -> list[Floats]:
        splices, samples = [speech.splice for speech in speeches], max(samples, LEAST_STEP)
        needs = [each.needs(samples + QUIET_OPENING * (not each.position)) for each in splices]
        runs = [speech.run for speech in speeches if speech.run]
        made = iter(self.networks.pipeline.advance(runs, max(needs), control))
        return [
            speech.splice.push(next(made) * self.gain, last=not speech.run.remaining)
            if speech.run
            else NO_AUDIO
            for speech in speeches
        ]


def _prepare(file: VoiceFile, settings: EngineSettings) -> tuple[Prepared, Backend]:
    # Whether int8 is right depends on the processor's instructions and the runtime's kernels.
    key = [BUILDER_VERSION, file.digest, cpu_description(), onnxruntime.__version__]
    label, builder = f"{file.name} (building its graphs)", f"{PREPARE}:build_graphs"
    graphs = prepare(settings.cache_dir, file.name, key, builder, label, model=file.model)
    if settings.device == "cpu" and settings.runtime is None and not settings.exact:
        # OpenVINO gains only at fixed lengths, and would cost seconds at a first start.
        return graphs, Backend(int8=graphs.facts["int8"])
    return graphs, chosen_backend(file.name, graphs, settings, f"{PREPARE}:choose_backend")
