import numpy as np

from firstword.audio.quality import difference
from firstword.engines.engine import Delivery
from firstword.runtimes import StepControl
from firstword.text.segments import Passage
from firstword.text.spoken import speak

RATE = 24000


def begin(engine, text, **delivery):
    language = engine.voice.languages[0]
    return engine.begin(speak(Passage.whole(text), language), Delivery(language, **delivery))


def plan(engine, text, **delivery):
    speech = begin(engine, text, **delivery)
    engine.plan([speech], StepControl())
    return speech


def streams(speech):
    return not any(isinstance(part, np.ndarray) for part in speech.parts)


def finish(engine, speech, step=10**7):
    pieces, promised = [np.zeros(0, np.float32)], speech.remaining
    while speech.remaining:
        pieces += engine.advance([speech], step, StepControl())
    assert sum(map(len, pieces)) == promised
    return np.concatenate(pieces)


def say(engine, text, **delivery):
    return finish(engine, plan(engine, text, **delivery))


def against_published(engine, published, speeches):
    """How far these planned speeches are from the published graph."""
    references = []
    for speech in speeches:
        kept = engine._networks.front.read(speech.scripts, StepControl())[0].audible
        references.append(published.render(speech.scripts[0])[kept.start : kept.stop] * engine.gain)
    return difference(references, [finish(engine, speech) for speech in speeches], RATE)
