"""`firstword say`."""

import asyncio
import codecs
import contextlib
import os
import sys
import tempfile
import wave
from collections.abc import AsyncIterator, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click

from firstword.audio.wav import wav_header
from firstword.cli.options import engine_options, option
from firstword.cli.remote import plain_errors, server_option
from firstword.engines.engine import EngineSettings
from firstword.errors import FirstwordError
from firstword.logs import start_logging
from firstword.settings import DEFAULT_VOICE
from firstword_client import AsyncClient, AsyncUtterance

RATE_OF_NOTHING = 22_050  # For the header of a file with no speech in it.


@click.command()
@click.argument("text", required=False)
@option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, allow_dash=True),
    help="A WAV file, or - for standard output. Without it: a pipe, or else the speakers.",
)
@option("--voice", metavar="NAME_OR_FILE", help=f"Without it: the server's, or {DEFAULT_VOICE}.")
@server_option
@option("--speaker", help="For a voice with several.")
@option("--language", help="In BCP 47. Without it, the voice's own.")
@option("--speed", type=float, help="1 is the voice's own pace.")
@option("--variation", type=float, help="1 is the voice's own, 0 none.")
@option("--seed", type=click.IntRange(0, 2**64 - 1), help="The same seed gives the same audio.")
@option("--sample-rate", "sample_rate_hz", type=click.IntRange(8_000, 48_000), help="In Hz.")
@option("--plain", "plain_text", is_flag=True, help="Treat none of the text as Markdown or HTML.")
@engine_options
def command(
    text: str | None,
    output: str | None,
    voice: str | None,
    server: str | None,
    engines: EngineSettings,
    **options: Any,
) -> None:
    """Speak TEXT, or standard input as it arrives."""
    start_logging(structured=False)
    if output is None and not sys.stdout.isatty():
        output = "-"

    async def say() -> None:
        async with contextlib.AsyncExitStack() as stack:
            speaker = None if output else stack.enter_context(_speakers())
            address = server or await stack.enter_async_context(
                _own_server(voice or DEFAULT_VOICE, engines, warm=output is None)
            )
            client = await stack.enter_async_context(AsyncClient(address))
            deltas = _standard_input() if text is None else text
            utterance = client.speak(deltas, voice=voice if server else None, **options)
            if speaker:
                await speaker.play_async(utterance)
            elif output == "-":
                await _write_to_pipe(utterance)
            elif output:
                await _write_to_file(utterance, Path(output))

    try:
        with plain_errors():
            asyncio.run(say())
    except UnicodeError:
        raise FirstwordError(
            "the text is not UTF-8: convert it, as `iconv -t UTF-8` does"
        ) from None


def _standard_input() -> Iterator[str]:
    blocks = iter(partial(os.read, sys.stdin.fileno(), 1 << 16), b"")
    return codecs.iterdecode(blocks, "utf-8-sig")


def _speakers() -> Any:
    try:
        from firstword_client.speaker import Speaker, sounddevice  # type: ignore[attr-defined]

        sounddevice.query_devices(kind="output")
    except Exception as error:  # PortAudio is missing, or has no device.
        raise FirstwordError(
            f"cannot play sound ({error}): install PortAudio (on Debian, libportaudio2) and "
            "connect a speaker, or write a file with -o"
        ) from error
    return Speaker()


@contextlib.asynccontextmanager
async def _own_server(voice: str, engines: EngineSettings, *, warm: bool) -> AsyncIterator[str]:
    """A server in this process, on a socket that only this user can reach."""
    from firstword.core.service import Service
    from firstword.core.voices import LoadedVoice, Voices
    from firstword.core.warm_up import warm_up
    from firstword.engines.loading import load_engine
    from firstword.transports.grpc.server import GrpcTransport

    service, loaded = Service(), LoadedVoice(load_engine(voice, engines))
    service.voices = Voices([loaded])
    await warm_up(service, [loaded] if warm else [])
    with tempfile.TemporaryDirectory() as folder:
        transport = GrpcTransport(service, f"unix:{folder}/socket")
        await transport.start()
        try:
            yield transport.address
        finally:
            await transport.stop()
            await service.close()


def _rate(utterance: AsyncUtterance) -> int:
    return utterance.format.sample_rate_hz if utterance.started else RATE_OF_NOTHING


async def _write_to_pipe(utterance: AsyncUtterance) -> None:
    pipe, audio = sys.stdout.buffer, aiter(utterance)
    data = await anext(audio, b"")
    data = wav_header(_rate(utterance)) + data
    while data:
        await asyncio.to_thread(pipe.write, data)  # A player reads only as fast as it plays.
        await asyncio.to_thread(pipe.flush)
        data = await anext(audio, b"")


async def _write_to_file(utterance: AsyncUtterance, path: Path) -> None:
    audio = aiter(utterance)
    first = await anext(audio, b"")  # A request that is refused leaves an existing file alone.
    try:
        with path.open("wb") as file, wave.open(file, "wb") as wav:
            wav.setparams((1, 2, _rate(utterance), 0, "NONE", ""))
            wav.writeframesraw(first)
            async for data in audio:
                wav.writeframesraw(data)
    except OSError as error:
        raise FirstwordError(f"cannot write {path} ({error.strerror}): give another -o") from error
