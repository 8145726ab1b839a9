"""Model files from Hugging Face: pinned, checked, and kept for use with no network.

They come over plain HTTP, through the hub client's session, which knows the user's mirror, token
and proxy. The client's own downloader starts afresh after a failure, and takes large files from
its Xet store whatever the mirror. It is slow to import, so that waits until a file is missing.
"""

import errno
import hashlib
import logging
import os
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

from filelock import FileLock

from firstword.errors import FirstwordError, Status

log = logging.getLogger(__name__)

RETRY_SECONDS = (0.2, 1, 3)  # The waits between tries that bring nothing new.
DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def file_hash(path: Path, algorithm: str = "sha256") -> str:
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, lambda: hashlib.new(algorithm, usedforsecurity=False))
    return digest.hexdigest()


@dataclass(frozen=True)
class Repository:
    name: str
    revision: str  # A commit, because models get retrained under the same file name.

    def fetch(self, filename: str, folder: Path, digest: str, algorithm: str = "sha256") -> Path:
        """The file's place in `folder`. It is downloaded unless it is there with this digest."""
        target = folder / Path(filename).name

        def intact(path: Path) -> bool:
            return path.is_file() and file_hash(path, algorithm) == digest

        if intact(target):
            return target
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{target}.lock"):
                if not intact(target):  # Another process may have fetched it meanwhile.
                    part = Path(f"{target}.part")
                    self._obtain(filename, part, intact)
                    part.replace(target)
        except Exception as error:  # The hub's client raises its HTTP library's errors too.
            raise FirstwordError(
                f"cannot download {filename} from {self.name} to {folder}: {error}. Check the "
                "network and that the folder (--cache-dir) is writable and has room, and retry",
                Status.UNAVAILABLE,
            ) from error
        return target

    def cached(self, pattern: str) -> list[Path]:
        """The matching files of any revision in Hugging Face's own cache, the newest first."""
        from huggingface_hub.constants import HF_HUB_CACHE

        snapshots = Path(HF_HUB_CACHE, f"models--{self.name.replace('/', '--')}", "snapshots")
        return sorted(
            filter(Path.is_file, snapshots.glob(f"*/{pattern}")), key=os.path.getmtime, reverse=True
        )

    def _obtain(self, filename: str, part: Path, intact: Callable[[Path], bool]) -> None:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        if cached := next(filter(intact, self.cached(filename)), None):
            shutil.copyfile(cached, part)
            return
        log.info("Downloading %s from %s", filename, self.name)
        # What an earlier run left may be damaged, or be the start of another version.
        for _ in range(2 if _size(part) else 1):
            self._download(filename, part)
            if intact(part):
                return
            part.unlink()
        raise OSError("what arrived does not have the published hash")

    def _download(self, filename: str, part: Path) -> None:
        """Once the file has begun to arrive, it is tried for as long as it grows."""
        waits, most = iter(RETRY_SECONDS), _size(part)
        while True:
            try:
                return self._append(filename, part)
            except Exception as error:
                if isinstance(error, OSError) and error.errno in DISK_FULL:
                    part.unlink(missing_ok=True)
                    raise
                if _size(part) > most:
                    waits, most = iter(RETRY_SECONDS), _size(part)
                if not most or (wait := next(waits, None)) is None:
                    raise
                time.sleep(wait)

    def _append(self, filename: str, part: Path) -> None:
        from huggingface_hub import constants, get_session, hf_hub_url
        from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]
        from tqdm import tqdm

        url, held = hf_hub_url(self.name, filename, revision=self.revision), _size(part)
        headers = build_hf_headers() | {"Accept-Encoding": "identity"}
        headers |= {"Range": f"bytes={held}-"} if held else {}
        timeout = constants.HF_HUB_DOWNLOAD_TIMEOUT
        with get_session().stream("GET", url, headers=headers, timeout=timeout) as response:
            if response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                return  # It is all here.
            response.raise_for_status()
            held *= response.status_code == HTTPStatus.PARTIAL_CONTENT
            total = held + int(response.headers.get("Content-Length", 0))
            bar = tqdm(
                desc=part.stem, initial=held, total=total, unit="B", unit_scale=True, disable=None
            )
            with bar, part.open("ab" if held else "wb") as file:
                for piece in response.iter_bytes():
                    bar.update(file.write(piece))


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
