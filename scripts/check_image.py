"""Runs the Dockerfile's steps for HEAD in a clean Debian root, then the result with no network.

For a machine with no container engine. It needs root, debootstrap and iproute2. Debian's own
Python 3.11 stands in for the base image's.
"""

import argparse
import contextlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
import wave
from collections.abc import Iterator
from pathlib import Path
from string import Template

import psutil

# So that downloads work as they do on this machine.
HOST_FILES = ("etc/hosts", "etc/resolv.conf", "etc/ssl/certs/ca-certificates.crt")
HOST_VARIABLES = re.compile(r"HF_HUB_.*|PIP_CERT|SSL_CERT_FILE|https?_proxy")
TOKEN = {"FIRSTWORD_TOKEN": "only-for-this-check"}


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True)


def instructions(dockerfile: str) -> list[tuple[str, str]]:
    return re.findall(r"^([A-Z]+) (.*)", dockerfile.replace("\\\n", ""), re.MULTILINE)


class Image:
    def __init__(self, root: Path, source: Path) -> None:
        self.root, self.source = root, source
        self.user = "0"
        self.env = {"PATH": "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"}
        self.arguments: dict[str, str] = {}
        self.declared: dict[str, str] = {}

    def inside(self, *command: str, **variables: str) -> list[str]:
        """The command as a container runs it: as process 1, with only the image's variables."""
        home = "/root" if self.user == "0" else "/tmp"
        settings = [f"{k}={v}" for k, v in {"HOME": home, **self.env, **variables}.items()]
        return [
            *("unshare", "--pid", "--kill-child", f"--mount-proc={self.root}/proc"),
            *("chroot", f"--userspec={self.user}", str(self.root), "env", "-i", *settings),
            *command,
        ]

    def follow(self, word: str, rest: str, *, build: bool) -> None:
        if word in ("ARG", "ENV"):
            expanded = Template(rest).substitute(self.arguments | self.env)
            pairs = dict(pair.split("=", 1) for pair in shlex.split(expanded))
            (self.env if word == "ENV" else self.arguments).update(pairs)
        elif word == "USER":
            self.user = rest
        elif word == "COPY" and build:
            self._copy_context(self.root / rest.removeprefix(". /"))
        elif word == "RUN" and build:
            print(word, rest, flush=True)
            host = {k: v for k, v in os.environ.items() if HOST_VARIABLES.fullmatch(k)}
            run(*self.inside("sh", "-c", rest, **host, **self.arguments))
        else:
            self.declared[word] = rest

    def _copy_context(self, target: Path) -> None:
        for name in re.findall(r"^!(.*)", (self.source / ".dockerignore").read_text(), re.M):
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            run("cp", "-rT", self.source / name, target / name)

    def main_command(self, **variables: str) -> list[str]:
        words = json.loads(self.declared["ENTRYPOINT"]) + json.loads(self.declared["CMD"])
        return self.inside(*words, **variables)

    def healthy(self) -> bool:
        words = json.loads(self.declared["HEALTHCHECK"].partition(" CMD ")[2])
        return not subprocess.run(self.inside(*words), capture_output=True).returncode


@contextlib.contextmanager
def serving(image: Image, **variables: str) -> Iterator[None]:
    launched = time.monotonic()
    container = psutil.Popen(image.main_command(**variables))
    try:
        while not image.healthy():
            assert container.poll() is None, "the server ended before it was healthy"
            assert time.monotonic() < launched + 300, "the server never became healthy"
            time.sleep(0.2)
        yield
        container.children()[0].terminate()
        assert container.wait(30) == 0
        assert not image.healthy()
    finally:
        if container.poll() is None:
            container.kill()


def speak(image: Image) -> None:
    command = ("firstword", "say", "Hello there.", "--server", "127.0.0.1:50051")
    run(*image.inside(*command, "-o", "/tmp/hello.wav", **TOKEN))
    with wave.open(str(image.root / "tmp/hello.wav")) as audio:
        assert audio.getnframes() > audio.getframerate() / 4


def try_out(image: Image) -> None:
    root = image.root
    assert image.user.partition(":")[0] != "0"
    assert not (root / "opt/firstword/bin/firstword-assistant").exists()
    run("ip", "link", "set", "lo", "up")
    run("mount", "-o", "remount,bind,ro", root)
    run("mount", "-t", "tmpfs", "tmpfs", f"{root}{image.declared['VOLUME']}")

    print("With no token it refuses to start", flush=True)
    refused = subprocess.run(image.main_command(), capture_output=True, text=True, timeout=60)
    assert refused.returncode
    assert "FIRSTWORD_TOKEN" in refused.stderr, refused.stderr

    print("With a token it speaks", flush=True)
    with serving(image, **TOKEN):
        speak(image)

    print("So it does on a CPU for which the build prepared nothing", flush=True)
    prepared = f"{root}{image.env['FIRSTWORD_CACHE_DIR']}/prepared"
    run("mount", "-t", "tmpfs", "-o", "ro", "tmpfs", prepared)
    with serving(image, **TOKEN):
        speak(image)


def check(folder: Path) -> None:
    root, source = folder / "root", folder / "source"
    source.mkdir()
    run("git", "archive", "-o", folder / "source.tar", "HEAD")
    run("tar", "-xf", folder / "source.tar", "-C", source)
    packages = "--include=python3-venv,ca-certificates"
    run("unshare", "--mount", "debootstrap", "--variant=minbase", packages, "bookworm", root)
    for name in HOST_FILES:
        shutil.copy(Path("/", name), root / name)
    for phase, namespaces in (("build", ["--mount"]), ("try", ["--mount", "--net"])):
        run("unshare", *namespaces, sys.executable, __file__, "--phase", phase, str(folder))
    print("The image's steps work.")


def run_phase(phase: str, folder: Path) -> None:
    """In namespaces of its own, so that its mounts end with it."""
    image = Image(folder / "root", folder / "source")
    run("mount", "--bind", image.root, image.root)
    for name in ("dev", "sys"):
        run("mount", "--rbind", f"/{name}", image.root / name)
    for word, rest in instructions((image.source / "Dockerfile").read_text()):
        image.follow(word, rest, build=phase == "build")
    if phase == "try":
        try_out(image)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--phase", nargs=2, help=argparse.SUPPRESS)
    if phase := parser.parse_args().phase:
        run_phase(phase[0], Path(phase[1]))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            check(Path(scratch))
