from dataclasses import replace

import numpy as np

from firstword.audio import NO_AUDIO
from firstword.engines.engine import Delivery
from firstword.runtimes import StepControl
from firstword.text.segments import Passage
from firstword.text.spoken import speak

RATE = 24000


def segment(text, **changes):
    return replace(speak(Passage.whole(text), "en-US"), **changes)


def planned(engine, text, **delivery):
    said = segment(text) if isinstance(text, str) else text
    speech = engine.begin(said, Delivery("en-US", **{"seed": 1, **delivery}))
    engine.plan([speech], StepControl())
    return speech


def drain(engine, speech, size=lambda: 1 << 20):
    pieces, expected = [NO_AUDIO], speech.remaining
    while speech.remaining:
        pieces += engine.advance([speech], size(), StepControl())
    assert sum(map(len, pieces)) == expected
    return np.concatenate(pieces)


def say(engine, text, **delivery):
    speech = planned(engine, text, **delivery)
    return speech, drain(engine, speech)
