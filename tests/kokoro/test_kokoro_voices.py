"""Voice files and blends, and how each comes to stream."""

import shutil
import threading
from dataclasses import replace

import numpy as np
import pytest

from firstword.engines.blends import blend_parts, blended
from firstword.engines.engine import EngineSettings
from firstword.engines.kokoro import corpus, fitting, own_voices
from firstword.engines.kokoro.catalogue import LANGUAGES, VOICES, find_voice, is_kokoro
from firstword.engines.kokoro.predictor import MOST_LOG_MEL_DB
from firstword.engines.loading import load_engine
from firstword.engines.prepared import Prepared
from firstword.errors import FirstwordError
from tests.kokoro.speaking import against_published, plan, say, streams

SENTENCE = "The parcel comes on Friday."


def write_voice(path, styles):
    styles.astype("<f4").tofile(path)
    return str(path)


def test_names_tell_the_engines_apart():
    assert all(is_kokoro(name) and name[0] in LANGUAGES for name in VOICES)
    assert not any(map(is_kokoro, ["en_US-john-medium", "af_ZA-x-low", "af_heart.onnx"]))


def test_a_voice_is_known_by_its_content(packs, cache_dir, tmp_path):
    renamed = shutil.copy(packs["af_heart"].path, tmp_path / "zoe.bin")
    engine = load_engine(str(renamed), EngineSettings(cache_dir))
    assert (engine.voice.name, engine.voice.languages) == ("zoe", ("en-US",))
    assert streams(plan(engine, "Yes."))

    impostor = write_voice(tmp_path / "af_heart.bin", packs["af_sky"].styles * 0.9)
    assert not find_voice(impostor, tmp_path).published


@pytest.mark.parametrize(
    ("name", "language"), [("emma_mix", "en-GB"), ("mine", "en-GB"), ("em_mix", "es")]
)
def test_only_a_name_like_the_makers_gives_the_language(packs, tmp_path, name, language):
    styles = 0.7 * packs["bm_george"].styles + 0.3 * packs["af_sky"].styles
    assert find_voice(write_voice(tmp_path / f"{name}.bin", styles), tmp_path).language == language


@pytest.mark.parametrize(
    ("name", "content", "remedy"),
    [
        ("af_missing.bin", None, "cannot read"),
        ("af_empty.bin", b"", "not a Kokoro voice"),
        ("af_page.bin", b"<html>Not found</html>", "not a Kokoro voice"),
        ("af_nan.bin", np.full(256, np.nan, "<f4").tobytes(), "not a Kokoro voice"),
        ("af_model.bin", bytes(2 << 20), "not a Kokoro voice"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_voice_file_is_refused_with_a_remedy(tmp_path, name, content, remedy):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(FirstwordError, match=remedy):
        load_engine(str(tmp_path / name), EngineSettings(tmp_path))


def test_a_misspelt_name_gets_a_suggestion(tmp_path):
    with pytest.raises(FirstwordError, match="did you mean af_heart"):
        load_engine("af_hart", EngineSettings(tmp_path))


def test_a_blend_streams_and_is_the_same_named_or_made_for_a_request(engine, cache_dir, published):
    name, settings = "af_sky(2)+af_heart(1)", EngineSettings(cache_dir)
    named = load_engine(name, settings)
    made = blended(name, {"af_heart": engine, "af_sky": load_engine("af_sky", settings)})
    assert named.voice == made.voice
    assert (named.voice.name, engine.voice.name) == (name, "af_heart")
    assert named.voice.model_version != engine.voice.model_version
    assert np.array_equal(say(named, "Yes."), say(made, "Yes."))
    speech = plan(made, SENTENCE)
    assert streams(speech)
    assert against_published(made, published, [speech]).passes(MOST_LOG_MEL_DB)


def test_a_blend_weighs_its_parts(packs, cache_dir, tmp_path):
    one_row = write_voice(tmp_path / "af_mine.bin", packs["af_sky"].styles[:1])
    blend = find_voice(f"bm_george(1.5)+{one_row}(.5)", cache_dir)
    assert (blend.name, blend.language) == ("bm_george(1.5)+af_mine(.5)", "en-GB")
    expected = 0.75 * packs["bm_george"].styles + 0.25 * packs["af_sky"].styles[0]
    assert np.allclose(blend.styles, expected, atol=1e-6)
    assert not blend.published
    assert blend_parts("a + b(3)+c(0)") == [("a", 0.25), ("b", 0.75)]


@pytest.mark.parametrize(
    ("name", "remedy"),
    [
        *((bad, "write it like") for bad in ("af_heart+", "af_heart(-1)", "af_heart(0)", "a(nan)")),
        ("af_heart+" * 200 + "af_heart", "write it like"),
        ("af_heart+af_sky", "'af_sky' is not loaded"),
        ("af_heart+other", "cannot be blended"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_blend_is_refused_with_a_remedy(engine, name, remedy):
    with pytest.raises(FirstwordError, match=remedy):
        blended(name, {"af_heart": engine, "other": object()})


@pytest.mark.parametrize("passes", [True, False])
def test_an_own_voice_speaks_at_once_and_streams_when_its_check_has_passed(
    packs, cache_dir, tmp_path, monkeypatch, caplog, passes
):
    finished = threading.Event()

    def prepare(*_, idle, **__):
        assert idle
        finished.wait()
        return Prepared(tmp_path, {"passes": passes, "checks": []})

    monkeypatch.setattr(own_voices, "prepare", prepare)
    monkeypatch.setattr(own_voices, "OPENING_SECONDS", 0)
    monkeypatch.setattr("firstword.engines.kokoro.networks.Networks.gain", lambda *_: 1.0)
    voice = write_voice(tmp_path / "af_mine.bin", packs["af_sky"].styles * 0.99)
    engine = load_engine(voice, EngineSettings(cache_dir))
    speech = plan(engine, "Yes.")
    assert speech.remaining
    assert not streams(speech)
    (thread,) = (each for each in threading.enumerate() if each.name == "kokoro-fit")
    finished.set()
    thread.join()
    assert streams(plan(engine, "Yes.")) == passes
    assert ("fails the quality gate" in caplog.text) != passes


def test_fitting_brings_a_strange_voice_nearer(engine, packs, cache_dir, monkeypatch):
    pack = packs["af_sky"]
    noise = np.random.default_rng(0).normal(0, 0.12, 256).astype(np.float32)
    phrases = corpus.Corpus(replace(pack, styles=pack.styles + noise))
    replies = sorted(phrases.checks(), key=lambda script: len(script.ids) / script.speed)[:1]
    monkeypatch.setattr(phrases, "checks", lambda: replies)
    monkeypatch.setattr(fitting, "LESSONS", (2,))
    monkeypatch.setattr(fitting, "MOST_PREDICTION_DB", -1)
    fitter, shipped = fitting.Fitter(cache_dir), engine._predictor
    predictor, _ = fitter.fit(phrases, shipped)
    assert len(predictor.regressions) == 2
    features, target = fitter.measure(replies[0])
    before, after = (
        np.std((each.predict(each.space.place(features))[0] - target)[1])
        for each in (shipped, predictor)
    )
    assert after < before * 0.9  # From two phrases, on a third.


@pytest.mark.parametrize("language", sorted(set(LANGUAGES.values()) - {"zh", "ja"}))
def test_every_language_has_phrases_to_fit_on_and_others_to_check_on(packs, language):
    phrases = corpus.Corpus(replace(packs["af_heart"], language=language))
    lessons = [script for script, _ in zip(phrases.lessons(), range(480), strict=False)]
    sizes = [len(script.ids) - 2 for script in phrases.checks()]
    assert min(sizes) < corpus.REPLY_IDS < 100 < max(sizes)
    assert all(2 < len(script.ids) <= 512 for script in lessons)
    assert min(s.speed for s in lessons) < 0.5 < 2 < max(s.speed for s in lessons)
