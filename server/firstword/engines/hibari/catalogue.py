"""Where a hibari voice's file is: in its maker's package, on their hub, or the user's own."""

from dataclasses import dataclass
from pathlib import Path

from hibari.voices import ASSETS, VOICES

from firstword.engines.downloads import Repository, file_hash
from firstword.errors import FirstwordError

# The package names no commit. It is pinned, and has each file's hash.
REPOSITORY = Repository("maureesewilliams/hibari", "main")
INPUTS = {"ids", "speed"}


@dataclass(frozen=True)
class VoiceFile:
    name: str
    model: Path
    digest: str
    language: str


def catalogue() -> dict[str, str]:
    """Each published voice's language."""
    return {name: facts["language"] for name, facts in VOICES.items()}


def voice_path(name: str, cache_dir: Path) -> Path:
    """Where a published voice is, or will be once it is downloaded."""
    folder = Path(ASSETS) if VOICES[name].get("bundled") else cache_dir / "hibari"
    return folder / str(VOICES[name]["file"])


def published_voice(name: str, cache_dir: Path) -> VoiceFile:
    facts, model = VOICES[name], voice_path(name, cache_dir)
    if not facts.get("bundled"):
        REPOSITORY.fetch(f"voices/{model.name}", model.parent, facts["sha256"])
    elif not model.is_file() or file_hash(model) != facts["sha256"]:
        raise FirstwordError(f"{model} is not the published model: reinstall hibari-tts")
    return VoiceFile(name, model, facts["sha256"], facts["language"])


def own_voice(model: Path) -> VoiceFile:
    """A file has no language. One named as Kokoro's British voices are is taken for British."""
    digest = file_hash(model)
    published = {facts["sha256"]: facts["language"] for facts in VOICES.values()}
    by_name = "en-GB" if model.name.startswith(("bf_", "bm_")) else "en-US"
    return VoiceFile(model.stem, model, digest, published.get(digest, by_name))


def is_export(model: Path) -> bool:
    """False for a file that cannot be read, too."""
    import onnx
    from google.protobuf.message import DecodeError

    try:
        graph = onnx.load(model, load_external_data=False).graph
    except (OSError, DecodeError):
        return False
    return {value.name for value in graph.input} == INPUTS
