"""The pipeline on a CPU runtime: each stage runs by itself, window by window."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from firstword.audio import NO_AUDIO, Floats
from firstword.engines.windows import HeadStart, Progress, Stage, Window
from firstword.runtimes import Feed, Network, StepControl


class Rows:
    """The part of a stage's input that is still needed.

    Rows outside it read as zeros. They lie beyond the margin of anything that is kept.
    """

    def __init__(self, values: Floats, start: int = 0) -> None:
        self._values, self._start = values, start

    def extended(self, values: Floats, keep_from: int) -> "Rows":
        keep_from = max(self._start, min(keep_from, self._start + len(self._values)))
        return Rows(np.concatenate([self._values[keep_from - self._start :], values]), keep_from)

    def read(self, start: int, stop: int) -> Floats:
        first, last = start - self._start, stop - self._start
        held = self._values[max(first, 0) : last]
        if len(held) == stop - start:
            return held
        window = np.zeros((stop - start, held.shape[1]), np.float32)
        window[max(-first, 0) :][: len(held)] = held
        return window


@dataclass
class WindowRun:
    progress: Progress
    inputs: dict[int, Rows]  # By stage.
    constants: Feed = field(default_factory=dict)
    tracks: Mapping[str, Floats] = field(default_factory=dict)

    @property
    def remaining(self) -> int:
        return self.progress.wanted.stop - self.progress.position


class WindowPipeline:
    def __init__(self, stages: Sequence[Stage], networks: Sequence[Network]) -> None:
        self._stages, self.networks = stages, networks

    def begin(
        self,
        rows: Floats,
        constants: Feed | None = None,
        tracks: Mapping[str, Floats] | None = None,
        wanted: range | None = None,
        head_start: HeadStart | None = None,
    ) -> WindowRun:
        progress = Progress(self._stages, len(rows), wanted)
        start = head_start or HeadStart(0, rows)
        progress.skip_to(start.stage)
        return WindowRun(progress, {start.stage: Rows(start.rows)}, constants or {}, tracks or {})

    def advance(
        self, runs: Sequence[WindowRun], samples: int, control: StepControl
    ) -> list[Floats]:
        targets = [run.progress.position + samples for run in runs]
        made: list[list[Floats]] = [[NO_AUDIO] for _ in runs]
        while True:
            due: dict[tuple[int, int], list[tuple[int, Window]]] = defaultdict(list)
            for index, run in enumerate(runs):
                if window := run.progress.next_window(targets[index]):
                    due[window.stage, window.stop - window.start].append((index, window))
            if not due:
                break
            # The earliest stage goes first, so that the runs meet in one batch further on.
            batch = due[min(due)]
            if control.all_cores and len(runs) == 1:
                most = self.networks[batch[0][1].stage].rows_at_once
                batch = [(0, w) for w in runs[0].progress.series(batch[0][1], targets[0], most)]
            outputs = self._run([(runs[index], window) for index, window in batch], control)
            for (index, window), output in zip(batch, outputs, strict=True):
                made[index].append(self._keep(runs[index], window, output))
            if control.over:
                break
        return [np.concatenate(pieces) for pieces in made]

    def _run(self, batch: list[tuple[WindowRun, Window]], control: StepControl) -> Floats:
        network = self.networks[batch[0][1].stage]
        feeds = [self._feed(run, window, network.inputs) for run, window in batch]
        if len(feeds) == 1:
            return network.run({name: value[None] for name, value in feeds[0].items()}, control)[0]
        return network.run(
            {name: np.stack([f[name] for f in feeds]) for name in feeds[0]}, control
        )[0]

    @staticmethod
    def _feed(run: WindowRun, window: Window, names: frozenset[str]) -> Feed:
        feed = {name: run.constants[name] for name in names & run.constants.keys()}
        for name in names & run.tracks.keys():
            feed[name] = run.tracks[name][window.start : window.stop]
        return feed | {"x": run.inputs[window.stage].read(window.start, window.stop)}

    def _keep(self, run: WindowRun, window: Window, output: Floats) -> Floats:
        """Hands a window's new rows to the next stage, or returns them if they are samples."""
        stage, following = self._stages[window.stage], window.stage + 1
        # A graph may give more rows than its factor says, or drop its margins: alike at each end.
        extra = (len(output) - (window.stop - window.start) * stage.factor) // 2
        first = (window.new.start - window.start) * stage.factor + extra
        rows = output[first : first + len(window.new) * stage.factor]
        start, before = window.new.start * stage.factor, run.progress.position
        run.progress.record(window)
        if following == len(self._stages):
            return rows[before - start : run.progress.position - start, 0].copy()
        held = run.inputs.get(following) or Rows(rows[:0], start)
        run.inputs[following] = held.extended(rows, run.progress.needed_from(following))
        return NO_AUDIO
