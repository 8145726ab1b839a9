"""Where voices come from: the package, the maker's hub, and a user's own export."""

import subprocess
import sys
from http.server import BaseHTTPRequestHandler

import numpy as np
import onnx
import pytest
from hibari.voices import VOICES
from onnx import numpy_helper

from firstword.audio.quality import snr_db
from firstword.engines.engine import EngineSettings
from firstword.engines.hibari.catalogue import catalogue, is_export, published_voice, voice_path
from firstword.engines.hibari.weights import find_weights
from firstword.engines.loading import load_engine
from firstword.errors import FirstwordError
from tests.hibari.speaking import say
from tests.operations.support import http_server
from tests.servers import clean_environment

# The hub's client reads its address at import. Emma is given heart's hash, to stand in for her.
LOAD = """
import pathlib, sys
from hibari.voices import VOICES
from firstword.engines.engine import EngineSettings
from firstword.engines.loading import load_engine
VOICES["emma"]["sha256"] = VOICES["heart"]["sha256"]
voice = load_engine(sys.argv[1], EngineSettings(pathlib.Path(sys.argv[2]))).voice
print(voice.name, *voice.languages, *(name for name in sys.modules if name.startswith("piper")))
"""


@pytest.fixture
def model(cache_dir):
    return voice_path("heart", cache_dir)


def test_a_voice_is_downloaded_once_and_checked_and_needs_no_piper(model, tmp_path):
    asked = []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(model.read_bytes())

    def load(name):
        hub = {"HF_ENDPOINT": url, "HF_HOME": str(tmp_path / "hub"), "no_proxy": "127.0.0.1"}
        command = [sys.executable, "-c", LOAD, name, tmp_path]
        return subprocess.run(command, env=clean_environment(**hub), capture_output=True, text=True)

    with http_server(Hub) as url:
        assert [load("emma").stdout for _ in range(2)] == ["emma en-GB\n"] * 2
        downloads = [path for path in asked if "/resolve/" in path]
        assert downloads == ["/maureesewilliams/hibari/resolve/main/voices/bf_emma.int8.onnx"]
        assert "does not have the published hash" in load("kore").stderr
    assert not voice_path("kore", tmp_path).exists()


def test_the_catalogue_and_a_damaged_package(cache_dir, monkeypatch):
    assert sorted(catalogue()) == ["emma", "fable", "fenrir", "heart", "kore"]
    monkeypatch.setitem(VOICES["heart"], "sha256", "0" * 64)
    with pytest.raises(FirstwordError, match="reinstall hibari-tts"):
        published_voice("heart", cache_dir)


def test_a_mistyped_name_needs_no_network(tmp_path):
    with pytest.raises(FirstwordError, match="did you mean heart"):
        load_engine("hart", EngineSettings(tmp_path))
    assert not list(tmp_path.iterdir())


def test_an_own_export_in_float32_is_told_by_its_inputs(model, heart, tmp_path):
    export, path = onnx.load(model), tmp_path / "mine.onnx"
    tensors = {each.name: each for each in export.graph.initializer}
    makers = {name: node for node in export.graph.node for name in node.output}
    users = {name: node for node in export.graph.node for name in node.input}
    for node in [node for node in export.graph.node if node.op_type == "MatMulInteger"]:
        name, scaling = (
            node.input[1].removesuffix("_quantized"),
            users[users[node.output[0]].output[0]],
        )
        if name not in tensors:
            levels, step = (
                numpy_helper.to_array(tensors[f"{name}_{part}"]) for part in ("quantized", "scale")
            )
            tensors[name] = numpy_helper.from_array(levels * step, name)
            export.graph.initializer.append(tensors[name])
        scaling.CopyFrom(
            onnx.helper.make_node("MatMul", [makers[node.input[0]].input[0], name], scaling.output)
        )
    onnx.save(export, path)
    path.with_suffix(".onnx.json").write_text("{}")
    mine = load_engine(str(path), EngineSettings(tmp_path))
    assert (mine.voice.name, mine.voice.engine) == ("mine", "hibari")
    audio, expected = (say(engine, "It works.")[1] / engine.gain for engine in (mine, heart))
    assert len(audio) == pytest.approx(len(expected), rel=0.1)
    assert np.std(audio) == pytest.approx(np.std(expected), rel=0.1)


def test_weights_with_a_step_for_each_column_as_fenrir_has(model):
    export = onnx.load(model)
    plain = find_weights(export).head.weight
    (scale,) = (
        each
        for each in export.graph.initializer
        if each.name.startswith("/head/") and each.name.endswith("_scale")
    )
    factors = np.linspace(1, 2, plain.shape[1], dtype=np.float32)
    scale.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(scale) * factors, scale.name))
    assert snr_db(plain * factors, find_weights(export).head.weight) > 100


def test_an_export_of_another_design_is_refused(model, tmp_path):
    export, path = onnx.load(model), tmp_path / "odd.onnx"
    for node in export.graph.node:
        if node.op_type == "Erf" and node.name.startswith("/dec."):
            node.op_type = "Sin"
    onnx.save(export, path)
    with pytest.raises(FirstwordError, match=r"odd\.onnx is not a model .* does not match"):
        load_engine(str(path), EngineSettings(tmp_path))


def test_other_files_are_not_taken_for_exports(model, tmp_path):
    (tmp_path / "text.onnx").write_text("not a model")
    others = [tmp_path / "text.onnx", tmp_path / "missing.onnx", model.with_name("oov.onnx")]
    assert not any(map(is_export, others))
