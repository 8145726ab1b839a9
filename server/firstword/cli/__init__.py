"""The `firstword` command. Each subcommand is the function `command` in a module of its own."""

import importlib
from typing import Any

import click

from firstword.cli import platforms
from firstword.errors import FirstwordError

OWN_COMMANDS = ("serve", "say", "explain", "voices", "pull", "doctor", "install")
COMMANDS = {name: f"firstword.cli.{name}" for name in OWN_COMMANDS} | {
    "bench": "firstword_harness.command"
}
ENGINE_COMMANDS = ("serve", "pull", "doctor", "install")


class Commands(click.Group):
    """Imports only the command that is run, so that none pays for another's libraries."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        if platforms.WINDOWS and cmd_name in ENGINE_COMMANDS:
            return click.Command(
                cmd_name,
                {"ignore_unknown_options": True, "allow_extra_args": True},
                platforms.refuse_windows,
                help="Needs Linux, macOS or WSL.",
            )
        command: click.Command = importlib.import_module(COMMANDS[cmd_name]).command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except FirstwordError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands)
@click.version_option(package_name="firstword")
def main() -> None:
    """A streaming text-to-speech sidecar for voice assistants."""
