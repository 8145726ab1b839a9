"""Finding a voice, and what its files say."""

import dataclasses
import json

import pytest

from firstword.engines.downloads import Repository
from firstword.engines.piper.catalogue import catalogue, published_voice
from firstword.errors import FirstwordError, Status

VOICE = "en_US-ljspeech-medium"


@pytest.fixture
def stand_in(cache_dir, tmp_path, monkeypatch):
    """Every voice's files are those of `VOICE`, with `changes` to its configuration."""
    real, fetch = published_voice(VOICE, cache_dir), Repository.fetch

    def instead(self, filename, *arguments):
        if filename == "voices.json":
            return fetch(self, filename, *arguments)
        instead.fetched.append(filename.rpartition("/")[2])
        if filename.endswith(".onnx"):
            return real.model
        config = tmp_path / instead.fetched[-1]
        config.write_text(json.dumps(json.loads(real.config.read_bytes()) | instead.changes))
        return config

    instead.fetched, instead.changes = [], {}
    monkeypatch.setattr(Repository, "fetch", instead)
    return instead


def test_the_catalogue_gives_languages_and_speakers(cache_dir):
    voice = catalogue(cache_dir)["en_GB-semaine-medium"]
    assert (voice.language, voice.language_name) == ("en-GB", "English (Great Britain)")
    assert voice.speakers == ("prudence", "spike", "obadiah", "poppy")


def test_a_former_name_finds_the_voice(cache_dir, stand_in):
    assert published_voice("en-us-lessac-low", cache_dir).aliases == ("en-us-lessac-low",)
    assert stand_in.fetched == ["en_US-lessac-low.onnx.json", "en_US-lessac-low.onnx"]


@pytest.mark.parametrize("name", ["ljspeech", "en-us-ljspeech", "en_US-ljspech-medium"])
def test_a_near_name_is_suggested(cache_dir, name):
    with pytest.raises(FirstwordError, match="did you mean en_US-ljspeech-"):
        published_voice(name, cache_dir)


def test_an_unknown_phoneme_type_is_named_before_the_model_is_downloaded(cache_dir, stand_in):
    stand_in.changes = {"phoneme_type": "lithuanian"}
    with pytest.raises(FirstwordError, match="ingute-medium needs the phoneme_type 'lithuanian'"):
        published_voice("lt_LT-ingute-medium", cache_dir)
    assert stand_in.fetched == ["lt_LT-ingute-medium.onnx.json"]


def test_a_voice_in_the_hub_s_own_cache_needs_no_catalogue(cache_dir, tmp_path, monkeypatch):
    real = published_voice(VOICE, cache_dir)
    folder = tmp_path / "models--rhasspy--piper-voices/snapshots/1/en/en_US/ljspeech/medium"
    folder.mkdir(parents=True)
    for path in (real.model, real.config):
        (folder / path.name).symlink_to(path)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", tmp_path)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    places = {"model": folder / real.model.name, "config": folder / real.config.name}
    assert published_voice(VOICE, tmp_path / "empty") == dataclasses.replace(real, **places)
    with pytest.raises(FirstwordError, match="offline") as refusal:
        published_voice("en_US-john-medium", tmp_path / "empty")
    assert refusal.value.status == Status.UNAVAILABLE
