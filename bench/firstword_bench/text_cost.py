"""What text work adds to first audio, and whether its cost grows in step with the text.

Run as `python -m firstword_bench.text_cost`. Exits with 1 if a target is missed.
"""

import statistics
import sys
import time
import timeit
from dataclasses import replace

import click

from firstword.text.cutter import Cutter
from firstword.text.segments import Ending, Passage, Urgency
from firstword.text.spoken import speak, warm

PLAIN_TARGET_MS, NUMBERS_TARGET_MS = 2, 10
# The cost of a character in the whole text, over its cost in the first tenth. Quadratic gives 10.
GROWTH_TARGET = 2

CLAUSES = [
    ("en", "If the weather holds for the afternoon,", PLAIN_TARGET_MS),
    ("en", "Your 3 tickets cost $147.50 on Oct. 3, 2028 at 6:00 PM today,", NUMBERS_TARGET_MS),
    ("zh", "如果下午天气一直不错，", PLAIN_TARGET_MS),
    ("zh", "2028年10月3日的2张票共¥147.50元，", NUMBERS_TARGET_MS),
    ("ja", "午後も天気が良ければ、", PLAIN_TARGET_MS),
    ("de", "Wenn das Wetter am Nachmittag hält,", PLAIN_TARGET_MS),
    ("de", "Am 3. Oktober um 18:30 Uhr kosten 2 Karten 147,50 € bei -4 °C,", NUMBERS_TARGET_MS),
    ("ru", "Если погода днём не испортится,", PLAIN_TARGET_MS),
    ("en", r"It is \(x = \frac{-b \pm \sqrt{b^2 - 4ac}}{2a}\) in general,", NUMBERS_TARGET_MS),
    ("ja", "10月3日の切符2枚は1,470円で、", NUMBERS_TARGET_MS),
]
# An opening, and what is repeated after it.
RUNS = {
    "prose": ("", "Well, Dr. Lee paid $3.50 for **two** of them. They were good!\n"),
    "no punctuation": ("", "and so it goes on "),
    "Chinese": ("", "我们沿着河边的小路走了3公里"),
    "one word": ("", "a"),
    "digits": ("", "7"),
    "spaced numbers": ("", "1 "),
    "abbreviations": ("", "Dr. "),
    "dots": ("a", "."),
    "spaces": ("a.", " "),
    "emoji": ("a ", "👩‍🍳"),
    "open emphasis": ("", "**a _b "),
    "open brackets": ("", "[a]("),
    "open link": ("[a](https://", "a"),
    "open tags": ("", '<a href="x '),
    "open attributes": ("", '<a b="' + "c" * 900 + '" '),
    "open code block": ("```\n", "x = 1\n"),
    "open think block": ("<think>", "hmm, "),
    "endless address": ("", "https://example.com/" + "a.b," * 140 + " "),
    "table": ("", "| a | 1 |\n|---|---|\n"),
}
# Each is repeated to fill one passage.
READINGS = {
    "en": ["and so on ", "7", "1 ", "a.", "a-", "code ", "x - ", "$1.50/", "A1", "1:"],
    "de": ["und so ", "7", "1 ", "1.", "1,5 km ", "z. B. ", "1-"],
    "zh": ["小路3公里", "7", "a b ", "1/"],
}


def open_segment_ms(clause: str) -> float:
    """One look at a clause that is still arriving, which is taken at every delta."""
    passage = replace(Passage.whole(clause), ending=Ending.OPEN, settled=len(clause))
    began = time.perf_counter()
    speak(passage, "en")
    return (time.perf_counter() - began) * 1000


def reading_microseconds(language: str, unit: str, length: int) -> float:
    """The least of three, since one pause to collect garbage outweighs a short passage."""
    passage = Passage.whole((unit * length)[:length])
    seconds = timeit.repeat(
        lambda: speak(passage, language), timer=time.process_time, repeat=3, number=1
    )
    return min(seconds) / length * 1e6


def first_segment_ms(language: str, clause: str, rest: str) -> float:
    """From pushing a reply in one piece to having its first spoken form."""
    began = time.perf_counter()
    cutter = Cutter(language)
    cutter.push(clause + rest)
    passage = cutter.take()
    assert passage
    speak(passage, language)
    return (time.perf_counter() - began) * 1000


def microseconds_per_character(text: str, urgency: Urgency) -> tuple[float, float]:
    """The cost of cutting text sent a character at a time: its first tenth, then all of it."""
    cutter, tenth, early = Cutter("en"), len(text) // 10, 0.0
    began = time.process_time()
    for count, char in enumerate(text, 1):
        cutter.push(char)
        while cutter.take(urgency):
            pass
        if count == tenth:
            early = time.process_time() - began
    cutter.finish()
    while cutter.take():
        pass
    return early / tenth * 1e6, (time.process_time() - began) / len(text) * 1e6


@click.command()
@click.option("--length", default=100_000, show_default=True, type=click.IntRange(min=1000))
@click.option("--run", "runs", multiple=True, type=click.Choice(list(RUNS)), help="Default: all.")
def main(length: int, runs: tuple[str, ...]) -> None:
    missed = False
    click.echo("First segment of a 100,000-character delta, ms (median and p95 of 200)")
    for language, clause, target in CLAUSES:
        warm(language)
        rest = (" " + clause) * (100_000 // len(clause))
        times = [first_segment_ms(language, clause, rest) for _ in range(200)]
        p95 = statistics.quantiles(times, n=20)[-1]
        missed |= p95 >= target
        click.echo(f"  {statistics.median(times):5.2f} {p95:5.2f}  target {target:2}  {clause}")

    clause = CLAUSES[0][1].rstrip(",")
    times = [open_segment_ms(clause) for _ in range(200)]
    p95 = statistics.quantiles(times, n=20)[-1]
    missed |= p95 >= PLAIN_TARGET_MS
    click.echo(
        f"  {statistics.median(times):5.2f} {p95:5.2f}  target {PLAIN_TARGET_MS:2}  {clause}…"
    )

    click.echo(f"Reading one passage, µs a character (of {length // 100:,}, of {length // 10:,})")
    for language, units in READINGS.items():
        for unit in units:
            early, whole = (reading_microseconds(language, unit, length // n) for n in (100, 10))
            missed |= whole > early * GROWTH_TARGET
            click.echo(f"  {early:6.1f} {whole:6.1f}  {language} {unit!r}")

    click.echo(f"Cutting {length:,} characters one at a time, µs each (first tenth, whole)")
    for name in runs or RUNS:
        opening, unit = RUNS[name]
        text = (opening + unit * length)[:length]
        row = f"  {name:<18}"
        for urgency in (Urgency.PATIENT, Urgency.STALLED):
            early, whole = microseconds_per_character(text, urgency)
            missed |= whole > early * GROWTH_TARGET
            row += f"  {urgency.name.lower()} {early:6.1f} {whole:6.1f}"
        click.echo(row)
    sys.exit(missed)


if __name__ == "__main__":
    main()
