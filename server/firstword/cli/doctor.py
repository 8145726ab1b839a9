"""`firstword doctor`."""

import importlib.metadata
import importlib.util
import math
import os
import platform
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import click
import psutil

from firstword.catalogue import voices_here
from firstword.cli.options import engine_options
from firstword.engines.engine import EngineSettings
from firstword.errors import FirstwordError
from firstword.runtimes.backends import candidates, plain_backend
from firstword.runtimes.cpus import available_cpus, cpu_description, cpu_quota
from firstword.runtimes.pytorch import require

FEATURES = (
    "avx2",
    "avx512f",
    "avx_vnni",
    "avx512_vnni",
    "avx512_bf16",
    "amx_bf16",
    "asimd",
    "i8mm",
)
EXTRAS = {  # What each is for, and modules that it brings.
    "zh": ("Mandarin", ("opencc", "pypinyin", "pypinyin_dict", "rjieba")),
    "ja": ("Japanese", ("pyopenjtalk",)),
    "torch": ("--device cuda", ("torch",)),
}
LEAST_FREE_BYTES = 1e9  # Kokoro and its prepared graphs take most of this.


@dataclass(frozen=True)
class Finding:
    subject: str
    fact: str
    remedy: str = ""
    fatal: bool = False  # A server with these settings would not start.


@click.command()
@engine_options
def command(engines: EngineSettings) -> None:
    """Report what this machine offers, and how to mend what is wrong. It downloads nothing.

    It fails if a server could not run with this --device and --runtime.
    """
    fatal = False
    for part in (_processor(), _runtimes(engines), _gpu(), _cache(engines.cache_dir), _extras()):
        for finding in part:
            click.echo(f"{finding.subject:<14}{'PROBLEM: ' * finding.fatal}{finding.fact}")
            if finding.remedy:
                click.echo(f"{'':<14}-> {finding.remedy}")
            fatal |= finding.fatal
    if fatal:
        raise click.exceptions.Exit(1)


def _processor() -> Iterator[Finding]:
    version, cpu, quota = importlib.metadata.version("firstword"), cpu_description(), cpu_quota()
    yield Finding(
        "firstword", f"{version}, Python {platform.python_version()}, {platform.platform()}"
    )
    yield Finding("cpu", f"{cpu['name']}, {available_cpus()} usable of {os.cpu_count()} cores")
    features = [name for name in FEATURES if name in cpu["features"].split()]
    slow = "sse2" in cpu["features"].split() and "avx2" not in features
    remedy = "without AVX2 speech is slow: give a virtual machine its host's CPU type" * slow
    yield Finding("cpu features", " ".join(features) or "none known", remedy)
    remedy = "only whole cores are used: set the container's CPU limit to a whole number"
    if math.isinf(quota):
        yield Finding("cpu quota", "none")
    else:
        yield Finding("cpu quota", f"{quota:g} cores", remedy * (not quota.is_integer()))
    yield Finding("memory", f"{psutil.virtual_memory().available / 1e9:.1f} GB available")


def _runtimes(settings: EngineSettings) -> Iterator[Finding]:
    import onnxruntime

    providers = ", ".join(onnxruntime.get_available_providers())
    yield Finding("onnxruntime", f"{onnxruntime.__version__}, with providers {providers}")
    for name in ("openvino", "torch", "hibari-tts", "piper-tts"):
        versions = [package.version for package in importlib.metadata.distributions(name=name)]
        yield Finding(name, versions[0] if versions else "not installed")
    try:
        plain = plain_backend(settings.runtime, settings.device)
        wish = "cuda" if plain.device == "cuda" else settings.runtime
        choices = candidates(wish, exact=settings.exact) or [plain]
        yield Finding("will try", "; ".join(map(str, choices)))
    except FirstwordError as error:
        yield Finding("will try", str(error), fatal=True)


def _gpu() -> Iterator[Finding]:
    query = ["nvidia-smi", "--query-gpu=driver_version,name,memory.free", "--format=csv,noheader"]
    try:
        listed = subprocess.run(query, capture_output=True, text=True, timeout=30, check=True)
        yield from (Finding("gpu driver", f"{line} free") for line in listed.stdout.splitlines())
    except FileNotFoundError:
        remedy = "for --device cuda, install NVIDIA's driver, and give a container `--gpus all`"
        yield Finding("gpu driver", "none: there is no nvidia-smi", remedy)
    except (OSError, subprocess.SubprocessError):
        remedy = "run it to see why. After a driver's update, restart the machine"
        yield Finding("gpu driver", "nvidia-smi fails", remedy)
    try:
        require("cuda")
    except FirstwordError as error:
        yield Finding("cuda, cudnn", "not usable", str(error))
    else:
        from firstword.runtimes.pytorch.cuda import description

        yield from (Finding(*pair) for pair in description().items() if pair[0] != "torch")


def _cache(folder: Path) -> Iterator[Finding]:
    voices = sorted(voice.name for voice in voices_here(folder))
    place = folder.absolute()
    nearest = next(path for path in (place, *place.parents) if os.path.exists(path))  # noqa: PTH110
    if nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK):
        free = shutil.disk_usage(nearest).free
        remedy = "free some space before pulling a voice" * (free < LEAST_FREE_BYTES)
        yield Finding("cache", f"{folder}, {free / 1e9:.1f} GB free", remedy)
    else:
        remedy = "to pull or prepare a voice, name a writable folder with --cache-dir"
        yield Finding("cache", f"{folder} is not writable", remedy)
    yield Finding("voices", ", ".join(voices), "`firstword pull NAME` downloads another")


def _extras() -> Iterator[Finding]:
    for extra, (purpose, modules) in EXTRAS.items():
        if all(map(importlib.util.find_spec, modules)):
            yield Finding(f"extra {extra}", "installed")
        else:
            remedy = f'for {purpose}, run `pip install ".[{extra}]"` in the Firstword checkout'
            yield Finding(f"extra {extra}", "not installed", remedy)
