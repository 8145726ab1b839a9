"""Windows give what one run on everything gives, whatever their sizes and order."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from firstword.engines.window_pipeline import WindowPipeline
from firstword.engines.windows import Stage
from firstword.runtimes import StepControl


class Blur:
    """A zero-padded convolution with a bias, then upsampling: edges matter, as in a real stage."""

    inputs = frozenset("x")

    def __init__(self, stage, rows_at_once):
        self.stage, self.rows_at_once, self.lengths = stage, rows_at_once, set()

    def run(self, feed, control):
        margin, length = self.stage.margin, feed["x"].shape[1]
        self.lengths.add(length)
        padded = np.pad(feed["x"], [(0, 0), (margin, margin), (0, 0)])
        taps = range(2 * margin + 1)
        y = sum((tap % 3 + 1) * padded[:, tap : tap + length] for tap in taps) % 251 + 1
        return [np.repeat(y, self.stage.factor, axis=1)]


@st.composite
def stages(draw):
    margin = draw(st.integers(0, 5))
    sizes = sorted(draw(st.sets(st.integers(2 * margin + 1, 60), min_size=1, max_size=3)))
    return Stage(margin, sizes[-1], draw(st.integers(1, 3)), sizes[:-1], draw(st.booleans()))


@given(
    chain=st.lists(stages(), min_size=1, max_size=4),
    lengths=st.lists(st.integers(1, 70), min_size=1, max_size=3),
    rows_at_once=st.integers(1, 3),
    data=st.data(),
)
def test_streamed_equals_whole(chain, lengths, rows_at_once, data):
    networks = [Blur(stage, rows_at_once) for stage in chain]
    pipeline = WindowPipeline(chain, networks)
    runs, expected = [], []
    for length in lengths:
        rows = whole = np.random.default_rng(length).integers(1, 99, (length, 1)).astype("f4")
        for stage in chain:
            whole = Blur(stage, 1).run({"x": whole[None]}, None)[0][0]
        start = data.draw(st.integers(0, len(whole) - 1))
        wanted = range(start, data.draw(st.integers(start + 1, len(whole))))
        runs.append(pipeline.begin(rows, wanted=wanted))
        expected.append(whole[wanted.start : wanted.stop, 0])

    made = [[] for _ in runs]
    samples, ends_at = data.draw(st.integers(1, 300)), data.draw(st.sampled_from([0, np.inf]))
    while active := [index for index, run in enumerate(runs) if run.remaining]:
        pieces = pipeline.advance(
            [runs[index] for index in active], samples, StepControl(ends_at=ends_at)
        )
        for index, piece in zip(active, pieces, strict=True):
            made[index].append(piece)

    for pieces, audio in zip(made, expected, strict=True):
        np.testing.assert_array_equal(np.concatenate(pieces), audio)
    for network in networks:
        stage = network.stage
        sizes = range(1, stage.longest + 1) if stage.any_length else stage.sizes
        assert all(n in sizes or n < sizes[0] for n in network.lengths)
