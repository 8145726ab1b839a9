"""What the operator chooses."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from firstword.core.presets import Preset
from firstword.engines.engine import EngineSettings

DEFAULT_VOICE = "heart"
DEFAULT_ADDRESS = "127.0.0.1:50051"
VOICE_SUFFIXES = (".onnx", ".bin", ".toml")


def default_cache_dir() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "firstword"


@dataclass(frozen=True)
class Settings:
    engines: EngineSettings
    voices: tuple[str, ...] = (DEFAULT_VOICE,)
    defaults: Preset = field(default_factory=Preset)
    config: Path | None = None
    fetch_voices: int = 0
    listen: str = DEFAULT_ADDRESS
    wyoming: str | None = None
    zeroconf: bool = False
    http: str | None = None
    allowed_origins: tuple[str, ...] = ()
    public_lists: bool = False
    cache_mb: int = 16
    share_cache: bool = False
    request_memory_mb: int | None = None
    lexicon: Path | None = None
    warm_phrases: Path | None = None
    metrics: str | None = None
    health_file: Path | None = None
    token: str = field(default="", repr=False)
    tls_cert: Path | None = None
    tls_key: Path | None = None
    tls_client_ca: Path | None = None
    allow_unauthenticated: bool = False
    rate_limit: float = 0.0
    drain_seconds: float = 20.0
