"""Where a client's player is, if it plays what it is sent at once and in real time."""

import math
from collections import deque
from dataclasses import dataclass


@dataclass(slots=True)
class _Stretch:
    utterance_id: str
    start: float
    end: float


class PlaybackClock:
    """A stream has one, which all of its utterances share, as they share the player."""

    def __init__(self) -> None:
        self._unplayed: deque[_Stretch] = deque()
        self.dry_at = -math.inf  # When the player will have played all that it was sent.

    def lead(self, now: float) -> float:
        """Seconds sent and not yet played."""
        return max(0.0, self.dry_at - now)

    def unplayed(self, utterance_id: str, now: float) -> float:
        return sum(
            max(0.0, stretch.end - max(now, stretch.start))
            for stretch in self._unplayed
            if stretch.utterance_id == utterance_id
        )

    def send(self, utterance_id: str, seconds: float, now: float) -> None:
        while self._unplayed and self._unplayed[0].end <= now:
            self._unplayed.popleft()
        start = max(now, self.dry_at)
        self.dry_at = start + seconds
        if self._unplayed and self._unplayed[-1].utterance_id == utterance_id:
            self._unplayed[-1].end = self.dry_at
        else:
            self._unplayed.append(_Stretch(utterance_id, start, self.dry_at))

    def discard(self, utterance_id: str, now: float) -> None:
        """The client has dropped an utterance's audio, or with an empty id all of it."""
        stretches, self._unplayed = self._unplayed, deque()
        self.dry_at = min(self.dry_at, now)
        for stretch in stretches:
            if utterance_id not in ("", stretch.utterance_id) and stretch.end > now:
                self.send(stretch.utterance_id, stretch.end - max(now, stretch.start), now)
