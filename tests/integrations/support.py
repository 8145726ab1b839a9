"""What the frameworks' cases share. Importing it confines Python's sockets to this machine."""

import asyncio
import contextlib
import os
import re
import sys
import types

from tests.client.scripted_server import ScriptedServer
from tests.doc_examples import doc_example

ADDRESS = os.environ["SERVER_ADDRESS"]
LONG_REPLY = (
    "Sure, the train leaves at nine from platform two. It stops in three small towns along the "
    "coast, and it reaches the city shortly before noon. Bring a coat."
)
TAGGED = (
    'Your code is <spell>AB12</spell>. <break time="100ms"/> Say it <mark name="a b"/>'
    '<prosody rate="slow" pitch="+2st">very slowly</prosody>, please.[pause:0.1s] Bye.'
)
TOKENS = ["The", " tr", "ain", ",", " ", "<br", "eak", " time=", '"1s"/>', " **", "left", "**", "."]
UNTAGGED = "Your code is AB12. Say it very slowly, please. Bye."


def _refuse_other_hosts(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in ("127.0.0.1", "::1", "localhost"):
        raise ConnectionError(f"a test tried to reach {host}")


sys.addaudithook(_refuse_other_hosts)


def documented(page, name, address=ADDRESS):
    """The function that a page's example defines."""
    names = {}
    example = doc_example(page, replace={"127.0.0.1:50051": address})
    exec(re.sub('voice="[^"]+"', "voice=None", example), names)  # The test server has only one.
    return names[name]


def tasks_now():
    """Leaves out the scripted server's, which run gRPC's compiled coroutines."""
    return {t for t in asyncio.all_tasks() if isinstance(t.get_coro(), types.CoroutineType)}


def tokens(text):
    return [text[at : at + 3] for at in range(0, len(text), 3)]


@contextlib.asynccontextmanager
async def scripted_server():
    server = ScriptedServer("127.0.0.1:0")
    await server.start()
    try:
        yield server
    finally:
        await server.stop()
