"""The shell examples. Those that would install, download or serve are checked without running."""

import importlib
import re
import shlex
import subprocess
import tomllib

import click
import pytest
from click.testing import CliRunner

from firstword.cli import main
from tests.doc_examples import PAGES, ROOT, doc_examples

SCRIPTS = [script for page in PAGES for script in doc_examples(page, "sh")]
RUNNABLE = ("say", "explain", "voices")


def commands():
    """The words of each line of a script, and of each command that a sentence quotes."""
    lines = [line for script in SCRIPTS for line in script.replace("\\\n", "").splitlines()]
    for page in PAGES:
        quoted = r"`((?:firstword|make|python -m) [^`]+)`"
        lines += re.findall(quoted, (ROOT / page).read_text("utf-8"))
    for line in dict.fromkeys(lines):
        plain = re.sub(r"^(\w+=\S+ )+| &$", "", re.sub(r"\$\(.*?\)+", "0", line))
        if words := shlex.split(plain, comments=True):
            yield words


def using(*programs):
    chosen = [words for words in commands() if words[0].rpartition("/")[2] in programs]
    return pytest.mark.parametrize("words", chosen, ids=" ".join)


def command_of(words):
    """The click command that these words run, and its arguments."""
    if words[0] == "firstword":
        return main.get_command(None, words[1]), words[2:]
    name, arguments = (
        (words[2], words[3:]) if words[0] == "python" else ("firstword_assistant.cli", words[1:])
    )
    module = importlib.import_module(name)
    if hasattr(module, "__path__"):
        module = importlib.import_module(f"{name}.__main__")
    return getattr(module, "command", None) or module.main, arguments


def test_every_script_is_valid_shell():
    subprocess.run(["bash", "-n"], input="".join(SCRIPTS), text=True, check=True)


@using("firstword", "firstword-assistant", "python")
def test_our_commands_take_their_arguments(words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("server.pem", "server.key", "question.wav"):
        (tmp_path / name).touch()
    command, arguments = command_of(words)
    assert isinstance(command, click.Command)
    command.make_context(words[0], arguments).close()


@pytest.mark.parametrize(
    "line",
    sorted(set(re.findall(rf"(?m)^firstword ((?:{'|'.join(RUNNABLE)}) .*)", "".join(SCRIPTS)))),
)
def test_commands_that_need_no_server_run(line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(main, line)
    assert result.exit_code == 0, result.output
    assert result.stdout or any(file.stat().st_size > 10_000 for file in tmp_path.iterdir())


@pytest.mark.parametrize(
    "session", [session for page in PAGES for session in doc_examples(page, "console")]
)
def test_commands_print_what_is_shown(session):
    line, printed = session.removeprefix("$ firstword ").split("\n", 1)
    assert CliRunner().invoke(main, line).output == printed


@using("make")
def test_make_has_the_target(words):
    assert f"\n{words[1]}:" in (ROOT / "Makefile").read_text()


def test_the_extras_exist():
    extras = re.findall(r'pip install "(\S+)\[(\S+)\]"', "".join(SCRIPTS))
    assert extras
    for folder, names in extras:
        project = tomllib.loads((ROOT / folder / "pyproject.toml").read_text())["project"]
        assert set(names.split(",")) <= project["optional-dependencies"].keys()


def test_the_deployment_files_exist():
    files = set(re.findall(r"deploy/\S+", "".join(SCRIPTS)))
    assert files
    assert [file for file in files if not (ROOT / file).exists()] == []
