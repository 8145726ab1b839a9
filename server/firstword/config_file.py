"""The file of `serve --config`, and errors that say where in it they are."""

import os
import re
import tomllib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NoReturn

from firstword.errors import FirstwordError
from firstword.names import near_name
from firstword.settings import VOICE_SUFFIXES
from firstword.user_files import read_text

Place = tuple[str, ...]  # The keys that lead to a value.


class ConfigFile:
    def __init__(self, path: Path) -> None:
        self.path, self._source = path, read_text(path)
        try:
            self.values = tomllib.loads(self._source)
        except (ValueError, RecursionError) as error:
            raise FirstwordError(
                f"{path} is not TOML: {error}. Write `key = value`, with text in quotes"
            ) from None

    def table(self, place: Place, known: Collection[str]) -> Iterator[tuple[str, Place, Any]]:
        """Each key as `known` spells it, its place and its value. A dash is as an underscore."""
        spelt = {name.replace("_", "-"): name for name in known}
        seen = set()
        for key, value in self.entries(place).items():
            if (name := spelt.get(key.replace("_", "-"))) is None:
                self.fail((*place, key), f"is not a setting: {suggestion(key, known)}")
            if name in seen:
                self.fail((*place, key), "is given twice: keep one")
            seen.add(name)
            yield name, (*place, key), value

    def entries(self, place: Place) -> dict[str, Any]:
        table = _find(self.values, place)
        if not isinstance(table, dict | None):
            self.fail(place, f"is not a table: write [{'.'.join(place)}] above its settings")
        return table or {}

    def text(self, place: Place, value: object) -> str:
        if not isinstance(value, str):
            self.fail(place, "is not text: give one value, in quotes")
        return value

    def number(self, place: Place, value: object, bounds: tuple[float, float]) -> float:
        if type(value) not in (int, float) or not bounds[0] <= value <= bounds[1]:  # type: ignore[operator]
            self.fail(place, f"must be a number from {bounds[0]:g} to {bounds[1]:g}, unquoted")
        return float(value)  # type: ignore[arg-type]

    def locate(self, name: str) -> Path:
        """A relative path is from the file's own folder."""
        return self.path.parent.absolute() / Path(name).expanduser()

    def voice(self, name: str) -> str:
        is_path = name.endswith(VOICE_SUFFIXES) or os.sep in name
        return str(self.locate(name)) if is_path else name

    def fail(self, place: Place, problem: str) -> NoReturn:
        raise FirstwordError(f"{self.path}{self._line_of(place)}: `{'.'.join(place)}` {problem}")

    def _line_of(self, place: Place) -> str:
        """The parser gives no positions, so it is the line where renaming the key removes it."""
        if _find(self.values, place) is not None:
            for match in re.finditer(re.escape(place[-1]), self._source):
                before, after = self._source[: match.start()], self._source[match.start() :]
                try:
                    renamed = tomllib.loads(f"{before}renamed-{after}")
                except ValueError:
                    continue
                if _find(renamed, (*place[:-1], f"renamed-{place[-1]}")) is not None:
                    return f", line {before.count(chr(10)) + 1}"
        return ""


def suggestion(wrong: str, right: Collection[str]) -> str:
    near = near_name(wrong, right)
    return f"did you mean `{near}`?" if near else f"use one of {', '.join(sorted(right))}"


def _find(values: Any, place: Place) -> Any:
    for key in place:
        values = values.get(key) if isinstance(values, dict) else None
    return values
