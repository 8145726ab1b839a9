"""A session on virtual time, whose steps run when the test says."""

from collections import defaultdict

from firstword.core.cache import PhraseCache
from firstword.core.events import Audio, Ended, TimedSegment
from firstword.core.narration import run_step
from firstword.core.session import Session
from firstword.core.voices import LoadedVoice, Voices
from firstword.errors import FirstwordError, Status
from firstword.runtimes import StepControl
from tests.fakes import FakeEngine


class Rig:
    def __init__(self, *engines, cache_bytes=0):
        self.engine, *_ = engines = engines or [FakeEngine()]
        self.voices = Voices([LoadedVoice(engine) for engine in engines])
        self.cache = PhraseCache(cache_bytes)
        self.session = Session(self)
        self.now, self.full, self.running = 100.0, False, None
        self.log, self.reports = [], []
        self.events = defaultdict(list)

    def admit(self, voice, now):
        if self.full:
            raise FirstwordError("full", Status.RESOURCE_EXHAUSTED)

    def shared(self, voice):
        return False

    def ended(self, report, narration):
        self.reports.append(report)

    def send(self, identifier, *requests):
        for request in requests:
            self.session.handle(identifier, request, self.now)
            self.session.advance(self.now)

    def step(self):
        """Begins a step, or ends the one that is running. False if there is none to do."""
        if self.running:
            run_step([self.running], 0.3, StepControl())
            self.session.end_step(self.running, self.now)
            self.running = None
        elif self.session.demand():
            self.running = self.session.begin_step()
        else:
            return False
        self.session.advance(self.now)
        return True

    def read(self):
        if item := self.session.next_event(self.now):
            self.log.append((self.now, *item))
            self.events[item[0]].append(item[1])
            self.session.advance(self.now)
        return bool(item)

    def wait(self, seconds=0.0, *, reading=True):
        """Lets time pass, waking only when the session has asked to."""
        end = self.now + seconds
        while True:
            while (reading and self.read()) or self.step():
                pass
            send_at = self.session.send_at(self.now) if reading else end
            if self.now >= end and self.session.wake_at(self.now) > self.now:
                return
            self.now = min(end, send_at, self.session.wake_at(self.now))
            self.session.advance(self.now)

    def spoken(self, identifier):
        return [e.spoken_form for e in self.events[identifier] if isinstance(e, TimedSegment)]

    def seconds(self, identifier):
        return sum(e.seconds for e in self.events[identifier] if isinstance(e, Audio))

    def end(self, identifier):
        (ended,) = (e for e in self.events[identifier] if isinstance(e, Ended))
        return ended

    def speakers(self):
        """Whose audio came, in order, with repeats merged."""
        ids = [identifier for _, identifier, event in self.log if isinstance(event, Audio)]
        return [each for index, each in enumerate(ids) if ids[index - 1 : index] != [each]]
