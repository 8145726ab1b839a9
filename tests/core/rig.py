"""A session on virtual time, whose steps run when the test says."""

from collections import defaultdict

import numpy as np

from firstword.core.admission import Pressure
from firstword.core.cache import CacheScope, PhraseCache
from firstword.core.events import Audio, Ended, TimedSegment
from firstword.core.requests import Cancel
from firstword.core.session import AdmissionWanted, Session
from firstword.core.step import run_step
from firstword.core.voices import LoadedVoice, Voices
from firstword.errors import FirstwordError, Status
from firstword.runtimes import StepControl
from tests.fakes import FakeEngine


class Rig:
    def __init__(self, *engines, cache_bytes=0, **offers):
        self.engine, *_ = engines = engines or [FakeEngine()]
        self.voices = Voices([LoadedVoice(engine) for engine in engines], **offers)
        self.cache = PhraseCache(cache_bytes)
        self.session = Session(CacheScope(self.cache, "rig"))
        self.now, self.running, self.pressure = 100.0, None, Pressure()
        self.full = False  # Or the names of the voices that have no room.
        self.log, self.reports = [], []
        self.events = defaultdict(list)

    def advance(self):
        while effects := self.session.advance(self.now, self.running, self.pressure):
            for effect in effects:
                if isinstance(effect, AdmissionWanted):
                    full = self.full is True or effect.voice.engine.voice.name in (self.full or ())
                    refusal = FirstwordError("full", Status.RESOURCE_EXHAUSTED) if full else None
                    self.session.answer(effect.utterance_id, refusal, self.now)
                else:
                    self.reports.append(effect.report)

    def send(self, identifier, *requests):
        for request in requests:
            if self.session.is_new(identifier) and not isinstance(request, Cancel):
                self.session.open(identifier, request, self.voices, self.now)
            else:
                self.session.handle(identifier, request, self.now)
            self.advance()

    def step(self):
        """Begins a step, or ends the one that is running. False if there is none to do."""
        speaker = self.session.speaker
        if self.running:
            run_step([self.running], 0.3, StepControl())
            self.session.collect(self.running)
            self.running = None
        elif speaker and speaker.demand(self.now, background=False):
            self.running = speaker.job
        else:
            return False
        self.advance()
        return True

    def read(self):
        if item := self.session.next_event(self.now):
            self.log.append((self.now, *item))
            self.events[item[0]].append(item[1])
            self.advance()
        return bool(item)

    def wait(self, seconds=0.0, *, reading=True):
        """Lets time pass, waking only when the session has asked to."""
        end = self.now + seconds
        while True:
            while (reading and self.read()) or self.step():
                pass
            send_at = self.session.send_at(self.now) if reading else end
            if self.now >= end and self.session.wake_at > self.now:
                return
            self.now = min(end, send_at, self.session.wake_at)
            self.advance()

    def segments(self, identifier):
        return [event for event in self.events[identifier] if isinstance(event, TimedSegment)]

    def spoken(self, identifier):
        return [segment.spoken_form for segment in self.segments(identifier) if segment.spoken_form]

    def samples(self, identifier):
        data = b"".join(e.data for e in self.events[identifier] if isinstance(e, Audio))
        return np.frombuffer(data, "<i2") / 32767

    def seconds(self, identifier):
        return sum(e.seconds for e in self.events[identifier] if isinstance(e, Audio))

    def end(self, identifier):
        (ended,) = (e for e in self.events[identifier] if isinstance(e, Ended))
        return ended

    def speakers(self):
        """Whose audio came, in order, with repeats merged."""
        ids = [identifier for _, identifier, event in self.log if isinstance(event, Audio)]
        return [each for index, each in enumerate(ids) if ids[index - 1 : index] != [each]]
