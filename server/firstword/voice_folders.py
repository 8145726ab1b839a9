"""`--voice FOLDER/`, which stands for every voice in the folder."""

import os
from collections.abc import Sequence
from pathlib import Path

from firstword.settings import VOICE_SUFFIXES


def open_folders(names: Sequence[str], config: Path | None = None) -> list[str]:
    """A name that a folder's file has means that file. The configuration file is no voice."""
    paths = {name: Path(name).expanduser() for name in names if os.sep in name}
    folders = {name: _voice_files(path, config) for name, path in paths.items() if path.is_dir()}
    files = {Path(file).stem: file for found in folders.values() for file in found}
    voices = (each for name in names for each in folders.get(name, [files.get(name, name)]))
    return list(dict.fromkeys(voices))


def _voice_files(folder: Path, config: Path | None) -> list[str]:
    paths = (path for path in folder.glob("[!.]*") if path.suffix in VOICE_SUFFIXES)
    return sorted(
        str(path) for path in paths if not (config and path.resolve() == config.resolve())
    )
