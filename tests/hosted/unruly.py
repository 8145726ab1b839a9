"""Appended to the docs' adapter. Words in the text choose a fault, and `diary` says what it did."""

import ctypes
import json
import os
import socket
import sys
import time
from pathlib import Path
from typing import ClassVar

import numpy as np


class Unruly(PlainPiper):  # noqa: F821
    settings: ClassVar = {**PlainPiper.settings, "diary": "", "reference": "", "port": 0}  # noqa: F821
    controls = ("speed", "variation", "seed")
    emotions = ("happy", "sad")

    def __init__(self, setup):
        print("Loading, noisily.")
        self.diary, self.port = Path(setup.settings["diary"]), setup.settings["port"]
        self.note("load", pid=os.getpid(), at=time.time(), environment=list(os.environ))
        if self.diary.with_suffix(".broken").exists():
            raise RuntimeError("the weights have gone")
        super().__init__(setup)
        self.languages = ["en-US", "zh"]
        self.styles = [style for style in setup.clips if style]

    def note(self, event, **fields):
        with self.diary.open("a") as file:
            print(json.dumps({"event": event, **fields}), file=file)

    def speak(self, job):
        self.note("speak", **{key: value for key, value in vars(job).items() if key != "check"})
        print(job.text, flush=True)
        print(job.text, file=sys.stderr)
        os.write(1, job.text.encode())
        words = job.text.lower().strip(".").split()
        if "crash" in words:
            os.abort()
        if "hang" in words:
            ctypes.PyDLL(None).sleep(600)  # In native code, holding the GIL.
        if "raise" in words:
            raise ValueError(job.text)
        if "exhaust" in words:
            raise RuntimeError(f"CUDA error: out of memory for {job.text}")
        if "garble" in words:
            return np.full(100, np.nan)
        if "mute" in words:
            return np.zeros(0)
        if "connect" in words:
            socket.create_connection(("127.0.0.1", self.port))
        if "babble" in words:
            return np.full(self.sample_rate * 100, 0.1)
        if "ponder" in words:
            self.ponder(job, 600)
        if "slowly" in words:
            self.ponder(job, 4)
        job.text = job.text if job.text.isascii() else "Hello."
        audio = np.concatenate(list(super().speak(job))) / 20
        return self.drip(audio, "forever" in words) if "drip" in words else audio

    def ponder(self, job, seconds):
        try:
            for _ in range(seconds * 100):
                time.sleep(0.01)
                job.check()
        finally:
            self.note("stopped", text=job.text)

    def drip(self, audio, forever):
        try:
            for piece in np.array_split(audio, 20):
                yield piece
                time.sleep(0.01)
            while forever:
                yield audio[:100]
                time.sleep(0.01)
        finally:
            self.note("closed")
