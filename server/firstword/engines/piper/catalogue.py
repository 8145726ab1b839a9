"""Where a Piper voice's files are: the makers' catalogue, or the user's own."""

import glob
import json
import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from firstword.engines.downloads import Repository, file_hash
from firstword.errors import FirstwordError, Status
from firstword.names import near_name

log = logging.getLogger(__name__)

REPOSITORY = Repository("rhasspy/piper-voices", "787e2bde51f316fdd6727dbe37b765f37c766413")
CATALOGUE_SHA256 = "d842a182959bdff6014a726b25e4b9dc882ed745ca5419b33bfb3b80007fcde4"


@dataclass(frozen=True)
class VoiceFiles:
    model: Path
    config: Path
    digest: str  # The model's MD5, which is what the catalogue publishes.
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True)
class CatalogueVoice:
    name: str
    aliases: tuple[str, ...]  # Its former names, such as "en-us-lessac-low".
    language: str  # BCP 47.
    language_name: str  # In English, with its country.
    speakers: tuple[str, ...]  # As its engine lists them.
    digests: dict[str, str]  # The MD5 of each file, by its path in the repository.


def voices_folder(cache_dir: Path) -> Path:
    return cache_dir / "piper"


def catalogue(cache_dir: Path) -> dict[str, CatalogueVoice]:
    """By name. The list is downloaded once."""
    path = REPOSITORY.fetch("voices.json", voices_folder(cache_dir), CATALOGUE_SHA256)
    return {name: _listed(name, facts) for name, facts in json.loads(path.read_bytes()).items()}


def find_voice(name: str, voices: Iterable[CatalogueVoice]) -> CatalogueVoice | None:
    """By its name or a former one."""
    return next((voice for voice in voices if name in (voice.name, *voice.aliases)), None)


def published_voice(name: str, cache_dir: Path) -> VoiceFiles:
    from firstword.engines.piper.config import read_config

    try:
        voices = catalogue(cache_dir)
    except FirstwordError:
        for model in REPOSITORY.cached(f"*/*/*/*/{glob.escape(Path(name).name)}.onnx"):
            log.warning("The catalogue cannot be fetched, so %s is used without a check", model)
            return own_voice(model)
        raise
    if (voice := find_voice(name, voices.values())) is None:
        near = near_name(name, voices) or ""
        raise FirstwordError(
            f"there is no voice named {name!r}: {near and f'did you mean {near}? '}"
            "`firstword voices --all` lists them",
            Status.NOT_FOUND,
        )
    source = next(path for path in voice.digests if path.endswith(".onnx"))

    def fetch(path: str) -> Path:
        return REPOSITORY.fetch(path, voices_folder(cache_dir), voice.digests[path], "md5")

    read_config(config := fetch(f"{source}.json"))  # Fails before a long download, not after.
    return VoiceFiles(fetch(source), config, voice.digests[source], voice.aliases)


def own_voice(model: Path) -> VoiceFiles:
    config = Path(f"{model}.json")
    for path in (model, config):
        if not path.is_file():
            raise FirstwordError(
                f"{path} is missing: a Piper voice is NAME.onnx with NAME.onnx.json beside it",
                Status.NOT_FOUND,
            )
    return VoiceFiles(model, config, file_hash(model, "md5"))


def speaker_names(count: int, ids: Mapping[str, int]) -> tuple[str, ...]:
    """In the order of their ids. Speakers with no name go by their number."""
    names = {index: name for name, index in ids.items()}
    return tuple(names.get(index, str(index)) for index in range(count)) if count > 1 else ()


def _listed(name: str, facts: dict[str, Any]) -> CatalogueVoice:
    language = facts["language"]
    return CatalogueVoice(
        name,
        tuple(facts["aliases"]),
        language["code"].replace("_", "-"),
        f"{language['name_english']} ({language['country_english']})",
        speaker_names(facts["num_speakers"], facts["speaker_id_map"]),
        {path: file["md5_digest"] for path, file in facts["files"].items()},
    )
