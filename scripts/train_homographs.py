"""Fits the weights that choose between an English homograph's readings.

    python scripts/train_homographs.py WikipediaHomographData/data [--hold-out]

It learns from the training split of Wikipedia Homograph Data (Gorman, Mazovetskiy and Nikolaev,
2018; Apache-2.0; github.com/google-research-datasets/WikipediaHomographData) and from
homograph_sentences.txt. With --hold-out it leaves out a fifth of each, scores the reader on that,
and writes nothing.
"""

import argparse
import collections
import csv
import functools
import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import torch
from rapidfuzz.distance import Levenshtein

from firstword.phonemes import english, misaki
from firstword.phonemes.english import homographs
from firstword.phonemes.english.homographs import LOOKS, Features, Homographs
from firstword.phonemes.english.tokens import Neighbours, Token, tokenise
from firstword.phonemes.english.words import Words
from firstword.phonemes.lexicon import tidy_ipa
from firstword.text.segments import Passage, Segment
from firstword.text.spoken import speak

WEIGHTS = {"Wikipedia": 1.0, "own": 3.0, "swapped": 0.5}
SWAPS = 5
PENALTY = 0.25
SMALLEST_WEIGHT = 0.1


class Example(NamedTuple):
    source: str
    text: str
    word: str
    offset: int
    second: bool  # It has the second of its readings.

    @property
    def segment(self) -> Segment:
        return spoken(self.text)

    def place(self, tokens: list[Token]) -> int | None:
        for place, token in enumerate(tokens):
            word = self.segment.words[token.word]
            if word.text_start <= self.offset < word.text_end and token.text.lower() == self.word:
                return place
        return None


@functools.cache
def spoken(text: str) -> Segment:
    return speak(Passage.whole(text), "en-US", None)


def table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def distance(reading: str, ipa: str) -> int:
    """Primary stress counts most, since dictionaries differ over weak vowels."""
    ours, theirs = (
        re.sub("[ˌː0-9]", "", text).replace("ˈ", "ˈˈˈ").replace("ɜ", "ə").replace("ᵻ", "ə")
        for text in (reading, misaki.AMERICAN(tidy_ipa(ipa)))
    )
    return Levenshtein.distance(ours, theirs)


def wikipedia(folder: Path, known: Homographs) -> Iterator[Example]:
    ipa = collections.defaultdict[str, dict[str, str]](dict)
    for row in table(folder / "wordids.tsv"):
        ipa[row["homograph"]][row["wordid"]] = row["pronunciation"]
    for word, meanings in ipa.items():
        homograph = known.find(word)
        readings = homograph.readings if homograph else ("", "")
        # The meaning that most prefers the second reading has it. Of three, the rarest has neither.
        second = min(
            meanings,
            key=lambda m: distance(readings[1], meanings[m]) - distance(readings[0], meanings[m]),
        )
        for row in table(folder / "train" / f"{word}.tsv"):
            offset = len(row["sentence"].encode()[: int(row["start"])].decode(errors="ignore"))
            label = bool(homograph) and row["wordid"] == second
            yield Example("Wikipedia", row["sentence"], word, offset, label)


def own() -> Iterator[Example]:
    for line in Path(__file__).with_name("homograph_sentences.txt").read_text("utf-8").splitlines():
        for sentence in () if line.startswith("#") else line.split(" | "):
            (marked,) = re.finditer(r"([*_])(\w+)", sentence)
            text = sentence.replace(marked[1], "")
            yield Example("own", text, marked[2].lower(), marked.start(), marked[1] == "*")


def swapped(examples: list[Example], known: Homographs) -> Iterator[Example]:
    """The own sentences with other nouns and verbs in them, so that grammar outweighs habit."""
    draw = random.Random(0)
    pairs = sorted({e.word for e in examples if (h := known.find(e.word)) and h.by_grammar})
    for example in examples:
        if example.source == "own" and example.word in pairs:
            text, start = example.text, example.offset
            alike = [word for word in pairs if _is_inflected(word) == _is_inflected(example.word)]
            for word in draw.sample(alike, SWAPS):
                written = word.title() if text[start].isupper() else word
                other = text[:start] + written + text[start + len(example.word) :]
                yield Example("swapped", other, word, start, example.second)


def _is_inflected(word: str) -> bool:
    return word.endswith("s") and not word.endswith("ss")


def looks(example: Example, words: Words, known: Homographs) -> Iterator[tuple[Features, float]]:
    """Each view of the example that the model may get, and how much it counts."""
    tokens = list(tokenise(example.segment, words.knows))
    place, homograph = example.place(tokens), known.find(example.word)
    if place is None or not homograph:
        return
    weight = WEIGHTS[example.source]
    for ahead in LOOKS:
        found = homographs.features(homograph, Neighbours(example.segment, tokens, place), ahead)
        yield found, weight * (0.5 if ahead >= 2 else 0.2)
        if homograph.by_grammar:  # Most of the lexicon's homographs are in no example.
            yield {name: value for name, value in found.items() if name[0] == "*"}, weight * 0.15


def fit(examples: list[Example], words: Words, known: Homographs) -> dict[str, float]:
    examples = [*examples, *swapped(examples, known)]
    rows = [
        (*look, example.second) for example in examples for look in looks(example, words, known)
    ]
    names = sorted({name for found, _, _ in rows for name in found})
    index = {name: place for place, name in enumerate(names)}
    row_of = torch.tensor([row for row, (found, _, _) in enumerate(rows) for _ in found])
    column_of = torch.tensor([index[name] for found, _, _ in rows for name in found])
    values = torch.tensor([value for found, _, _ in rows for value in found.values()])
    importance = torch.tensor([weight for _, weight, _ in rows])
    labels = torch.tensor([float(second) for _, _, second in rows])
    # A word's own bias has many examples behind it.
    penalties = torch.tensor([PENALTY / 4 if name.endswith("|") else PENALTY for name in names])
    weights = torch.zeros(len(names), requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=150, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        terms = weights.index_select(0, column_of) * values
        odds = torch.zeros(len(rows)).index_add(0, row_of, terms)
        total = torch.nn.functional.binary_cross_entropy_with_logits(
            odds, labels, importance, reduction="sum"
        )
        total = total + (penalties * weights**2).sum()
        total.backward()  # type: ignore[no-untyped-call]
        return total

    optimiser.step(loss)  # type: ignore[no-untyped-call]
    pairs = zip(names, weights.tolist(), strict=True)
    return {name: round(weight, 2) for name, weight in pairs if abs(weight) >= SMALLEST_WEIGHT}


def score(examples: list[Example], known: Homographs) -> None:
    right = collections.defaultdict[str, list[bool]](list)
    for example in examples:
        tokens = english.reader(False).read(example.segment)
        place, homograph = example.place(tokens), known.find(example.word)
        second = False
        if homograph and place is not None:
            wanted = homograph.readings[1].replace("ɾ", "T").replace("ʔ", "t")
            second = tokens[place].phonemes == wanted
        if homograph or example.source == "Wikipedia":
            right[example.source].append(second == example.second)
    for source, marks in right.items():
        print(f"{source}: {sum(marks) / len(marks):.1%} of {len(marks)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--hold-out", action="store_true")
    arguments = parser.parse_args()
    words = Words(british=False)
    known = Homographs(words)
    examples = [*wikipedia(arguments.data, known), *own()]
    if arguments.hold_out:
        weights = fit([e for place, e in enumerate(examples) if place % 5], words, known)
        homographs.weights().clear()
        homographs.weights().update(weights)
        score(examples[::5], known)
    else:
        lines = [f"{name}\t{weight}\n" for name, weight in fit(examples, words, known).items()]
        header = "# Made by scripts/train_homographs.py, which credits the data.\n"
        path = Path(homographs.__file__).with_name(homographs.WEIGHTS)
        path.write_text(header + "".join(lines), "utf-8")


if __name__ == "__main__":
    main()
