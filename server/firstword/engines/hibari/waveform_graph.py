"""From the decoder's rows to samples: its last layer and all the signal processing, as one graph.

A frame's spectrum is a filtered pulse train, shaped noise, and a part with a phase of its own.
No runtime has a quick Fourier transform of this size, so each is two small matrix products
(Cooley and Tukey's one split). That leaves the bins on a grid, in an order that the last layer's
columns are put in too. Bins past the middle stand for their mirror images.
"""

import numpy as np
import onnx

from firstword.audio import Floats
from firstword.engines.graphs.builder import Graph, Value
from firstword.engines.hibari.frames import FFT_SIZE, HOP, SAMPLE_RATE, VOICED_HZ, noise_table
from firstword.engines.hibari.products import Product
from firstword.engines.hibari.weights import Dense

MARGIN = 2  # A hop of samples is under the frame before it, its own, and the two after it.
HIGHEST_HARMONIC_HZ = 11000.0
BINS = FFT_SIZE // 2 + 1
COARSE, FINE = 75, 16  # A frame's samples as rows and columns.
GROUPS = COARSE // 2 + 1  # A real signal needs only these of the first product's results.

_GRID = np.arange(GROUPS)[:, None] + COARSE * np.arange(FINE)
_BIN = np.minimum(_GRID, FFT_SIZE - _GRID).ravel()
_HANN: Floats = np.hanning(FFT_SIZE + 1)[:-1].astype(np.float32)


def build_waveform(head: Dense, product: Product) -> onnx.ModelProto:
    """It gives the samples of all but `MARGIN` frames at each end."""
    graph = Graph()
    x = graph.input("x", ["batch", "frames", len(head.levels)])
    track = graph.input("pulses", ["batch", "frames", 6])
    noise = graph.input("noise", ["batch", "frames"], np.int64)
    x, noise = (each.slice(1, 1, 1 << 30) for each in (x, noise))
    # Pulses reach further than frames do, so each row of the track holds two: see `pulse_rows`.
    track = graph.op("Concat", track.slice(1, 0, 3).slice(2, 0, 3), track.slice(2, 3, 6), axis=1)
    harmonic, shift, breath, free, angle = (
        product(x, head.columns(part * BINS + _BIN)) for part in range(5)
    )
    harmonic, breath, free = (level.op("Exp") for level in (harmonic, breath, free))
    shift = shift.op("Tanh") * np.pi
    cosine, sine = shift.op("Cos"), shift.op("Sin")
    real, imaginary = _spectrum(_frames(_pulses(track)))
    table = noise_table()[:, _BIN]
    parts = [
        harmonic * pulses + breath * graph.op("Gather", hiss, noise) + free * angle.op(wave)
        for pulses, hiss, wave in (
            (real * cosine - imaginary * sine, table.real, "Cos"),
            (real * sine + imaginary * cosine, table.imag, "Sin"),
        )
    ]
    return graph.model(y=_overlap(_samples(*parts)).reshape(0, -1, 1))


def _pulses(track: Value) -> Value:
    """Every harmonic at unit amplitude, in closed form, from one frame's middle to the next's."""
    share = (np.arange(HOP) + 0.5) / HOP
    pitches = np.stack([0 * share, 1 - share, share])
    phases = np.cumsum(pitches, axis=1) / SAMPLE_RATE + [[1], [0], [0]]
    pitch: Value = track @ pitches
    turns: Value = track @ phases
    # The sum is even in the phase, and has a limit at zero.
    half_angle: Value = (turns - turns.op("Round")).op("Abs") * np.pi + 1e-9
    floored = pitch.op("Clip", VOICED_HZ, HIGHEST_HARMONIC_HZ)
    harmonics = track.graph.op("Div", HIGHEST_HARMONIC_HZ, floored).op("Floor")
    doubled: Value = ((harmonics * 2.0 + 1.0) * half_angle).op("Sin") / half_angle.op("Sin") - 1.0
    return doubled * ((pitch - VOICED_HZ) * 1e6).op("Clip", 0.0, 0.5)


def _frames(pulses: Value) -> Value:
    """Windowed so that a unit cosine peaks at one."""
    hops = pulses.reshape(0, -1).slice(1, HOP // 2, -HOP // 2).reshape(0, -1, HOP)
    shifted = [hops.slice(1, index, index - 3 or 1 << 30) for index in range(4)]
    return pulses.graph.op("Concat", *shifted, axis=2) * (_HANN / (FFT_SIZE / 4))


def _coarse_waves() -> Floats:
    """[each group's real and imaginary part, rows of samples]"""
    waves = np.exp(-2j * np.pi * np.outer(np.arange(GROUPS), np.arange(COARSE)) / COARSE)
    return np.stack([waves.real, waves.imag], axis=1).reshape(-1, COARSE).astype(np.float32)


def _fine_waves() -> tuple[Floats, Floats]:
    """For bins' real parts, and their imaginary: [group, both parts of each column, bin]."""
    waves = np.exp(-2j * np.pi * np.arange(FINE)[:, None] * _GRID[:, None] / FFT_SIZE)
    both = np.concatenate([waves, 1j * waves], axis=1)
    mirrored = np.where(_GRID > FFT_SIZE // 2, -1, 1)[:, None]
    return both.real.astype(np.float32), (both.imag * mirrored).astype(np.float32)


def _spectrum(frames: Value) -> list[Value]:
    groups = frames.graph.op("MatMul", _coarse_waves(), frames.reshape(0, 0, COARSE, FINE))
    groups = groups.reshape(0, 0, GROUPS, -1).transpose(0, 2, 1, 3)
    return [(groups @ waves).transpose(0, 2, 1, 3).reshape(0, 0, -1) for waves in _fine_waves()]


def _samples(real: Value, imaginary: Value) -> Value:
    """The transposes of the same products, with each bin counted for itself and its mirror."""
    counts = np.where(_BIN % (BINS - 1), 2, 1) / np.bincount(_BIN)[_BIN] / FFT_SIZE
    back = [(waves * counts.reshape(GROUPS, 1, FINE)).swapaxes(1, 2) for waves in _fine_waves()]
    parts = [part.reshape(0, 0, GROUPS, FINE) for part in (real, imaginary)]
    bins = real.graph.op("Concat", *parts, axis=3).transpose(0, 2, 1, 3)
    groups = (bins @ np.concatenate(back, axis=1)).transpose(0, 2, 1, 3)
    frames = real.graph.op("MatMul", _coarse_waves().T, groups.reshape(0, 0, 2 * GROUPS, FINE))
    return frames.reshape(0, 0, FFT_SIZE)


def _overlap(frames: Value) -> Value:
    window: Floats = _HANN / np.square(_HANN[::HOP]).sum()
    quarters = (frames * window).reshape(0, 0, 4, HOP).transpose(0, 2, 1, 3)
    first, *others = (
        quarters.slice(1, index, index + 1).slice(2, 3 - index, -index or 1 << 30)
        for index in range(4)
    )
    return sum(others, first)
