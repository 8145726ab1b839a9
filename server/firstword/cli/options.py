"""What every command's flags share."""

import functools
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from firstword.engines.engine import EngineSettings
from firstword.settings import default_cache_dir

Command = TypeVar("Command", bound=Callable[..., Any])

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


class Number(click.FloatRange):
    """A plain range would let NaN and infinity through."""

    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not math.isfinite(number := super().convert(value, param, ctx)):
            self.fail(f"{value} is not a finite number.", param, ctx)
        return number


def option(flag: str, *names: str, **settings: Any) -> Callable[[Command], Command]:
    """A flag that can also be set as FIRSTWORD_<FLAG>."""
    variable = "FIRSTWORD_" + flag.removeprefix("--").replace("-", "_").upper()
    return click.option(
        flag, *names, envvar=variable, show_envvar=True, **{"show_default": True, **settings}
    )


cache_dir_option = option(
    "--cache-dir",
    type=click.Path(file_okay=False, path_type=Path),
    default=default_cache_dir,
    show_default="~/.cache/firstword",
    help="Where voices are downloaded and prepared.",
)


def engine_options(command: Callable[..., None]) -> Callable[..., None]:
    """The flags that say how voices are run. The command gets them as `engines`."""

    @option(
        "--precision",
        type=click.Choice(["exact", "fast"]),
        default="fast",
        help="`exact` is float32 with no approximation; `fast` adds what passes the quality gate.",
    )
    @option(
        "--runtime",
        type=click.Choice(["onnx", "openvino", "torch"]),
        help="Without it, the fastest for this machine.",
    )
    @option(
        "--device",
        type=click.Choice(["cpu", "cuda"]),
        default="cpu",
        help="`cuda` needs an NVIDIA GPU and the `torch` extra.",
    )
    @option(
        "--compile",
        "compiled",
        is_flag=True,
        help="On a GPU, also try torch.compile. The first start then takes minutes.",
    )
    @cache_dir_option
    @functools.wraps(command)
    def with_engines(
        precision: str,
        runtime: str | None,
        device: str,
        compiled: bool,
        cache_dir: Path,
        **others: Any,
    ) -> None:
        engines = EngineSettings(cache_dir, precision == "exact", runtime, device, compile=compiled)
        command(engines=engines, **others)

    return with_engines
