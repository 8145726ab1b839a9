"""Has the real Home Assistant set up a Firstword server, list its voices and speak through it.

Run it with a Python that has `homeassistant`, and give it the path of the `firstword` command.
Home Assistant installs what its integrations need into that Python, and wants `ffmpeg` on PATH.
"""

import asyncio
import contextlib
import json
import signal
import socket
import sys
import tempfile
from pathlib import Path
from unittest import mock

from homeassistant import auth, bootstrap, config_entries, const, core, loader, requirements, setup
from homeassistant.exceptions import HomeAssistantError

ENGINE = "tts.firstword"
FETCHED = "en_US-john-medium"
PRESETS = "[presets.quick]\nspeed = 1.6\n"
ANNOUNCEMENT = "The washing machine has finished, and the door is unlocked."
PCM = {"preferred_format": "wav", "preferred_sample_rate": 16_000, "preferred_sample_channels": 1}


@contextlib.asynccontextmanager
async def firstword(command, config):
    """Yields the process, and the port of its Wyoming address."""
    config.write_text(f'wyoming = "tcp://127.0.0.1:0"\nfetch-voices = 1\n{PRESETS}')
    flags = ["--listen", "127.0.0.1:0", "--config", config]
    process = await asyncio.create_subprocess_exec(
        command, "serve", *flags, stderr=asyncio.subprocess.PIPE
    )
    try:
        while b'"message": "serving"' not in (line := await process.stderr.readline()):
            assert line, "the server did not start"
        yield process, int(json.loads(line)["wyoming"].rpartition(":")[2])
    finally:
        process.terminate()
        await process.communicate()


@contextlib.asynccontextmanager
async def home_assistant(folder):
    """With only the integrations that Wyoming needs, so that it looks for nothing on a network."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        config = {"http": {"server_host": "127.0.0.1", "server_port": spare.getsockname()[1]}}
    hass = core.HomeAssistant(str(folder))
    try:
        loader.async_setup(hass)
        hass.config_entries = config_entries.ConfigEntries(hass, config)
        await bootstrap.async_load_base_functionality(hass)
        hass.auth = await auth.auth_manager_from_config(hass, [], [])
        hass.config.internal_url = f"http://127.0.0.1:{config['http']['server_port']}"
        # Its library is imported although there is no Supervisor.
        await requirements.async_get_integration_with_requirements(hass, "hassio")
        own_address = mock.AsyncMock(return_value="127.0.0.1")
        with mock.patch("homeassistant.components.http.async_get_source_ip", own_address):
            for domain in ("homeassistant", "http", "wyoming"):
                assert await setup.async_setup_component(hass, domain, config), domain
        yield hass
    finally:
        await hass.async_stop(force=True)


async def set_up(hass, port):
    flow = await hass.config_entries.flow.async_init("wyoming", context={"source": "user"})
    answers = {"host": "127.0.0.1", "port": port}
    result = await hass.config_entries.flow.async_configure(flow["flow_id"], answers)
    await hass.async_block_till_done()
    assert result["result"].state is config_entries.ConfigEntryState.LOADED
    return result["result"]


def voices(hass, language):
    from homeassistant.components.tts.helper import get_engine_instance

    found = get_engine_instance(hass, ENGINE).async_get_supported_voices(language)
    return [voice.voice_id for voice in found]


def speech(hass, **options):
    from homeassistant.components import tts

    return tts.async_create_stream(hass, ENGINE, "en_US", PCM | options)


async def announce(hass, **options):
    """How many seconds it takes."""
    stream = speech(hass, **options)
    stream.async_set_message(ANNOUNCEMENT)
    return sum([len(data) async for data in stream.async_stream_result()]) / 32_000


async def stream_a_reply(hass):
    """The LLM goes on only once there is audio, so this ends only if speech is streamed."""
    heard = asyncio.Event()

    async def llm():
        for word in f"{ANNOUNCEMENT} I have also switched off the lights downstairs. And ".split():
            yield f"{word} "
        await heard.wait()
        yield "that is all."

    stream, size = speech(hass), 0
    stream.async_set_message_stream(llm())
    async with asyncio.timeout(60):
        async for data in stream.async_stream_result():
            if (size := size + len(data)) > 16_000:
                heard.set()
    return size / 32_000


async def main(command, folder):
    config = folder / "firstword.toml"
    async with firstword(command, config) as (server, port), home_assistant(folder) as hass:
        entry = await set_up(hass, port)
        print(f"Home Assistant {const.__version__} has set up {entry.title}")
        assert {"quick", FETCHED} < set(voices(hass, "en_US"))
        assert "de_DE-thorsten-medium" in voices(hass, "de_DE")
        print(f"It lists {len(voices(hass, 'en_US'))} voices for en_US")

        usual, quick = await announce(hass), await announce(hass, voice="quick")
        assert 1 < quick < 0.8 * usual
        print(f"An announcement takes {usual:.1f} s, and {quick:.1f} s with a preset")
        seconds = await stream_a_reply(hass)
        assert seconds > usual + 1
        print(f"A reply of {seconds:.1f} s began before its text had ended")
        assert await announce(hass, voice=FETCHED, speaker=0) > 1
        print(f"{FETCHED} was fetched on first use, and took a speaker's number")
        try:
            await announce(hass, voice="nobody")
        except HomeAssistantError:
            print("An unknown voice is an error")
        else:
            raise AssertionError("an unknown voice spoke")

        config.write_text(f"{config.read_text()}[presets.added]\n")
        server.send_signal(signal.SIGHUP)
        while b"reloaded" not in await server.stderr.readline():
            pass
        await entry.runtime_data.coordinator.async_refresh()  # It does so every 30 s.
        assert "added" in voices(hass, "en_US")
        print("A preset that SIGHUP added is listed with no reload of the integration")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(sys.argv[1], Path(scratch)))
