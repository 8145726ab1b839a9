"""Whisper's error rate on Kokoro's Mandarin and Japanese: our phonemes beside misaki's.

    python -m firstword_bench.languages --misaki PYTHON [--server HOST:PORT]

Both go through the published float32 graph, unless a server is given to speak ours.
"""

import functools
import hashlib
import json
import statistics
import subprocess
from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np
import onnxruntime

from firstword.audio import Floats
from firstword.cli.options import cache_dir_option
from firstword.engines.kokoro.catalogue import VoicePack, find_voice, model_file
from firstword.errors import FirstwordError
from firstword.phonemes.kokoro import KokoroPhonemiser
from firstword.phonemes.misaki import BOUNDARY_ID, IDS
from firstword.text.segments import Ending, Passage
from firstword.text.spoken import speak
from firstword_bench import whisper
from firstword_client import Client, SpeechError

SAMPLE_RATE = 24_000
VOICES = {"zh": "zf_xiaoxiao", "ja": "jf_alpha"}
# Written by a model. They have no numbers, which Whisper may write in two ways.
REPLIES = {
    ("Mandarin", "zh"): (
        "好的，我已经帮你把空调调低了。",
        "你的信用卡还款日快到了。",
        "重庆明天有小雨，记得带伞。",
        "这家银行周末不营业。",
        "孩子长大以后想当医生。",
        "不要着急，我们可以慢慢地解决。",
        "网络连接失败，请稍后重试。",
        "你得早点睡觉，明天还要出差。",
        "我也很想了解你喜欢的音乐。",
        "这条路很长，不如一起坐地铁。",
    ),
    ("Mixed", "zh"): (
        "请先打开iPhone的设置。",
        "你可以用Python写这个程序。",
        "会议链接已经发到你的email了。",
        "我在Google上找到了答案。",
        "这台电脑安装的是Windows系统。",
        "请检查USB接口有没有插好。",
        "这个视频在YouTube上很受欢迎。",
        "把文件保存成PDF格式就行。",
        "明天的meeting改到下午了。",
        "你可以在Amazon买到这本书。",
    ),
    ("Japanese", "ja"): (
        "明日の東京は晴れるでしょう。",
        "ご予約を確認しました。",
        "駅までの道を案内します。",
        "今日は傘を持って出かけてください。",
        "何かお手伝いできることはありますか？",
        "会議は午後に変更されました。",
        "部屋の電気を消しました。",
        "この店のコーヒーは人気があります。",
        "インターネットの接続を確認してください。",
        "写真をGoogleで検索しました。",
    ),
}

_MISAKI = """
import json, sys
from misaki.cutlet import Cutlet
from misaki.zh import ZHG2P
read = ZHG2P() if sys.argv[1] == "zh" else Cutlet()
json.dump([read(text)[0] for text in json.load(sys.stdin)], sys.stdout)
"""


def misaki_ids(python: Path, texts: Sequence[str], language: str) -> list[list[int]]:
    """As Kokoro's own pipeline makes them: a symbol that the model lacks is left out."""
    output = subprocess.check_output(
        [python, "-W", "ignore", "-c", _MISAKI, language], input=json.dumps(texts), text=True
    )
    return [
        [BOUNDARY_ID, *(IDS[symbol] for symbol in phonemes if symbol in IDS), BOUNDARY_ID]
        for phonemes in json.loads(output)
    ]


def our_ids(text: str, language: str) -> Sequence[int]:
    passage = Passage(0, text, text, tuple(range(len(text))), Ending.SENTENCE)
    return KokoroPhonemiser(language).transcribe(speak(passage, language), language).ids


@functools.cache
def _published_graph(cache_dir: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # Whisper runs next.
    return onnxruntime.InferenceSession(model_file(cache_dir), options, ["CPUExecutionProvider"])


def heard_from_graph(ids: Sequence[int], voice: VoicePack, model: str, cache_dir: Path) -> str:
    """What Whisper hears from the published graph. It is slow, so each answer is kept."""
    key = hashlib.sha256(repr((list(ids), voice.path.name, model)).encode()).hexdigest()
    kept = cache_dir / "bench-transcripts" / key
    if not kept.exists():
        style = voice.style(len(ids)).reshape(1, -1)
        inputs = {"input_ids": [ids], "style": style, "speed": np.ones(1, np.float32)}
        audio = _published_graph(cache_dir).run(None, inputs)[0].ravel()
        kept.parent.mkdir(exist_ok=True)
        kept.write_text(whisper.transcribe(audio, SAMPLE_RATE, voice.language, model), "utf-8")
    return kept.read_text("utf-8")


def served_audio(address: str, text: str, voice: str) -> Floats:
    with Client(address) as client:
        reply = client.speak(text, voice=voice, encoding="pcm_f32le", sample_rate_hz=SAMPLE_RATE)
        return np.frombuffer(b"".join(reply), np.float32)


@click.command(help=__doc__)
@click.option(
    "--misaki",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    required=True,
    help="A Python that has misaki[zh], fugashi, jaconv, mojimoji and unidic-lite.",
)
@click.option("--server", help="A Firstword server that has zf_xiaoxiao and jf_alpha.")
@click.option("--model", default="openai/whisper-small", show_default=True)
@cache_dir_option
def main(misaki: Path, server: str | None, model: str, cache_dir: Path) -> None:
    try:
        rows = {
            name: error_rates(texts, language, misaki, server, model, cache_dir)
            for (name, language), texts in REPLIES.items()
        }
    except (FirstwordError, SpeechError) as error:
        raise click.ClickException(str(error)) from error
    click.echo("| Replies | Firstword | misaki |\n| --- | --- | --- |")
    for name, (ours, theirs) in rows.items():
        click.echo(f"| {name} | {ours:.1%} | {theirs:.1%} |")
    if any(ours > theirs for ours, theirs in rows.values()):
        raise click.ClickException("Firstword's error rate is higher than misaki's.")


def error_rates(
    texts: Sequence[str],
    language: str,
    misaki: Path,
    server: str | None,
    model: str,
    cache_dir: Path,
) -> tuple[float, float]:
    """Ours and misaki's, each the mean over the texts."""
    voice = find_voice(VOICES[language], cache_dir)
    our_rates, their_rates = [], []
    for text, upstream in zip(texts, misaki_ids(misaki, texts, language), strict=True):
        if server:
            audio = served_audio(server, text, voice.name)
            ours = whisper.transcribe(audio, SAMPLE_RATE, language, model)
        else:
            ours = heard_from_graph(our_ids(text, language), voice, model, cache_dir)
        theirs = heard_from_graph(upstream, voice, model, cache_dir)
        click.echo(f"{text}\n  Firstword: {ours}\n  misaki:    {theirs}", err=True)
        our_rates.append(whisper.error_rate(text, ours, language))
        their_rates.append(whisper.error_rate(text, theirs, language))
    return statistics.fmean(our_rates), statistics.fmean(their_rates)


if __name__ == "__main__":
    main()
