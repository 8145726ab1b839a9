"""`--config`: a file that gives a command's flags their defaults."""

from pathlib import Path
from typing import Any

import click

from firstword.cli.options import FILE, option
from firstword.config_file import ConfigFile, Place, suggestion


def _apply(context: click.Context, own: click.Parameter, path: Path | None) -> Path | None:
    """Click then lets a flag beat a variable, and either beat the file."""
    if path is None:
        return None
    config, context.default_map = ConfigFile(path), {}
    flags = {
        each.opts[0].removeprefix("--"): each
        for each in context.command.params
        if isinstance(each, click.Option) and each is not own
    }
    if "token" in config.values:
        config.fail(("token",), "is kept out of files: set FIRSTWORD_TOKEN instead")
    for key, place, value in config.table((), [*flags, "presets"]):
        if flag := flags.get(key):
            several = flag.multiple and isinstance(value, list)
            if value == [] and flag.name == "voices":
                config.fail(place, "is empty: name a voice, or leave it out")
            values = [_convert(config, place, flag, v) for v in (value if several else [value])]
            context.default_map[str(flag.name)] = values if flag.multiple else values[0]
    return path.absolute()


def _convert(config: ConfigFile, place: Place, flag: click.Option, value: Any) -> Any:
    if flag.is_flag:
        if not isinstance(value, bool):
            config.fail(place, "must be true or false, unquoted")
        return value
    if isinstance(flag.type, click.IntRange | click.FloatRange) or flag.name == "speaker":
        value = str(value)  # As if it were typed, or 1.5 would pass for a whole number.
    value = config.text(place, value)
    if isinstance(flag.type, click.Choice) and value not in flag.type.choices:
        config.fail(place, f"is not a choice: {suggestion(value, flag.type.choices)}")
    if isinstance(flag.type, click.Path):
        value = config.locate(value)
    try:
        return flag.type.convert(
            config.voice(value) if flag.name == "voices" else value, flag, None
        )
    except click.BadParameter as error:
        config.fail(place, f"is wrong: {error.message}")


config_option = option(
    "--config",
    type=FILE,
    metavar="FILE.toml",
    is_eager=True,
    callback=_apply,
    help="Any of these flags by name, and presets. A flag or a variable overrides it.",
)
