"""A Piper voice's JSON file."""

import json
from pathlib import Path

from piper import PhonemeType, PiperConfig

from firstword.errors import FirstwordError


def read_config(path: Path) -> tuple[PiperConfig, str]:
    """The voice's settings, and its language in BCP 47."""
    try:
        facts = json.loads(path.read_bytes())
        if (kind := facts.get("phoneme_type", PhonemeType.ESPEAK)) not in list(PhonemeType):
            raise FirstwordError(
                f"{path.name.partition('.onnx')[0]} needs the phoneme_type {kind!r}, which the "
                "installed piper-tts lacks: use another voice, or a piper-tts that has it"
            )
        config = PiperConfig.from_dict(facts)
        if config.default_speaker_id not in range(max(config.num_speakers, 1)):
            raise ValueError("default_speaker_id is not one of its speakers")
        language = facts.get("language", {}).get("code") or config.espeak_voice
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise FirstwordError(
            f"{path} is not a Piper voice's configuration ({error!r}): "
            "use the JSON file that was exported with the model"
        ) from error
    return config, language.replace("_", "-")
