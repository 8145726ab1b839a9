"""Installs the wheel for aarch64, speaks over gRPC under qemu, and compares the audio with x86's.

For Debian on x86, with qemu-user-static. It needs no root. The first run downloads Debian's Python
for Arm and prepares the voices under emulation, which takes many minutes. It says nothing of speed.
"""

import argparse
import contextlib
import json
import os
import shlex
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator
from pathlib import Path

import grpc
import numpy as np

from firstword.audio.quality import difference
from firstword_client.v1 import speech_pb2 as wire
from firstword_client.v1 import speech_pb2_grpc

PROJECT = Path(__file__).parents[1]
QEMU = "qemu-aarch64-static"
CPU = "cortex-a72"  # A Raspberry Pi 4's, with none of the later instructions.
CPU_DESCRIPTION = """\
Features\t: fp asimd evtstrm crc32 cpuid
CPU implementer\t: 0x41
CPU architecture: 8
CPU variant\t: 0x0
CPU part\t: 0xd08
CPU revision\t: 3
"""
# With the flags under which x86 uses the arithmetic that Arm does by default.
VOICES = {"heart": (), "en_US-ljspeech-medium": ("--runtime", "onnx")}
TEXT = "Sure, the first train leaves at 9:15."
RATE = 24_000
MOST_LOG_MEL_DB = 0.7  # The quality gate's.


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True)


def unpack_python(folder: Path) -> Path:
    """Debian's packages for Arm, through an apt state of our own, so the machine's is untouched."""
    root, apt = folder / "root", folder / "apt"
    if root.exists():
        return root
    for name in ("lists", "archives"):
        (apt / name / "partial").mkdir(parents=True, exist_ok=True)
    (apt / "status").touch()
    settings = {
        "APT::Architecture": "arm64",
        "APT::Architectures": "arm64",
        "Dir::State": apt,
        "Dir::State::status": apt / "status",
        "Dir::Cache": apt,
    }
    apt_get = ["apt-get", "-qq", *(f"-o{name}={value}" for name, value in settings.items())]
    run(*apt_get, "update")
    run(*apt_get, "install", "--download-only", "--no-install-recommends", "python3", "libstdc++6")
    partial = folder / "root.partial"
    for package in apt.glob("archives/*.deb"):
        run("dpkg-deb", "--extract", package, partial)
    if not (partial / "lib").exists():  # From Debian 13 on.
        (partial / "lib").symlink_to("usr/lib")
    shutil.rmtree(apt)
    return partial.rename(root)


def describe_cpu(root: Path) -> None:
    """Older qemu shows a program the x86 machine's own file, on which ONNX Runtime crashes."""
    cores = (f"processor\t: {core}\n{CPU_DESCRIPTION}\n" for core in range(os.cpu_count() or 1))
    (root / "proc").mkdir(exist_ok=True)
    (root / "proc/cpuinfo").write_text("".join(cores))


def install(folder: Path) -> Path:
    """Returns an Arm `python` that has the wheel."""
    root, packages = unpack_python(folder), folder / "packages"
    describe_cpu(root)
    interpreter = (root / "usr/bin/python3").resolve()
    uv = (sys.executable, "-m", "uv", "--quiet")
    run(*uv, "build", "--wheel", "--clear", "--out-dir", folder / "wheel", PROJECT)
    run(
        *(*uv, "pip", "install", "--python", sys.executable, "--target", packages),
        *("--python-platform", "aarch64-manylinux_2_36", "--only-binary", ":all:"),
        *("--python-version", interpreter.name.removeprefix("python")),
        *("--reinstall-package", "firstword", *folder.glob("wheel/*.whl")),
    )
    # With `-0` this script is `sys.executable`, so the server's own children are emulated too.
    python = root / "usr/bin/python"
    emulator = [QEMU, "-cpu", CPU, "-L", root, "-E", f"PYTHONPATH={packages}", "-0", python]
    python.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, [*emulator, interpreter]))} "$@"\n')
    python.chmod(0o755)
    run(python, "-c", "import platform; assert platform.machine() == 'aarch64'")
    return python


@contextlib.contextmanager
def serving(python: str | Path, voice: str, *flags: str | Path) -> Iterator[str]:
    command = [python, "-m", "firstword", "serve", "--listen", "127.0.0.1:0", "--voice", voice]
    variables = {k: v for k, v in os.environ.items() if not k.startswith(("FIRSTWORD_", "OTEL_"))}
    with subprocess.Popen(
        [*command, *flags], stderr=subprocess.PIPE, text=True, env=variables
    ) as server:
        assert server.stderr
        try:
            for line in server.stderr:
                if line.startswith("{") and (record := json.loads(line))["message"] == "serving":
                    break
                sys.stderr.write(line)
            else:
                sys.exit(f"{python} could not serve {voice}: see its log above.")
            threading.Thread(target=sys.stderr.writelines, args=[server.stderr]).start()
            yield record["address"]
        finally:
            server.terminate()
            server.wait()
        if server.returncode:
            sys.exit(f"{python} ended with status {server.returncode}.")


def speak(address: str) -> tuple[np.ndarray, list[wire.Word]]:
    floats = wire.AudioFormat(encoding=wire.ENCODING_PCM_F32LE, sample_rate_hz=RATE)
    start = wire.Start(seed=1, format=floats)
    requests = [
        wire.SynthesizeRequest(utterance_id="check", start=start),
        wire.SynthesizeRequest(utterance_id="check", text=TEXT),
    ]
    with grpc.insecure_channel(address) as channel:
        stub = speech_pb2_grpc.SpeechServiceStub(channel)
        events = list(stub.Synthesize(iter(requests), timeout=900))
    if events[-1].ended.reason != wire.END_REASON_COMPLETED:
        sys.exit(f"The reply failed: {events[-1].ended.error_message}")
    samples = np.frombuffer(b"".join(event.audio for event in events), "<f4")
    return samples, [word for event in events for word in event.segment.words]


def sounds_alike(python: Path, voice: str, cache: Path) -> bool:
    with serving(sys.executable, voice, *VOICES.get(voice, ())) as address:
        expected, expected_words = speak(address)
    with serving(python, voice, "--cache-dir", cache) as address:
        samples, words = speak(address)
    if len(samples) != len(expected) or words != expected_words:
        print(f"{voice}: FAILED: its length or word times differ: {words} against {expected_words}")
        return False
    found = difference([expected], [samples], RATE)
    alike = found.passes(MOST_LOG_MEL_DB)
    print(
        f"{voice}: {'passed' if alike else 'FAILED'}: the same length and word times as on x86, "
        f"log-mel {found.log_mel_db:.2f} dB apart (at most {MOST_LOG_MEL_DB}), "
        f"level {found.level_db:+.2f} dB, pauses {found.pause_noise_db:+.2f} dB",
        flush=True,
    )
    return alike


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("voices", nargs="*", default=list(VOICES))
    parser.add_argument(
        "--folder", type=Path, default=PROJECT / ".venv-arm", help="Kept, for reuse."
    )
    arguments = parser.parse_args()
    if not shutil.which(QEMU):
        sys.exit(f"{QEMU} is missing: install Debian's qemu-user-static.")
    work = arguments.folder.resolve()
    arm_python = install(work)
    results = [sounds_alike(arm_python, voice, work / "cache") for voice in arguments.voices]
    sys.exit(not all(results))
