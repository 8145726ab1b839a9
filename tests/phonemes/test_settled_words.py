"""The settled phonemes of any start of a clause begin the whole clause's."""

import dataclasses
import random

import pytest

from firstword.phonemes.hibari import HibariPhonemiser
from firstword.phonemes.piper import PiperPhonemiser
from firstword.text.cutter import Cutter
from firstword.text.segments import Ending
from firstword.text.spoken import speak
from tests.phonemes.reading import segment
from tests.phonemes.test_piper_phonemes import config

WORDS = """the The to a A an I am in by that used can will have has be been is are was it of for
there not one out at as you we he her close read lead bass use uses record live wind tear minute
apple hour user eight 8 x B RAM IT US Sean well-read lead-free water door better light on off
"old" (new) so, yes; no. paint sea up don't it's"""


def arriving(text, length):
    start = segment(text[:length])
    complete = len(start.words) - (not text[:length].endswith(" "))
    return dataclasses.replace(start, ending=Ending.OPEN, settled_words=complete)


def sounds_of(transcription, words):
    pairs = zip(transcription.ids, transcription.owners, strict=True)
    return [pair for pair in pairs if 0 <= pair[1] < words]


@pytest.fixture(scope="module", params=["hibari en-US", "hibari en-GB", "piper en-us", "piper en"])
def transcribe(request):
    engine, name = request.param.split()
    reader = HibariPhonemiser(name) if engine == "hibari" else PiperPhonemiser(config(name), "en")
    return lambda said: reader.transcribe(said, "en")


def test_settled_words_keep_their_phonemes(transcribe):
    draw = random.Random(3)
    for _ in range(15):
        text = " ".join(draw.choices(WORDS.split(), k=6)) + draw.choice([".", ",", "?", ""])
        whole = transcribe(segment(text))
        for length in range(1, len(text) + 1):
            start = transcribe(arriving(text, length))
            settled = start.settled_words
            assert sounds_of(start, settled) == sounds_of(whole, settled), (text, length)


@pytest.mark.parametrize(
    ("text", "settled"),
    [
        ("Your o", 1),
        ("The w", 1),
        ("I c", 1),
        ("I can h", 2),
        ("That s", 1),
        ("Go to t", 2),
        ("The h", 0),
        ("The hour i", 2),
        ("Your record s", 2),
        ("I can read t", 3),
        ("Shall I try to read i", 5),
        ("Close t", 0),
        ("Close the door n", 3),
        ("I used t", 1),
        ("I used m", 2),
    ],
)
def test_a_word_waits_only_for_what_decides_it(text, settled):
    start = HibariPhonemiser("en-US").transcribe(arriving(text, len(text)), "en")
    assert start.settled_words == settled


REPLY = """The 8 new **records** use $3.50 a day, and I used to read about 12 in. of lead. Go to
[the app](https://example.com) to close it (the one on the left) or the e.g. old API; I can — if
you will — send the 2nd to a@b.org by 5 p.m. That is the A-7 code, the 11th 🎉 in a row!"""


def test_from_deltas_to_phonemes_nothing_settled_changes():
    reader, cutter, looks = HibariPhonemiser("en-US"), Cutter("en-US"), []
    checked = 0
    for position, character in enumerate(REPLY, 1):
        cutter.push(character)
        if position == len(REPLY):
            cutter.finish()
        while passage := cutter.take():
            whole = reader.transcribe(speak(passage, "en-US"), "en")
            for look in looks:
                assert sounds_of(look, look.settled_words) == sounds_of(whole, look.settled_words)
                checked += look.settled_words > 0
            looks = []
        if passage := cutter.peek():
            looks.append(reader.transcribe(speak(passage, "en-US"), "en"))
    assert checked > len(REPLY) / 2
