"""An utterance's events that have been made and not yet sent."""

from collections import deque
from collections.abc import Iterable

from firstword.core.events import Audio, Event, Started, TimedSegment

# Work stops with this much audio unsent, which bounds what a paced or absent reader costs.
MOST_SECONDS, RESUME_SECONDS = 4.0, 3.0


class Outbox:
    def __init__(self, started: Started, joinable: float) -> None:
        self._started, self._joinable = started, joinable
        self.events: deque[Event] = deque()
        self.started = False  # Whether `Started` has been posted.
        self.seconds = 0.0
        self.full = False

    def start(self) -> None:
        if not self.started:
            self.started = True
            self.events.append(self._started)

    def post(self, events: Iterable[Event]) -> None:
        for event in events:
            if isinstance(event, Audio):
                self.seconds += event.seconds
                event = self._joined(event)
            elif isinstance(event, TimedSegment):
                self.start()  # Symbols and breaks can be speech without a letter.
            self.events.append(event)
        self.full |= self.seconds > MOST_SECONDS

    def take(self) -> Event:
        event = self.events.popleft()
        if isinstance(event, Audio):
            self.seconds = max(0.0, self.seconds - event.seconds) if self.events else 0.0
            self.full &= self.seconds > RESUME_SECONDS
        return event

    def _joined(self, audio: Audio) -> Audio:
        """With the audio before it, if that is unsent. A message costs more than its bytes do."""
        last = self.events[-1] if self.events else None
        if not isinstance(last, Audio) or last.seconds + audio.seconds > self._joinable:
            return audio
        self.events.pop()
        return Audio(last.data + audio.data, last.seconds + audio.seconds)
