"""The program that runs in an engine's environment, and what it gives an adapter.

It needs only Python 3.10 and numpy. It reads one job at a time from a socket and answers with
frames: a line of JSON, then as many float32 samples as that announces. Cancels come on a pipe of
their own, so that they are seen while a job runs.
"""

from __future__ import annotations

import ctypes
import importlib.util
import json
import os
import re
import signal
import socket
import sys
import threading
import time
import traceback
import wave
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, BinaryIO, ClassVar, Protocol

import numpy as np
import numpy.typing as npt

Samples = npt.NDArray[Any]

HEARTBEAT_SECONDS = 0.2
PR_SET_PDEATHSIG = 1
DEVICE_FAULT = re.compile("CUDA error|CUBLAS_|CUDNN_|OutOfMemory|t allocate memory|bad_alloc")
# What an adapter may say about its voice, with what is assumed if it does not.
TRAITS: dict[str, Any] = {"speakers": (), "styles": (), "emotions": (), "controls": ()}


class Adapter(Protocol):
    """Made from a `Setup`. It may also have the attributes in `TRAITS`."""

    packages: ClassVar[Sequence[str]]  # For pip.
    licences: ClassVar[Mapping[str, str]]
    settings: ClassVar[Mapping[str, Any]]  # Its keys in a voice file, with their defaults.
    sample_rate: int
    languages: Sequence[str]

    def speak(self, job: Job) -> Samples | Iterator[Samples]:
        """Mono floats from -1 to 1: all at once, or from a generator as they are made."""


@dataclass(frozen=True)
class Clip:
    """A reference clip, which the server has turned into a mono 16-bit WAV file."""

    path: str
    transcript: str

    def read(self) -> tuple[Samples, int]:
        """Its floats, and their rate."""
        with wave.open(self.path) as file:
            samples = np.frombuffer(file.readframes(file.getnframes()), "<i2")
            return samples.astype(np.float32) / 32768, file.getframerate()


@dataclass
class Setup:
    """A voice file, checked."""

    device: str
    settings: dict[str, Any]
    clips: dict[str, Clip]  # By style. The one in `reference` has the empty name.
    home: Path  # Where the voice file is.
    versions: list[str] = field(default_factory=list)

    def folder(self, model: str, *patterns: str) -> Path:
        """A model's files: a folder, or `owner/name[@revision]` on Hugging Face."""
        folder = self.home / Path(model).expanduser()
        if folder.is_dir():
            self.versions.append(str(max(f.stat().st_mtime for f in [folder, *folder.iterdir()])))
            return folder
        if model.count("/") != 1 or model.startswith((".", "/", "~")):
            raise ValueError(f"{folder} is not a folder, nor is {model!r} a hub's owner/name")
        from huggingface_hub import snapshot_download

        name, _, revision = model.partition("@")
        folder = Path(
            snapshot_download(name, revision=revision or None, allow_patterns=[*patterns] or None)
        )
        self.versions.append(folder.name)  # The commit.
        return folder

    def check_before(self, *modules: Any) -> None:
        """Makes a cancel take effect at the next call of any of these torch modules."""
        for module in modules:
            module.register_forward_pre_hook(lambda *_: Job.current.check())


class Cancelled(BaseException):
    """Not an `Exception`, so that an engine's own handlers let it through."""


@dataclass
class Job:
    """One segment to speak. An option differs from its default only if the adapter offers it."""

    current: ClassVar[Job]

    text: str = ""
    language: str = ""  # One of the adapter's `languages`.
    speaker: str = ""
    style: str = ""
    emotion: dict[str, float] = field(default_factory=dict)
    speed: float = 1.0
    variation: float = 1.0
    seed: int = 0  # Of 32 bits, and random unless the client gave one. Torch is seeded with it.
    # Call it between steps: it raises if the job is cancelled, and shows that there is progress.
    check: Callable[[], None] = lambda: None


Job.current = Job()


def write_frame(file: BinaryIO, header: Mapping[str, Any], audio: Samples | None = None) -> None:
    data = b"" if audio is None else np.asarray(audio, "<f4").tobytes()
    file.write(json.dumps({**header, "bytes": len(data)}).encode() + b"\n")
    file.write(data)
    file.flush()


def read_frame(file: BinaryIO) -> tuple[dict[str, Any], Samples]:
    if not (line := file.readline()).endswith(b"\n"):
        raise EOFError
    header = json.loads(line)
    size = header.pop("bytes")
    if len(data := file.read(size)) < size:
        raise EOFError
    return header, np.frombuffer(data, "<f4")


class Worker:
    def __init__(self, jobs: int, cancels: int) -> None:
        for descriptor in (jobs, cancels):
            os.set_inheritable(descriptor, False)
        self._file: Any = socket.socket(fileno=jobs).makefile("rwb")
        self._number, self._cancelled, self._told_at = 0, -1, 0.0
        self._pieces = 0  # Of audio, sent so far.
        self._sending = threading.Lock()  # An engine may call `check` from its own threads.
        threading.Thread(target=self._watch, args=(cancels,), daemon=True).start()

    def run(self) -> None:
        try:
            adapter = self._load(read_frame(self._file)[0])
        except Exception as error:  # No user's text has come yet, so it can be quoted.
            self._send({"error": f"{type(error).__name__}: {error}"})
            return
        while True:
            fields, _ = read_frame(self._file)
            self._number, self._told_at = fields.pop("number"), time.monotonic()
            words = list(enumerate(fields.pop("words")))
            try:
                self._speak_around_errors(adapter, Job(**fields, check=self._check), words, True)
            except Cancelled:
                self._send({"last": True})
            except Exception as error:
                self._send({"last": True, **_described(error)})

    def _load(self, order: dict[str, Any]) -> Adapter:
        spec: Any = importlib.util.spec_from_file_location("firstword_adapter", order["file"])
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        clips = {style: Clip(**clip) for style, clip in order["clips"].items()}
        setup = Setup(order["device"], order["settings"], clips, Path(order["home"]))
        adapter: Adapter = getattr(module, order["class"])(setup)
        traits = {name: list(getattr(adapter, name, usual)) for name, usual in TRAITS.items()}
        voice = {"sample_rate": int(adapter.sample_rate), "languages": list(adapter.languages)}
        _seal()
        self._send({**voice, **traits, "versions": setup.versions})
        return adapter

    def _speak_around_errors(
        self, adapter: Adapter, job: Job, words: list[tuple[int, str]], last: bool
    ) -> None:
        """Text that the model refuses is halved, until only the words at fault are left out."""
        before = self._pieces
        try:
            self._speak(
                adapter, replace(job, text="".join(text for _, text in words).strip()), last
            )
        except Exception as error:
            if isinstance(error, (MemoryError, OSError)) or DEVICE_FAULT.search(repr(error)):
                raise
            if len(words) < 2 or self._pieces > before:  # What was heard is not said again.
                unread = [index for index, _ in words]
                self._send({"last": last, "unread": unread, **_described(error)})
                return
        else:
            return
        self._check()
        self._speak_around_errors(adapter, job, words[: len(words) // 2], False)
        self._speak_around_errors(adapter, job, words[len(words) // 2 :], last)

    def _speak(self, adapter: Adapter, job: Job, last: bool) -> None:
        Job.current = job
        if torch := sys.modules.get("torch"):
            torch.manual_seed(job.seed)
        audio = adapter.speak(job)
        if isinstance(audio, np.ndarray):
            self._send_audio(audio, last)
            return
        try:
            for piece in audio:
                self._send_audio(piece, False)
                self._check()
        finally:
            getattr(audio, "close", lambda: None)()
        self._send({"last": last})

    def _send_audio(self, audio: Samples, last: bool) -> None:
        if not np.isfinite(audio).all():
            raise FloatingPointError
        self._send({"last": last}, audio)
        self._pieces += 1

    def _check(self) -> None:
        if self._cancelled == self._number:
            raise Cancelled
        if time.monotonic() > self._told_at + HEARTBEAT_SECONDS:
            self._send({})

    def _send(self, header: Mapping[str, Any], audio: Samples | None = None) -> None:
        with self._sending:
            write_frame(self._file, header, audio)
            self._told_at = time.monotonic()

    def _watch(self, cancels: int) -> None:
        for line in os.fdopen(cancels, "rb"):
            self._cancelled = max(self._cancelled, int(line))
        os.killpg(0, signal.SIGKILL)  # The server has gone.


def _described(error: Exception) -> dict[str, str]:
    """Without its message, which may quote the text."""
    return {
        "error": type(error).__name__,
        "place": "".join(traceback.format_tb(error.__traceback__)),
    }


def _seal() -> None:
    """From here on there is users' text: nothing is printed, and nothing is fetched."""
    sys.stdout.flush()
    sys.stderr.flush()
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)

    def refuse_network(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "socket.getaddrinfo" or (
            event == "socket.connect" and arguments[0].family != socket.AF_UNIX
        ):
            raise PermissionError("an engine may use the network only while it loads")

    sys.addaudithook(refuse_network)


if __name__ == "__main__":
    if sys.platform == "linux":  # Native code that holds the GIL would keep `_watch` from running.
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    Worker(*map(int, sys.argv[1:])).run()
