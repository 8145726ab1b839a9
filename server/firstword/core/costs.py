"""What a voice costs on this machine, measured as it speaks."""

import math
from dataclasses import dataclass

FADE_SECONDS = 0.8  # Five seconds after a busy spell, almost nothing is left of it.
BEST_WEIGHT_SECONDS = 0.15  # The best sustained figure counts as much as this much recent work.
SUSTAINED_SHARE = 0.1  # Of an average's memory, which must be filled before it can be the best.
# A step counts for at most this many times what was expected, and this much more. So a frozen
# process leaves no mark, while a host that has really slowed is believed within a few steps.
OUTLIER_FACTOR, OUTLIER_SECONDS = 4.0, 0.1


@dataclass(frozen=True, slots=True)
class Usage:
    """What one step took and gave, over all of its streams."""

    plan_seconds: float = 0.0  # With the text work.
    advance_seconds: float = 0.0
    characters: int = 0  # Planned.
    planned_audio_seconds: float = 0.0
    audio_seconds: float = 0.0


class Estimate:
    """Seconds for a unit of work: as lately measured, fading to the best ever sustained."""

    def __init__(self, memory: float) -> None:
        """`memory` is how many units the sustained average looks back over."""
        self._memory = memory
        self._best = self._average_seconds = self._average_units = 0.0
        self._recent_seconds = self._recent_units = 0.0
        self._measured_at = -math.inf

    def at(self, now: float) -> float:
        if not self._best:
            return 0.0
        kept = self._kept(now)
        seconds = self._recent_seconds * kept + BEST_WEIGHT_SECONDS
        return seconds / (self._recent_units * kept + BEST_WEIGHT_SECONDS / self._best)

    def add(self, seconds: float, units: float, now: float) -> None:
        if self._best:
            seconds = min(seconds, OUTLIER_FACTOR * self.at(now) * units + OUTLIER_SECONDS)
        kept, self._measured_at = self._kept(now), now
        self._recent_seconds = self._recent_seconds * kept + seconds
        self._recent_units = self._recent_units * kept + units

        sustained = self._average_units >= SUSTAINED_SHARE * self._memory
        kept = math.exp(-units / self._memory)
        self._average_seconds = self._average_seconds * kept + seconds
        self._average_units = self._average_units * kept + units
        if self._average_units:
            average = self._average_seconds / self._average_units
            self._best = min(self._best, average) if sustained else average

    def _kept(self, now: float) -> float:
        return math.exp(min(0.0, self._measured_at - now) / FADE_SECONDS)


class Costs:
    def __init__(self) -> None:
        # Shares of one worker that a listener takes. Planning is charged to the audio that was
        # planned and not to what was then made of it, or cancels would make a voice look dear.
        self.plan_load = Estimate(40)
        self.advance_load = Estimate(40)
        self.pace = Estimate(40)  # Seconds to advance by a second, on however many cores.
        self.plan_per_character = Estimate(600)
        self.step_seconds = Estimate(20)  # Of an advance.

    def record(self, usage: Usage, workers_used: int, now: float) -> None:
        for estimate, seconds, audio in (
            (self.plan_load, usage.plan_seconds, usage.planned_audio_seconds),
            (self.advance_load, usage.advance_seconds, usage.audio_seconds),
        ):
            # A step on all cores overstates what it would cost on one, by an unknown amount. It
            # only counts in so far as it shows the estimate to be too high.
            expected = estimate.at(now) * audio
            estimate.add(max(seconds, min(seconds * workers_used, expected)), audio, now)
        if usage.characters:
            self.plan_per_character.add(usage.plan_seconds, usage.characters, now)
        if usage.advance_seconds:
            self.pace.add(usage.advance_seconds, usage.audio_seconds, now)
            self.step_seconds.add(usage.advance_seconds, 1, now)

    def load(self, now: float) -> float:
        return self.plan_load.at(now) + self.advance_load.at(now)

    def plan_seconds(self, characters: int, now: float) -> float:
        return self.plan_per_character.at(now) * characters if characters else 0.0

    def next_audio_seconds(self, characters: int, now: float) -> float:
        """How long until there is more audio, with this much text to plan first."""
        steps = 2 if characters else 1
        return self.plan_seconds(characters, now) + self.step_seconds.at(now) * steps
