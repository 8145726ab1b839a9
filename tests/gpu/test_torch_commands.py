"""Choosing a device, `firstword doctor`, and the GPU's benchmark in its tiny form."""

import json
import subprocess
import sys
import warnings

import numpy as np
import pytest
from click.testing import CliRunner

from firstword.cli import main
from firstword.engines.choosing import choose
from firstword.errors import FirstwordError
from firstword.runtimes.backends import candidates
from firstword_bench import gpu
from firstword_bench.gpu_checks import PIPER_VOICE
from tests.servers import FIRSTWORD, clean_environment


def firstword(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def test_a_server_with_no_usable_gpu_says_so():
    flags = ["--device", "cuda", "--listen", "127.0.0.1:0"]
    ended = subprocess.run(
        [*FIRSTWORD, "serve", *flags],
        env=clean_environment(CUDA_VISIBLE_DEVICES=""),
        capture_output=True,
        text=True,
    )
    assert ended.returncode == 1
    assert "--device cuda has no usable GPU" in ended.stderr
    assert "Traceback" not in ended.stderr


@pytest.mark.parametrize("voice", [PIPER_VOICE, "af_heart"])
@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--device=cuda"], 'pip install ".[torch]"'),
        (["--runtime=torch"], "--runtime torch needs PyTorch"),
        (["--device=cuda", "--runtime=onnx"], "drop --runtime"),
    ],
)
def test_settings_that_cannot_work_name_their_remedy(voice, flags, message, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.setattr("firstword.cli.pull.start_logging", lambda **_: None)
    result = firstword("pull", voice, *flags)
    assert result.exit_code == 1
    assert message in result.output


def test_the_cpu_path_does_not_import_torch():
    program = (
        "import sys; from firstword.cli import main; import firstword.engines.kokoro.engine;"
        "main(['pull'], standalone_mode=False); assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], env=clean_environment(), check=True)


def test_doctor_lists_voices_and_leaves_the_cache_alone(tmp_path):
    result = firstword("doctor", "--cache-dir", tmp_path / "new")
    assert result.exit_code == 0
    assert all(part in result.output for part in ("cpu quota", "CPUExecution", "firstword pull"))
    assert not list(tmp_path.iterdir())
    for name in ("piper/en_US-john-medium.onnx", "kokoro/af_heart.bin", "kokoro/model.onnx"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert (
        " af_heart, en_US-john-medium, heart\n"
        in firstword("doctor", "--cache-dir", tmp_path).output
    )


def test_doctor_fails_only_for_what_was_asked_for(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert firstword("doctor").exit_code == 0
    result = firstword("doctor", "--device=cuda")
    assert result.exit_code == 1
    assert "PROBLEM: --device cuda needs PyTorch" in result.output


TONE = np.sin(np.arange(8000, dtype=np.float32))


@pytest.mark.parametrize(
    ("half_gain", "compiles", "exact", "expected"),
    [
        (1, True, False, (True, True)),
        (1, False, False, (True, False)),
        (2, True, False, (False, False)),
        (np.nan, True, False, (False, False)),
        (1, True, True, (False, True)),
    ],
)
def test_the_gpu_takes_the_fastest_that_passes(half_gain, compiles, exact, expected, monkeypatch):
    def each_faster_than_the_last(renderers):
        return dict(zip(renderers, [3, 2, 1], strict=False))

    monkeypatch.setattr("firstword.engines.choosing._seconds", each_faster_than_the_last)

    def load(backend):
        if backend.compiled and not compiles:
            raise RuntimeError("no compiler")
        return lambda: [TONE * (half_gain if backend.float16 else 1)]

    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        chosen = choose(load, [TONE], 16000, 0.7, "cuda compiled", exact=exact)["backend"]
    assert (chosen["float16"], chosen["compiled"]) == expected


def test_the_compiler_is_tried_only_when_asked_for():
    assert not any(backend.compiled for backend in candidates("cuda", exact=False))


def test_tf32_is_turned_off(monkeypatch):
    import torch

    from firstword.runtimes.pytorch.cuda import Recorder

    monkeypatch.setattr(torch.cuda, "graph_pool_handle", lambda: None)
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = True
    Recorder()
    assert not torch.backends.cuda.matmul.allow_tf32
    assert not torch.backends.cudnn.allow_tf32


def test_a_gpu_that_gets_float32_wrong_is_not_used():
    with pytest.raises(FirstwordError, match="does not make the model's audio"):
        choose(lambda _: lambda: [TONE * 2], [TONE], 16000, 0.7, "cuda", exact=False)


@pytest.mark.parametrize(
    ("voice", "check", "baseline"),
    [("heart", "audio", "stock hibari, on the CPU"), (PIPER_VOICE, "in a crowd", "eager PyTorch")],
)
def test_the_benchmark(device, tmp_path, voice, check, baseline):
    output = tmp_path / "figures.json"
    flags = ["--tiny", f"--device={device}", f"--voice={voice}", f"--json={output}"]
    result = CliRunner().invoke(gpu.command, flags, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    found = {f["name"]: f["value"] for f in json.loads(output.read_text())["voices"][voice]}
    assert found[f"float32 {check}, dB SNR"] >= 50
    assert found[f"{baseline}, p50 ms"] > 0
    assert np.isfinite(found["2 listeners: first audio from the first mark, p95 ms"])
