"""Which window of which stage to run next.

A convolutional network is streamed as a chain of stages. A stage is run on a window of its input,
and the output is right except within `margin` of the window's ends. Where the window ends with the
segment there is no margin, since the whole network pads there in the same way. So windows are
kept inside the segment, and the result is that of one run on everything, whatever the windows,
with no mask. A stream's state is the part of each stage's input that a window may still need.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from firstword.audio import Floats

CALL_COST = 0.05  # Of running any window at all, as a share of running the longest.


@dataclass(frozen=True)
class Stage:
    """Lengths count the stage's input rows."""

    margin: int
    longest: int  # The longest window that is worth running.
    factor: int = 1  # Output rows for each input row.
    shorter: Sequence[int] | None = None  # The other lengths to use, rising. None: a fine ladder.
    any_length: bool = False  # A new length costs its runtime nothing, so windows fit exactly.

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        """The window lengths in use. They are few because each costs a runtime time and memory."""
        if self.shorter is not None:
            return (*self.shorter, self.longest)
        ladder = (base << shift for shift in range(24) for base in (2, 3))
        shortest = max(2.5 * self.margin, self.longest / 8)
        return (*(size for size in ladder if shortest <= size < self.longest), self.longest)

    def size_for(self, rows: int, most: int) -> int:
        """The window length, at most `most`, that gives `rows` new rows most cheaply."""
        margins = 2 * self.margin
        if self.any_length:
            windows = -(-rows // (self.longest - margins))
            return min(most, -(-rows // windows) + margins)

        def cost(size: int) -> float:
            return -(-rows // (size - margins)) * (size + self.longest * CALL_COST)

        return min((size for size in self.sizes if size <= most), key=cost, default=most)

    def aligned(self, output: Floats, rows: int) -> Floats:
        """An upsampling graph gives more rows than its factor says, equally many at each end."""
        extra = (len(output) - rows * self.factor) // 2
        return output[extra : len(output) - extra]


@dataclass(frozen=True)
class Window:
    stage: int
    start: int
    stop: int
    new: range  # The rows, from the start of the segment, whose output is new and right.


@dataclass(frozen=True)
class HeadStart:
    """All of one stage's input, which the caller has already made."""

    stage: int
    rows: Floats


class Progress:
    """How far each stage has got through one segment."""

    def __init__(self, stages: Sequence[Stage], rows: int, wanted: range | None = None) -> None:
        """Of the last stage's output only `wanted` is needed, and what that depends on."""
        self._stages = stages
        self._lengths = [rows]
        for stage in stages:
            self._lengths.append(self._lengths[-1] * stage.factor)
        self.wanted = range(self._lengths[-1]) if wanted is None else wanted
        self._done, self._goals = [0] * len(stages), [0] * len(stages)
        first, goal = self.wanted.start, self.wanted.stop
        for index, stage in reversed(list(enumerate(stages))):
            self._done[index], self._goals[index] = first // stage.factor, -(-goal // stage.factor)
            first = max(0, self._done[index] - stage.margin)
            goal = min(self._lengths[index], self._goals[index] + stage.margin)

    @property
    def position(self) -> int:
        """The last stage's output is finished up to here."""
        made = self._done[-1] * self._stages[-1].factor
        return min(max(made, self.wanted.start), self.wanted.stop)

    def next_window(self, target: int) -> Window | None:
        """The window to run now on the way to `target`; None once `position` has reached it."""
        if self.position >= min(target, self.wanted.stop):
            return None
        windows = (self._window(i, self._done[i], goal) for i, goal in self._subgoals(target))
        return next(filter(None, windows))

    def series(self, first: Window, target: int, most: int) -> list[Window]:
        """It and the like windows after it that are wanted and ready, which can run at once."""
        goal, windows = dict(self._subgoals(target))[first.stage], [first]
        while len(windows) < most and (done := windows[-1].new.stop) < goal:
            window = self._window(first.stage, done, goal)
            if not window or window.stop - window.start != first.stop - first.start:
                break
            windows.append(window)
        return windows

    def needed_from(self, index: int) -> int:
        """The first of a stage's input rows that can still affect its output."""
        return self._done[index] - self._stages[index].margin

    def record(self, window: Window) -> None:
        self._done[window.stage] = window.new.stop

    def skip_to(self, index: int) -> None:
        """The stages before this one are finished."""
        self._done[:index] = self._lengths[:index]

    def _subgoals(self, target: int) -> Iterator[tuple[int, int]]:
        """How far each stage must get, from the last to the first."""
        for index in reversed(range(len(self._stages))):
            goal = min(-(-target // self._stages[index].factor), self._goals[index])
            yield index, goal
            target = goal + self._stages[index].margin

    def _window(self, index: int, done: int, goal: int) -> Window | None:
        """The first of the windows that reach `goal` most cheaply; None if it lacks input."""
        stage, length = self._stages[index], self._lengths[index]
        start, needed = max(0, done - stage.margin), min(length, goal + stage.margin)
        have = self._done[index - 1] * self._stages[index - 1].factor if index else length
        size = stage.size_for(max(1, needed - start - 2 * stage.margin), length)
        start = min(start, length - size)
        if have < min(start + size, needed):
            return None
        # A window may reach past the input that there is, and then less of it is right.
        known = min(start + size, have)
        right = known if known == length else known - stage.margin
        return Window(index, start, start + size, range(done, min(right, self._goals[index])))
