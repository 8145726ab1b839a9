"""Measures taken on audio alone: pitch, spectral change, and where the lips close."""

from collections.abc import Iterable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from firstword.audio import Floats
from firstword.phonemes.transcription import Sound

HOP_S = 0.005  # Of every track here. Value k is centred on k hops.
LOWEST_HZ, HIGHEST_HZ = 60, 600
MOST_APERIODIC = 0.2
CLOSURE_SEARCH_S = 0.1
# Each p, b and m lies between vowels, with no other closure near it.
CLOSURE_TEXTS = (
    "Are you happy with our lobby?",
    "A rubber hammer is a useless thing.",
    "We owe you a bowl of lemon oil.",
    "How about an hour of opera?",
    "Your summer ribbon is super easy.",
    "I hear a puff of air, or a ball.",
)


def pitch_track(audio: Floats, rate: int) -> Floats:
    """In semitones above 1 Hz, and NaN where it is unvoiced. By de Cheveigné and Kawahara's YIN."""
    longest = rate // LOWEST_HZ
    frames = _frames(audio, rate, 2 * longest).astype(np.float64)
    spectra = (
        np.fft.rfft(frames, 4 * longest) * np.fft.rfft(frames[:, :longest], 4 * longest).conj()
    )
    power = np.cumsum(np.pad(frames**2, ((0, 0), (1, 0))), axis=1)
    energies = power[:, longest:-1] - power[:, :longest]
    differences = energies[:, :1] + energies - 2 * np.fft.irfft(spectra)[:, :longest]
    relative = differences * np.arange(longest) / (np.cumsum(differences, axis=1) + 1e-9)
    before, here, after = relative[:, :-2], relative[:, 1:-1], relative[:, 2:]
    dips = (here < MOST_APERIODIC) & (here <= before) & (here < after)
    dips[:, : rate // HIGHEST_HZ] = False
    at = np.arange(len(dips)), dips.argmax(axis=1)
    between = (before - after)[at] / (2 * (before - 2 * here + after)[at] + 1e-12)
    voiced = dips.any(axis=1) & (energies[:, 0] > 1e-3 * energies[:, 0].max())
    period = np.where(voiced, at[1] + 1 + between, np.nan)
    return np.asarray(12 * np.log2(rate / period), np.float32)


def band_levels(audio: Floats, rate: int, bands: int = 24) -> Floats:
    """[time, band] in decibels, down to 60 below the peak. The bands are even in mels."""
    size = round(0.025 * rate)
    power = np.abs(np.fft.rfft(_frames(audio, rate, size) * np.hanning(size))) ** 2
    edges = 700 * np.expm1(np.linspace(0, np.log1p(8000 / 700), bands + 1)) * size / rate
    levels = 10 * np.log10(np.add.reduceat(power, edges.astype(int), axis=1)[:, :-1] + 1e-12)
    return np.asarray(np.maximum(levels, levels.max() - 60), np.float32)


def closure_offsets(audio: Floats, rate: int, sounds: Iterable[Sound]) -> list[float]:
    """For each p, b and m: seconds from the middle of its viseme to the audio's quietest moment."""
    size = round(0.02 * rate)
    # The difference takes out the hum of the voice, which goes on behind closed lips.
    energy = np.square(_frames(np.diff(audio, prepend=0), rate, size)) @ np.hanning(size)
    offsets = []
    for sound in sounds:
        if sound.viseme == "PP":
            middle = (sound.start + sound.end) / 2 / rate
            first = max(0, round((middle - CLOSURE_SEARCH_S) / HOP_S))
            near = energy[first : round((middle + CLOSURE_SEARCH_S) / HOP_S) + 1]
            offsets.append((first + int(near.argmin())) * HOP_S - middle)
    return offsets


def _frames(audio: Floats, rate: int, size: int) -> Floats:
    starts = np.rint(np.arange(0, len(audio), HOP_S * rate)).astype(int)
    return np.asarray(sliding_window_view(np.pad(audio, (size // 2, size)), size)[starts])
