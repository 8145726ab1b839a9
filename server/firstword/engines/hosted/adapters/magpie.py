"""NVIDIA's Magpie TTS: built-in speakers in several languages, a segment at a time."""

from __future__ import annotations

import json
import re
import tarfile
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import numpy as np

if TYPE_CHECKING:
    from firstword.engines.hosted.worker import Job, Samples, Setup

OUR_LANGUAGES = ("en", "zh", "ja")  # The server has already spelled out their numbers.
MOST_BYTES = 200  # It stops dead after about 23 seconds, and cuts text only between sentences.


def parts(text: str) -> list[str]:
    """Cut after a mark if there is one, else after a space, else anywhere."""
    found = []
    while len(text.encode()) > MOST_BYTES:
        head = text.encode()[:MOST_BYTES].decode(errors="ignore")
        cut = re.match(r".{10,}(?:[,;:.!?।] |[，、；：。！？])|.{10,} |.+", head, re.DOTALL)
        assert cut
        found.append(cut[0])
        text = text[cut.end() :]
    return [part.strip() for part in [*found, text] if any(map(str.isalnum, part))]


def speakers_in(checkpoint: Path) -> list[str]:
    """Their order differs between releases. Empty if it does not name them."""
    with tarfile.open(checkpoint) as archive:
        for member in archive:
            if member.name.endswith("speakers.json") and (file := archive.extractfile(member)):
                numbers = json.load(file)
                return sorted(numbers, key=numbers.get)
    return []


class Magpie:
    packages = ("nemo-toolkit[tts]>=3.0,<3.1",)
    licences: ClassVar = {
        "code": "Apache-2.0",
        "nvidia/magpie_tts_multilingual_357m and its codec": "NVIDIA Open Model License",
    }
    settings: ClassVar = {
        "model": "nvidia/magpie_tts_multilingual_357m@452ef560f972c38d5fc16476259aac9456453547",
        "speakers": [],  # Other names for the checkpoint's, in its order.
        "languages": [],  # All that the checkpoint has.
    }
    controls = ("seed",)

    def __init__(self, setup: Setup) -> None:
        from nemo.collections.tts.models import MagpieTTSModel
        from nemo.collections.tts.parts.utils.tts_dataset_utils import LANGUAGE_TOKENIZER_MAP

        folder = setup.folder(setup.settings["model"], "*.nemo")
        if len(checkpoints := list(folder.glob("*.nemo"))) != 1:
            raise ValueError(f"{folder} must hold exactly one .nemo file")
        model = MagpieTTSModel.restore_from(str(checkpoints[0]), map_location=setup.device)
        self._model = model.to(setup.device).eval()
        self.sample_rate = model.output_sample_rate
        numbers = [str(number) for number in range(model.num_baked_speakers)]
        named, given = speakers_in(checkpoints[0]), setup.settings["speakers"]
        # A list of the checkpoint's own names in another order would give each the wrong voice.
        self.speakers = given if given and set(given) != set(named) else named or numbers
        if len(self.speakers) != model.num_baked_speakers or not self.speakers:
            raise ValueError(
                f"`speakers` must name the model's {model.num_baked_speakers} in order"
            )
        for tokenizer in model.tokenizer.tokenizers.values():
            if hasattr(tokenizer, "set_phone_prob"):  # As loaded, it spells some words at random.
                tokenizer.set_phone_prob(1.0)
        # `do_tts` chooses a tokenizer from NeMo's own table, which is older than the checkpoint's.
        for language, names in (model.cfg.get("language_to_tokenizer_mapping") or {}).items():
            LANGUAGE_TOKENIZER_MAP[language] = [names] if isinstance(names, str) else list(names)
        wanted = setup.settings["languages"]
        self.languages = [*filter(self._prepare, wanted or LANGUAGE_TOKENIZER_MAP)]
        if missing := set(wanted) - set(self.languages):
            raise ValueError(f"it has no tokenizer or no normaliser for {min(missing)!r}")
        setup.check_before(model.decoder)

    def _prepare(self, language: str) -> bool:
        """Whether it can read a language. It would take any other for English, and not say so."""
        from nemo.collections.tts.parts.utils.tts_dataset_utils import LANGUAGE_TOKENIZER_MAP

        tokenizers = self._model.tokenizer.tokenizers
        names = [name for name in LANGUAGE_TOKENIZER_MAP.get(language, ()) if name in tokenizers]
        if not names:
            return False
        tokenizers[names[0]].encode("a")  # A dictionary may be fetched at first use.
        # Its tokenizers drop digits, and its normalisers are slow to build.
        return language in OUR_LANGUAGES or self._normalised("2", language) != "2"

    def _normalised(self, text: str, language: str) -> str:
        """Its normalisers go by the language alone: "pt" for "pt-BR"."""
        return str(self._model._get_normalized_text(text, language.partition("-")[0]))

    def speak(self, job: Job) -> Samples:
        text, pieces = job.text, [np.zeros(0, np.float32)]
        if job.language not in OUR_LANGUAGES and any(map(str.isdigit, text)):
            text = self._normalised(text, job.language)
        for part in parts(text):
            audio, lengths = self._model.do_tts(
                part, language=job.language, speaker_index=self.speakers.index(job.speaker)
            )
            pieces.append(audio[0, : lengths[0]].float().cpu().numpy())
        return np.concatenate(pieces)
