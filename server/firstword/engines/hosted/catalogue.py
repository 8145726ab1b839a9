"""Which engines there are, and their environments."""

import subprocess
import sys
from collections.abc import Sequence
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from firstword.engines.hosted.worker import Adapter
from firstword.errors import FirstwordError, Status

GROUP = "firstword.engines"
BUILT_IN = {
    "voxcpm": "voxcpm:VoxCpm",
    "f5-tts": "f5_tts:F5Tts",
    "hayakoe": "hayakoe:HayaKoe",
    "magpie": "magpie:Magpie",
    "indextts2": "indextts2:IndexTts2",
}


def find_adapter(engine: str) -> type[Adapter]:
    points = {point.name: point for point in entry_points(group=GROUP)} | {
        name: EntryPoint(name, f"{__package__}.adapters.{place}", GROUP)
        for name, place in BUILT_IN.items()
    }
    if engine not in points:
        raise FirstwordError(
            f"there is no engine {engine!r}: use one of {', '.join(sorted(points))}, "
            "or install the package that adds it"
        )
    adapter: type[Adapter] = points[engine].load()
    return adapter


def interpreter(engine: str, cache_dir: Path) -> Path:
    return cache_dir.absolute() / "environments" / engine / "bin" / "python"


def install(engine: str, cache_dir: Path, python: str | None, pip_arguments: Sequence[str]) -> Path:
    """Creates the engine's environment, or brings it up to date. Returns its interpreter."""
    target = interpreter(engine, cache_dir)
    # With socksio, the hub's client can use a SOCKS proxy.
    packages = ["numpy", "socksio", *find_adapter(engine).packages, *pip_arguments]
    try:
        if python or not target.with_name("pip").exists():
            create = [python or sys.executable, "-m", "venv", "--clear", str(target.parent.parent)]
            subprocess.run(create, check=True)
        subprocess.run([target, "-I", "-m", "pip", "install", *packages], check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise FirstwordError(
            f"cannot install {engine} ({error}): correct what is reported above, or give a "
            "--python that its packages support, and run this again",
            Status.UNAVAILABLE,
        ) from error
    return target
