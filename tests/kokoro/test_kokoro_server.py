import subprocess
import sys

import numpy as np

from tests.servers import Call, Server

PIPER = "en_US-ljspeech-medium"


def test_piper_kokoro_and_a_blend_speak_side_by_side_in_one_stream(packs):
    voices = {"a": "af_heart", "b": PIPER, "c": "bm_george"}
    with (
        Server(*(f"--voice={voice}" for voice in voices.values())) as server,
        Call(server.address) as call,
    ):
        voices["d"] = "af_heart(2)+bm_george"
        for name, voice in voices.items():
            call.send(name, start={"voice": voice})
            call.send(name, text="The lamp is on.")
            call.send(name, finish={})
        heard = call.half_close()
    rates = [heard[name].started.format.sample_rate_hz for name in voices]
    assert rates == [24000, 22050, 24000, 24000]
    for each in heard.values():
        assert [word.text for word in each.segments[0].words] == ["The", "lamp", "is", "on."]
        assert np.argmax(np.abs(each.samples) > 0.01) < 500
        assert 0.04 < np.std(each.samples) < 0.2


def test_a_server_does_not_import_the_graph_tools(engine, cache_dir):
    program = (
        "import sys, pathlib; from firstword.engines import engine, loading;"
        "loading.load_engine('af_heart', engine.EngineSettings(pathlib.Path(sys.argv[1])));"
        "sys.exit('onnx' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program, cache_dir], check=False).returncode == 0
