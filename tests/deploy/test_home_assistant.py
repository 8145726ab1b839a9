"""The add-on and the Compose recipe: their settings start a real server that speaks Wyoming."""

import asyncio
import json
import re
import socket
import sys
import tomllib

import yaml
from aiohttp import web
from aiohttp.test_utils import TestServer, unused_port
from wyoming.audio import AudioChunk, AudioStop
from wyoming.client import AsyncTcpClient
from wyoming.info import Describe, Info
from wyoming.tts import Synthesize

from firstword.cli import serve
from tests.deploy.programs import DEPLOY, run
from tests.doc_examples import ROOT
from tests.servers import Server, clean_environment

ADD_ON = DEPLOY / "home-assistant"
CONFIG = yaml.safe_load((ADD_ON / "config.yaml").read_text())


async def voices_after_speaking(port):
    async with AsyncTcpClient("127.0.0.1", port) as client:
        await client.write_event(Synthesize("The door is open.").event())
        seconds = 0
        while not AudioStop.is_type((event := await client.read_event()).type):
            assert event.type != "error", event.data
            seconds += AudioChunk.from_event(event).seconds if event.payload else 0
        assert seconds > 0.4
        await client.write_event(Describe().event())
        return {voice.name for voice in Info.from_event(await client.read_event()).tts[0].voices}


def test_the_add_on_s_options_are_described_flags():
    described = yaml.safe_load((ADD_ON / "translations/en.yaml").read_text())["configuration"]
    assert CONFIG["options"].keys() <= CONFIG["schema"].keys() == described.keys()
    flags = {flag for option in serve.command.params for flag in option.opts}
    assert {f"--{name.replace('_', '-')}" for name in CONFIG["schema"]} <= flags
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert CONFIG["version"] == project["version"]  # Or the Supervisor would offer no update.


async def test_the_add_on_announces_itself_once_it_speaks(tmp_path):
    announced = asyncio.Queue()

    async def discovery(request):
        announced.put_nowait((request.headers["Authorization"], await request.json()))
        return web.json_response({"result": "ok"})

    app = web.Application()
    app.router.add_post("/discovery", discovery)
    (tmp_path / "options.json").write_text(json.dumps(CONFIG["options"] | {"speed": 1.1}))
    (tmp_path / "piper").mkdir()
    (tmp_path / "firstword.toml").write_text("[presets.calm]\nspeed = 0.9\n")
    port = unused_port()
    variables = dict(re.findall(r"(FIRSTWORD_\w+)=(\S+)", (ADD_ON / "Dockerfile").read_text())) | {
        "FIRSTWORD_WYOMING": f"127.0.0.1:{port}",
        "FIRSTWORD_LISTEN": "127.0.0.1:0",
        "FIRSTWORD_HEALTH_FILE": str(tmp_path / "serving"),
        "SUPERVISOR_TOKEN": "for-this-test",
    }
    async with TestServer(app) as supervisor:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, ADD_ON / "start.py", tmp_path, tmp_path),
            f"http://127.0.0.1:{supervisor.port}",
            env=clean_environment(**variables),
        )
        try:
            authorization, message = await asyncio.wait_for(announced.get(), 200)
            voices = await voices_after_speaking(port)
        finally:
            process.terminate()
        assert await process.wait() == 0
    assert authorization == "Bearer for-this-test"
    assert message == {
        "service": "wyoming",
        "config": {"uri": f"tcp://{socket.gethostname()}:{port}"},
    }
    assert message["service"] in CONFIG["discovery"]
    assert {"heart", "calm", "en_US-lessac-medium"} <= voices
    assert (tmp_path / CONFIG["backup_exclude"][0]).is_dir()


async def test_the_compose_recipe_speaks_on_wyoming_piper_s_port():
    file = DEPLOY / "compose.wyoming.yaml"
    config = run(
        "docker-compose", "-f", file, "config", "--format", "json", PUBLISH_ON="", VOICE=""
    )
    service = json.loads(config)["services"]["firstword"]
    [port], variables = service["ports"], service["environment"]
    assert (port["host_ip"], port["published"]) == ("127.0.0.1", "10200")
    assert variables["FIRSTWORD_WYOMING"] == f"0.0.0.0:{port['target']}"
    with Server("--wyoming", "127.0.0.1:0", env=variables) as server:
        voices = await voices_after_speaking(int(server.serving["wyoming"].rpartition(":")[2]))
    assert {"heart", "en_US-lessac-medium"} <= voices
