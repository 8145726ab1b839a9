"""What a phonemiser costs: to load, for a clause, and for a clause that is still arriving.

python -m firstword_bench.phonemisers [hibari|piper|mandarin]
"""

import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import click
import psutil

from firstword.engines.sample_texts import ENGLISH, OTHERS
from firstword.phonemes.hibari import HibariPhonemiser
from firstword.phonemes.kokoro import KokoroPhonemiser
from firstword.phonemes.piper import PiperPhonemiser
from firstword.phonemes.transcription import Phonemiser
from firstword.runtimes.memory import trim_heaps
from firstword.text.segments import Ending, Passage, Segment
from firstword.text.spoken import speak

TARGET_MS = 2.0
MAKERS: dict[str, Callable[[str], Phonemiser]] = {
    "hibari": HibariPhonemiser,
    "piper": PiperPhonemiser.typical,
    "mandarin": KokoroPhonemiser,
}


def median_ms(phonemiser: Phonemiser, segments: Sequence[Segment], language: str) -> float:
    def times() -> Iterator[float]:
        for segment in segments:
            start = time.thread_time()
            phonemiser.transcribe(segment, language)
            yield time.thread_time() - start

    return 1000 * statistics.median(times())


@click.command(help=__doc__)
@click.argument("name", type=click.Choice(list(MAKERS)), default="hibari")
def main(name: str) -> None:
    language, texts = ("zh", OTHERS["zh"]) if name == "mandarin" else ("en-US", ENGLISH)
    whole = [speak(Passage.whole(text), language) for text in texts]
    arriving = [replace(s, ending=Ending.OPEN, settled_words=len(s.words) - 1) for s in whole]

    trim_heaps()
    start, memory = time.process_time(), psutil.Process().memory_info().rss
    phonemiser = MAKERS[name](language)
    seconds = time.process_time() - start
    trim_heaps()
    added = (psutil.Process().memory_info().rss - memory) >> 20
    click.echo(f"Loading: {seconds:.2f} s of CPU and {added} MB")
    for label, segments in (("A sentence", whole), ("An open one", arriving)):
        cost = median_ms(phonemiser, segments, language)
        click.echo(f"{label}: {cost:.2f} ms (target: under {TARGET_MS:g})")


if __name__ == "__main__":
    main()
