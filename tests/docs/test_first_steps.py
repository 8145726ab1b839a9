"""What a new user runs first, with a scripted LLM and a simulated sound device."""

import asyncio
import json
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.client.scripted_server import eventually
from tests.client.test_speaker import Device, speaker  # noqa: F401
from tests.doc_examples import doc_example

pytestmark = pytest.mark.usefixtures("speaker")

REPLY = (
    "Sunlight is a mix of every colour. The air scatters blue light far more than red, so blue "
    "reaches your eyes from all over the sky, while the rest goes nearly straight through."
)


class Chat(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.histories.append(request["messages"])
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        deltas = [{"role": "assistant"}, *({"content": f" {word}"} for word in REPLY.split())]
        # The last chunk is like the one in which some servers report usage.
        for choices in [*([{"delta": delta}] for delta in deltas), []]:
            self.wfile.write(f"data: {json.dumps({'choices': choices})}\n\n".encode())
            time.sleep(0.01)
        self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, *_):
        pass


@pytest.fixture
def llm():
    with ThreadingHTTPServer(("127.0.0.1", 0), Chat) as chat:
        chat.histories = []
        threading.Thread(target=chat.serve_forever).start()
        yield chat
        chat.shutdown()


def run(page, server, llm):
    addresses = {
        "127.0.0.1:50051": server.address,
        "localhost:11434": f"127.0.0.1:{llm.server_port}",
    }
    exec(doc_example(page, replace=addresses), {})


def is_a_part_of_the_reply(heard):
    return 0 < len(heard.strip()) < len(REPLY) and REPLY.startswith(heard.strip())


@pytest.mark.parametrize("page", ["README.md", "README.zh.md"])
def test_the_readme_speaks_a_reply_and_barges_in(server, llm, page, capsys):
    run(page, server, llm)
    assert is_a_part_of_the_reply(capsys.readouterr().out.removeprefix("Heard:"))


def test_a_second_question_leaves_only_heard_words_in_the_history(server, llm, monkeypatch):
    def typing():
        yield "Why is the sky blue?\n"
        asyncio.run(eventually(lambda: Device.opened and any(Device.opened[0].audio)))
        time.sleep(1.5)
        yield "And sunsets?\n"
        asyncio.run(eventually(lambda: len(llm.histories) == 2))

    monkeypatch.setattr(sys, "stdin", typing())
    run("docs/getting-started.md", server, llm)
    _, answer, question = llm.histories[1]
    assert is_a_part_of_the_reply(answer["content"])
    assert question["content"] == "And sunsets?\n"
