"""When a segment may sound before its end has arrived, and how much of it. No clock.

A committed word can no longer profit from the text after it, so words are committed as late and as
few at a time as keeps the player fed.
"""

from collections.abc import Sequence
from dataclasses import dataclass

MOST_LOAD = 0.5  # Planning again and again is given up, above this share of capacity.
LEAST_DELTAS = 3  # Two gaps tell the pace well enough.
BURST_SECONDS = 0.025  # Deltas this close to the first may be one text that has already arrived.
PACE_WAIT_SECONDS = 0.07  # With fewer deltas than that by now, they are slow or large.
LONGEST_WAIT_SECONDS = 1.0
# To begin, the words that are ready must last this many gaps between deltas, since the next may
# take several. After a clause that is still playing, waiting is a pause too, so fewer will do.
GAPS_TO_BEGIN, GAPS_TO_GO_ON = 6.0, 1.5
LEAST_READY_SECONDS = 0.22
MARGIN_SECONDS = 0.06  # Audio is due at the player this long before it runs dry.
COMMIT_SECONDS, BUSY_COMMIT_SECONDS = 0.15, 1.0


@dataclass(frozen=True, slots=True)
class Commitment:
    """How many of an open segment's ready words to commit."""

    least_ready: float  # None, unless they last this many seconds.
    seconds: float  # Otherwise the fewest that last this long.

    def words(self, ends: Sequence[float]) -> int:
        """`ends` are the seconds of new audio that one, two and more words would give."""
        if not ends or ends[-1] < self.least_ready:
            return 0
        return next((n for n, end in enumerate(ends, 1) if end >= self.seconds), len(ends))


@dataclass(slots=True)
class DeltaPace:
    """How fast an utterance's text is arriving."""

    first_at: float | None = None
    last_at: float = 0.0
    count: int = 0
    usual_gap: float = 0.0

    def add(self, now: float, *, after_flush: bool) -> None:
        if self.first_at is None:
            self.first_at = now
        if self.count and not after_flush:
            gap = min(now - self.last_at, LONGEST_WAIT_SECONDS / 2)
            self.usual_gap += max(1 / self.count, 0.2) * (gap - self.usual_gap)
        self.count += 1
        self.last_at = now

    def known_at(self, waiting_since: float) -> float:
        """When there is enough to go by, for text that has been arriving since then."""
        return waiting_since + (BURST_SECONDS if self.count >= LEAST_DELTAS else PACE_WAIT_SECONDS)


def to_begin(pace: DeltaPace, now: float, waited: float, *, playing: bool) -> Commitment:
    if waited >= LONGEST_WAIT_SECONDS:
        return Commitment(0.0, COMMIT_SECONDS)
    gaps = GAPS_TO_GO_ON if playing else GAPS_TO_BEGIN
    ready = gaps * max(pace.usual_gap, now - pace.last_at)
    return Commitment(min(max(ready, LEAST_READY_SECONDS), LONGEST_WAIT_SECONDS), COMMIT_SECONDS)


def to_go_on(load: float) -> Commitment:
    return Commitment(0.0, COMMIT_SECONDS if load <= MOST_LOAD else BUSY_COMMIT_SECONDS)
