"""Which of its two readings a word such as "close", "read" or "bass" has.

A linear model weighs the neighbouring words and what hibari's tagger makes of them. It looks at
none of the words ahead, then one, and so on, and stops as soon as it is sure, so that speech waits
no longer than it must. `scripts/train_homographs.py` makes the weights.
"""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from hibari.g2p import tagger as perceptron

from firstword.phonemes.english import tables
from firstword.phonemes.english.accents import in_accent
from firstword.phonemes.english.tokens import Neighbours
from firstword.phonemes.english.words import Words, rows, word_set

WEIGHTS = "homograph_weights.tsv"
# How many tokens ahead each look takes in, and the log-odds at which it is the last.
LOOKS = {0: 4.5, 1: 3.5, 2: 2.5, 5: 0.0}
_BEHIND, _TAGGED_BEHIND = 12, 5
# The lexicon has a second reading for these that is rare, or that no part of speech predicts.
_ONE_READING = word_set(
    "absent allied certificate closer concert consist contents covert downhill essay overhead "
    "overweight premise undertaking upsetting uptown"
)
_MODAL = re.compile(
    "can(?:not)?|[cw]ould|should|will|shall|may|might|must|[Pp]lease|[Ll]et's|.+'ll"
    "|(?:ca|wo|[cw]ould|should|[Dd]o|does|did)n't"
)
_DETERMINERS = frozenset({"the", "a", "an", "my", "your", "our", "their", "its", "every"})
_BARE_VERBS = {"read": 0, "reread": 0, "lead": 0, "wound": 0, "row": 0, "tear": 1, "bow": 1}
_CLITIC = re.compile(r"(?i)(?<=\w)(?=n't$|'(?:s|ve|re|ll|d|m)$)")
_OPENERS = ("^", "then", "just", "simply", "please", "always", "never", "now")  # Of a command.
_UNSEEN = "zzq"  # Stands for a word that has not come, or that is in another clause.
_CLASSES = {
    "verb": ("VB", "VBP", "VBZ"),
    "past": ("VBD", "VBN"),
    "noun": ("NN", "NNS", "NNP"),
    "adjective": ("JJ", "RB"),
}

Features = dict[str, float]


class Homograph(NamedTuple):
    readings: tuple[str, str]
    by_grammar: bool  # The second reading is the verb's.
    cues: tuple[frozenset[str], ...] = ()


class Homographs:
    def __init__(self, words: Words) -> None:
        self._words = words
        self._weights = weights()
        self._own = {
            word: Homograph(
                (in_accent(first, words.british), in_accent(second, words.british)),
                bool(verb),
                tuple(frozenset(cue.split()) for cue in cues),
            )
            for word, first, second, verb, *cues in rows("homographs.tsv")
        }
        tables.tagger()

    def find(self, word: str) -> Homograph | None:
        if word in self._own:
            return self._own[word]
        stem = word.removesuffix("s")
        if word in _ONE_READING or stem in _ONE_READING:
            return None
        entry = self._words.gold.get(word)
        if isinstance(entry, dict) and ("VERB" in entry or entry.get("NOUN")):
            other = entry.get("NOUN") or entry.get("ADJ") or entry["DEFAULT"]
            verb = entry.get("VERB") or entry["DEFAULT"]
            return Homograph((other, verb), by_grammar=True) if verb != other else None
        if stem in ("export", "impact", "protest", "recount", "resume"):
            first, second = map(self._words.plural, self._own[stem].readings)
            return self._own[stem]._replace(readings=(first, second))
        return None

    def choose(self, around: Neighbours) -> str:
        """Empty for any other word."""
        word = around.token.text.lower()
        if word == "closes":
            return self._words.plural(self._own["close"].readings[1])
        homograph = self.find(word.removesuffix("'s"))
        if not homograph:
            return ""
        if word.endswith("'s"):
            return self._words.plural(homograph.readings[0])
        if (certain := _by_word_before(homograph, around)) is not None:
            return homograph.readings[certain]
        for ahead, sure in LOOKS.items():
            found = features(homograph, around, ahead)
            odds = sum(self._weights.get(name, 0.0) * value for name, value in found.items())
            if abs(odds) >= sure:
                break
        return homograph.readings[odds > 0]


def _by_word_before(homograph: Homograph, around: Neighbours) -> int | None:
    """The reading, where grammar allows only one: "can close", "to read", "your record"."""
    word, before = around.token.text, "".join(token.text for token in around.before(1))
    after_modal = _MODAL.fullmatch(before)
    if word in _BARE_VERBS and (after_modal or (before == "to" and word.endswith("read"))):
        return _BARE_VERBS[word]
    if not homograph.by_grammar or word in ("close", "dove"):  # "The close of day."
        return 1 if after_modal and word == "close" else None
    if before.lower() in _DETERMINERS and before != "A":
        return 0
    return 1 if after_modal else None


def features(homograph: Homograph, around: Neighbours, ahead: int) -> Features:
    """A name that starts with the word is its own. Those that start with "*" serve all verbs."""
    text, word = around.token.text, around.token.text.lower()
    following, paused = around.after(ahead)
    before = [part for token in around.before(_BEHIND) for part in _CLITIC.split(token.text)]
    after = [part for token in following for part in _CLITIC.split(token.text)] + ["."] * paused
    tags, margins = _tag(before[-_TAGGED_BEHIND:], text, after)

    case = "upper" if text.isupper() else "title" if text.istitle() else "lower"
    left = ["^", "^", "^", *map(str.lower, before)]
    right = [*map(str.lower, after), "?", "?"]
    kinds = [*map(_usual_tag, after[:2]), "?", "?"]
    near = {
        "case": f"{case} {bool(before)}",
        "l1": left[-1],
        "t1": tags[-1],
        "r1": right[0],
        "k1": kinds[0],
    }
    wide = {
        "l2": left[-2],
        "l21": f"{left[-2]} {left[-1]}",
        "t21": f"{tags[-2]} {tags[-1]}",
        "t2l1": f"{tags[-2]} {left[-1]}",
        "t1k1": f"{tags[-1]} {kinds[0]}",
        "t1r1": f"{tags[-1]} {right[0]}",
        "l1k1": f"{left[-1]} {kinds[0]}",
        "k12": f"{kinds[0]} {kinds[1]}",
        "r1k2": f"{right[0]} {kinds[1]}",
        "t1s": f"{tags[-1]} {word.endswith('s')}",
        "opens": f"{left[-1] in _OPENERS} {word.endswith('s')} {kinds[0]}",
        "k1s": f"{kinds[0]} {word.endswith('s')}",
        "cases": f"{case} {before[-1][0].isupper() if before else '^'} {after[:1] != right[:1]}",
        "has verb": f"{any(tag.startswith(('VB', 'MD')) for tag in tags)} {tags[-1]} {kinds[0]}",
    }
    found = {f"{word}|{name}={value}": 1.0 for name, value in near.items()} | {f"{word}|": 1.0}
    if homograph.by_grammar:
        found |= {f"*|{name}={value}": 1.0 for name, value in (near | wide).items()}
        found |= {f"*|{name} {ahead}": margin for name, margin in margins.items()}
    else:
        found |= {f"{word}|{name}": margin for name, margin in margins.items()}
        found |= {f"{word}|{name}={wide[name]}": 1.0 for name in ("l2", "t21", "t1k1", "cases")}
        found |= {f"{word}|near={other}": 0.5 for other in left[3:] + right[:-2]}
    return found | dict(_cues(homograph, left, right))


def _cues(homograph: Homograph, left: list[str], right: list[str]) -> Iterator[tuple[str, float]]:
    for sign, cues in zip((-1.0, 1.0), homograph.cues, strict=False):
        if not cues.isdisjoint(left + right):
            yield f"cue {sign}", 2 * sign
        if left[-1] in cues or right[0] in cues:
            yield f"next cue {sign}", 2 * sign


def _tag(before: list[str], word: str, after: list[str]) -> tuple[list[str], Features]:
    """The tags before the word, and how far each class leads the nouns, with it and without."""
    tagger = tables.tagger()
    opening = [] if [*before, word][0][0].isupper() else [_UNSEEN, ","]
    words = [
        *opening,
        *before,
        word,
        *(after[:2] if after[:1] == ["."] else [*after, _UNSEEN, _UNSEEN][:2]),
    ]
    context, place = perceptron.context(words, tagger.vocab), len(opening) + len(before)
    tags = [*perceptron.START, *("NN", ",")[: len(opening)]]
    for index in range(len(opening), place):
        names = perceptron.features(index, words[index], context, tags[-1], tags[-2])
        tags.append(tagger.tagdict.get(words[index]) or tagger.predict(names))

    names = perceptron.features(place, word, context, tags[-1], tags[-2])
    margins = {}
    for source, chosen in (("all", names), ("around", names[6:])):
        scores: dict[str, float] = {}
        for name in chosen:
            for tag, weight in (tagger.weights.get(name) or {}).items():
                scores[tag] = scores.get(tag, 0.0) + weight
        best = {kind: max(scores.get(tag, 0.0) for tag in of) for kind, of in _CLASSES.items()}
        other = max(best["noun"], best["adjective"])
        margins[f"{source} verb"] = (best["verb"] - other) / 10
        margins[f"{source} past"] = (best["past"] - best["verb"]) / 10
    return ["^", "^", *tags[2 + len(opening) :]], margins


def _usual_tag(word: str) -> str:
    tagger = tables.tagger()
    names = perceptron.features(1, word, perceptron.context(["a", word], tagger.vocab), "", "")
    return str(tagger.tagdict.get(word) or tagger.predict(names[:6]))


@functools.cache
def weights() -> dict[str, float]:
    return {name: float(weight) for name, weight in rows(WEIGHTS)}
