"""A robot that moves its mouth and arm as it speaks, waits for a door, and interrupts itself.

Run `python clients/examples/robot.py [ADDRESS]` beside `firstword serve`.
"""

import asyncio
import sys

from firstword_client import AsyncClient, Word
from firstword_client.speaker import Callbacks, Speaker

REPLY = (
    '<mark name="wave"/>Hello! The kitchen is down this long hall, '
    '<mark name="point"/>on your left.'
)


async def main(address: str = "127.0.0.1:50051") -> None:
    step_seen = asyncio.Event()

    def caption(word: Word) -> None:
        print("word:", word.text)
        if word.text == "kitchen":
            step_seen.set()  # A sensor would do this.

    body = Callbacks(
        on_word=caption,
        on_viseme=lambda phoneme: print("mouth:", phoneme.viseme),
        on_mark=lambda mark: print("arm:", mark.name),
    )
    async with AsyncClient(address) as client:
        with Speaker() as speaker:
            reply = client.speak(REPLY, phoneme_times=True)
            playing = asyncio.create_task(speaker.play_async(reply, **body))

            step = asyncio.create_task(step_seen.wait())
            await asyncio.wait([step, playing], return_when=asyncio.FIRST_COMPLETED)
            warning = client.speak("Mind the step!", phoneme_times=True)
            await speaker.play_async(warning, urgent=True, **body)
            # The reply now resumes from "The kitchen".

            speaker.pause()  # While a door opens.
            await asyncio.sleep(0.5)
            speaker.resume()
            await playing


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
