"""Serves with the add-on's options, and then tells the Supervisor, so Home Assistant offers it."""

import argparse
import json
import os
import socket
import sys
import threading
import time
import urllib.request
from pathlib import Path

from firstword.cli import main

RETRY_SECONDS = 5


def flags(data: Path, share: Path) -> list[str]:
    """Each option has the name of a flag."""
    options = json.loads((data / "options.json").read_text())
    words = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    if (own_voices := share / "piper").is_dir():  # Where the Piper add-on's users keep theirs.
        words.append(f"--voice={own_voices}/")
    if (config := share / "firstword.toml").is_file():
        words.append(f"--config={config}")
    return [*words, f"--cache-dir={data / 'cache'}"]


def announce(supervisor: str) -> None:
    """Not before it serves, because Home Assistant asks for the voices at once."""
    while not Path(os.environ["FIRSTWORD_HEALTH_FILE"]).exists():
        time.sleep(0.2)
    port = os.environ["FIRSTWORD_WYOMING"].rpartition(":")[2]
    message = {"service": "wyoming", "config": {"uri": f"tcp://{socket.gethostname()}:{port}"}}
    headers = {
        "Authorization": f"Bearer {os.environ['SUPERVISOR_TOKEN']}",
        "Content-Type": "application/json",
    }
    request = urllib.request.Request(
        f"{supervisor}/discovery", json.dumps(message).encode(), headers
    )
    while True:
        try:
            urllib.request.urlopen(request, timeout=30).close()
            return
        except OSError as error:
            print(f"Could not tell the Supervisor, and will try again: {error}", file=sys.stderr)
            time.sleep(RETRY_SECONDS)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("share", type=Path)
    parser.add_argument("supervisor", help="Its URL.")
    arguments = parser.parse_args()
    threading.Thread(target=announce, args=[arguments.supervisor], daemon=True).start()
    sys.argv = ["firstword", "serve", *flags(arguments.data, arguments.share)]
    main()
