"""Holds the reference pages against the product."""

import json
import re
from collections import Counter

import pytest
from click.testing import CliRunner

from firstword.cli import COMMANDS, main, serve
from firstword_client import Client
from firstword_client.v1 import speech_pb2 as wire
from tests.doc_examples import FENCE, PAGES, ROOT, doc_example
from tests.servers import Server

CONFIGURATION, SPOKEN_FORMS = "docs/reference/configuration.md", "docs/reference/spoken-forms.md"
TAGS = "docs/reference/tags.md"
# Shell examples are found by `test_commands`. Each of these is run by name, here or with its topic.
PROGRAMS = {
    "README.md": 1,
    "README.zh.md": 1,
    "adding-an-engine.md": 2,
    "audio-formats.md": 1,
    "configuration.md": 1,
    "getting-started.md": 1,
    "grpc-clients.md": 4,
    "home-assistant.md": 1,
    "hosted-engines.md": 1,
    "livekit.md": 1,
    "openai-api.md": 1,
    "pipecat.md": 1,
    "python-client.md": 4,
}
NOT_PROGRAMS = ("sh", "console", "text", "ini", "mermaid")


def read(page):
    return (ROOT / page).read_text("utf-8")


def explain(*arguments):
    result = CliRunner().invoke(main, ["explain", "--json", *map(str, arguments)])
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_no_example_has_been_added_without_a_test():
    programs = Counter(
        (ROOT / page).name
        for page in PAGES
        for language, _ in FENCE.findall(read(page))
        if language not in NOT_PROGRAMS
    )
    assert programs == PROGRAMS


def test_every_command_and_flag_is_listed():
    first_cells = "".join(re.findall(r"(?m)^\| (`.*?) \|", read(CONFIGURATION)))
    flags = {option.opts[0] for option in serve.command.params}
    assert set(re.findall(r"`(.*?)`", first_cells)) == flags | COMMANDS.keys()


def test_every_setting_is_listed():
    quoted = set(re.findall(r"`(\w+)`", read("docs/reference/protocol.md")))
    assert set(wire.Start.DESCRIPTOR.fields_by_name) <= quoted


def test_the_configuration_file_gives_a_preset(tmp_path):
    file = tmp_path / "firstword.toml"
    example = doc_example(CONFIGURATION, language="toml", replace={":8000": ":0"})
    file.write_text(example, "utf-8")
    with Server("--config", file) as server, Client(server.address) as client:
        utterance = client.speak("Restart nginx.", voice="nova")
        assert b"".join(utterance)
        assert utterance.segments[0].spoken_form == "Restart engine ex."


@pytest.mark.parametrize(
    ("language", "written", "spoken"),
    re.findall(r"(?m)^\| `(.+)` \| `(.+)` \| (.+) \|$", read(SPOKEN_FORMS)),
)
def test_the_readings(language, written, spoken):
    segments = explain("--language", language, "--", written)
    assert " ".join(segment["spoken_form"] for segment in segments).rstrip(".。") == spoken


def test_the_lexicon(tmp_path):
    file = tmp_path / "lexicon.txt"
    file.write_text(doc_example(SPOKEN_FORMS, language="text"), "utf-8")
    (segment,) = explain("--phonemes", "--lexicon", file, "Siobhán runs nginx at ACME cloud.")
    assert segment["spoken_form"].endswith("runs engine ex at ack me cloud.")
    assert segment["words"][0]["phonemes"].startswith("ʃɪv")


def test_the_tags_and_the_system_prompt_give_no_problem(server):
    first_cells = "".join(re.findall(r"(?m)^\| (`.*?) \|", read(TAGS)))
    examples = [
        f"{tag}42.</{name}>" if name and not tag.endswith("/>") else f"Say {tag} 42."
        for tag, name in re.findall(r"`(\[.*?\]|<([\w-]+).*?>)`", first_cells)
        if name != "lang"  # The shared server has only English.
    ]
    with Client(server.address) as client:
        for text in [*examples, doc_example(TAGS, language="text")]:
            utterance = client.speak(text)
            assert b"".join(utterance)
            assert not utterance.ended.tag_problems, text
            assert [word.text for word in utterance.words if "<" in word.text] == [], text
