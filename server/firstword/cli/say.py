"""`firstword say`."""

import asyncio
import codecs
import contextlib
import os
import sys
import tempfile
from collections.abc import AsyncIterator, Iterable
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import click

from firstword.cli.audio_files import AudioFile, write_to_pipe
from firstword.cli.options import engine_options, option
from firstword.cli.platforms import refuse_windows
from firstword.cli.remote import plain_errors, server_option
from firstword.engines.engine import EngineSettings
from firstword.errors import FirstwordError
from firstword.logs import start_logging
from firstword.settings import DEFAULT_VOICE
from firstword_client import AsyncClient, Ended

WHOLE_FILE_BYTES = 1 << 20  # More than an utterance may have.
MOST_QUOTED = 60


@click.command()
@click.argument("text", required=False)
@option("--file", "-f", type=click.File("rb"), help="Speak this text file.")
@option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, allow_dash=True),
    help="A .wav, .mp3, .flac, .opus, .aac or .pcm file, or - for WAV on standard output. "
    "Without it: a pipe, or else the speakers.",
)
@option("--voice", metavar="NAME_OR_FILE", help=f"Without it: the server's, or {DEFAULT_VOICE}.")
@server_option
@option("--speaker", help="For a voice with several.")
@option("--language", help="In BCP 47. Without it, the voice's own.")
@option("--speed", type=float, help="1 is the voice's own pace.")
@option("--pitch", "pitch_semitones", type=float, help="In semitones above the voice's own.")
@option("--volume", type=float, help="1 is the voice's own.")
@option("--variation", type=float, help="1 is the voice's own, 0 none.")
@option("--seed", type=click.IntRange(0, 2**64 - 1), help="The same seed gives the same audio.")
@option("--sample-rate", "sample_rate_hz", type=click.IntRange(8_000, 48_000), help="In Hz.")
@option("--plain", "plain_text", is_flag=True, help="Treat none of the text as Markdown or HTML.")
@engine_options
def command(
    text: str | None,
    file: BinaryIO | None,
    output: str | None,
    voice: str | None,
    server: str | None,
    engines: EngineSettings,
    **options: Any,
) -> None:
    """Speak TEXT, a file, or standard input as it arrives."""
    if text is not None and file:
        raise click.UsageError("Give TEXT or --file, not both.")
    if not server:
        refuse_windows()
    start_logging()
    if output is None and not sys.stdout.isatty():
        output = "-"
    if (
        target := AudioFile(Path(output), options["sample_rate_hz"])
        if output and output != "-"
        else None
    ):
        options["sample_rate_hz"] = target.rate

    async def say() -> None:
        async with contextlib.AsyncExitStack() as stack:
            speaker = None if output else stack.enter_context(_speakers())
            address = server or await stack.enter_async_context(
                _own_server(voice or DEFAULT_VOICE, engines, warm=output is None)
            )
            client = await stack.enter_async_context(AsyncClient(address))
            deltas = _read(file or sys.stdin.buffer) if text is None else text
            utterance = client.speak(deltas, voice=voice if server else None, **options)
            if speaker:
                await speaker.play_async(utterance)
            else:
                await (target.write(utterance) if target else write_to_pipe(utterance))
            if utterance.ended:
                _report(utterance.ended)

    try:
        with plain_errors():
            asyncio.run(say())
    except UnicodeError:
        raise FirstwordError(
            f"{file.name if file else 'the text'} is not UTF-8: convert it with `iconv -t UTF-8`"
        ) from None


def _read(file: BinaryIO) -> Iterable[str]:
    """A pipe is spoken as it arrives. A file is sent whole, so that it always sounds the same."""
    blocks = iter(partial(os.read, file.fileno(), 1 << 16), b"")
    if 0 < os.fstat(file.fileno()).st_size <= WHOLE_FILE_BYTES:
        return b"".join(blocks).decode("utf-8-sig")
    return codecs.iterdecode(blocks, "utf-8-sig")


def _report(ended: Ended) -> None:
    """Says what was not spoken as written."""
    for kind, notices in (("Skipped", ended.skipped), ("Tag", ended.tag_problems)):
        for notice in notices:
            written = ended.heard_text[notice.text_start : notice.text_end][:MOST_QUOTED]
            click.echo(f"{kind} {written!r}: {notice.reason}", err=True)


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
