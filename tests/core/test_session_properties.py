"""Whatever a client does, and whenever steps and reads happen, the contract's order holds."""

import re

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from firstword.core.events import Audio, Ended, EndReason, Flushed, Started, TimedSegment
from firstword.core.requests import Cancel, Finish, Flush, Start
from tests.core.rig import Rig
from tests.fakes import FakeEngine

IDS = st.sampled_from("abcd")
DELTAS = st.sampled_from(["Hi", " there", ", ", ". ", " ", "", "🎉", "**", "\n\n", " explode"])
TAGS = st.sampled_from(['<break time="1s"/>', '<mark name="m"/>'])
STARTS = st.sampled_from(
    [Start(), Start(max_lead_ms=200), Start(speed=9), Start(sample_rate_hz=9000)]
)


class SessionMachine(RuleBasedStateMachine):
    starts_early = False

    def __init__(self):
        super().__init__()
        self.rig = Rig(FakeEngine(starts_early=self.starts_early), cache_bytes=100_000)
        self.texts, self.flushes, self.closed = {}, {}, set()

    def has_ended(self, identifier):
        return identifier in self.rig.session._ended

    def send(self, identifier, request):
        if isinstance(request, Start) and self.has_ended(identifier):
            return  # It would be answered, as a second utterance under the same id.
        self.texts.setdefault(identifier, "")
        if identifier not in self.closed and isinstance(request, str):
            self.texts[identifier] += request
        if identifier not in self.closed and isinstance(request, Flush):
            self.flushes.setdefault(identifier, []).append(len(self.texts[identifier]))
        if isinstance(request, Finish):
            self.closed.add(identifier)
        self.rig.send(identifier, request)

    @rule(identifier=IDS, deltas=st.lists(DELTAS, min_size=1, max_size=5))
    def text(self, identifier, deltas):
        for delta in deltas:
            self.send(identifier, delta)

    @rule(identifier=IDS, request=STARTS | st.sampled_from([Flush(), Finish()]))
    def control(self, identifier, request):
        self.send(identifier, request)

    @rule(identifier=IDS | st.just(""), played_ms=st.none() | st.integers(0, 2000))
    def cancel(self, identifier, played_ms):
        if identifier:
            self.texts.setdefault(identifier, "")
        self.rig.send(identifier, Cancel(played_ms))

    @rule(identifier=IDS, tag=TAGS)
    def tag(self, identifier, tag):
        self.send(identifier, tag)

    @rule(full=st.booleans())
    def load(self, full):
        self.rig.full = full

    @rule(steps=st.integers(0, 4), reads=st.integers(0, 4))
    def work(self, steps, reads):
        for _ in range(steps):
            self.rig.step()
        for _ in range(reads):
            self.rig.read()

    @rule(seconds=st.sampled_from([0, 0.1, 2]), reading=st.booleans())
    def wait(self, seconds, reading):
        self.rig.wait(seconds, reading=reading)

    @invariant()
    def events_come_in_order(self):
        for events in self.rig.events.values():
            kinds = [type(event) for event in events if not isinstance(event, Flushed)]
            assert Ended not in [type(event) for event in events[:-1]]
            assert Started not in kinds[1:]
            if Audio in kinds:
                assert kinds[:2] == [Started, TimedSegment]

    def teardown(self):
        self.rig.session.finish_all(self.rig.now)
        self.rig.advance()
        self.rig.wait(1000)
        assert self.rig.session.idle
        assert len(self.rig.reports) == len(self.texts)
        self.events_come_in_order()
        for identifier, text in self.texts.items():
            ended, events = self.rig.end(identifier), self.rig.events[identifier]
            assert text.startswith(ended.heard_text)
            assert abs(ended.audio_ms - self.rig.seconds(identifier) * 1000) < 1.01
            if ended.reason is EndReason.COMPLETED:
                assert ended.heard_text == text
                letters = [c for c in "".join(self.rig.spoken(identifier)) if c.isalpha()]
                assert letters == [c for c in re.sub("<.*?>", "", text) if c.isalpha()]
                offsets = [event.text_end for event in events if isinstance(event, Flushed)]
                expected = self.flushes.get(identifier, [])
                assert offsets[: len(expected)] == expected


class EarlySessionMachine(SessionMachine):
    starts_early = True


TestSession, TestEarlySession = SessionMachine.TestCase, EarlySessionMachine.TestCase
TestSession.settings = settings(max_examples=200, stateful_step_count=30)
TestEarlySession.settings = TestSession.settings
