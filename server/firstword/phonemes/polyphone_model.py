"""g2pM's network (Park and Lee, 2020), which reads a character with several readings in context.

Its package runs it too, but several times more slowly, and may give a character the reading
of another.
"""

import re

import numpy as np
from g2pM.g2pM import BOS_TOKEN, EOS_TOKEN, UNK_TOKEN, G2pM

from firstword.audio import Floats

_MODEL = G2pM()
_CLASSES = {reading: index for index, reading in _MODEL.idx2class.items()}
_CHOICES = {
    character: [reading for reading in dict.fromkeys(readings) if reading in _CLASSES]
    for character, readings in _MODEL.cedict.items()
    if len(readings) > 1
}
# The forward and the backward LSTM, stacked so that they step together.
_INPUT = np.stack([_MODEL.weight_ih.T, _MODEL.weight_ih_reverse.T])
_RECURRENT = np.stack([_MODEL.weight_hh.T, _MODEL.weight_hh_reverse.T])
_BIAS = np.stack([_MODEL.bias_ih + _MODEL.bias_hh, _MODEL.bias_ih_reverse + _MODEL.bias_hh_reverse])


def knows(character: str) -> bool:
    return len(_CHOICES.get(character, ())) > 1


def read(clause: str) -> dict[int, str]:
    """By offset, the likeliest reading of each character that it knows."""
    places = [place for place, character in enumerate(clause) if knows(character)]
    if not places:
        return {}
    found = {}
    for place, logits in zip(places, _MODEL.fc_layer(_states(clause)[places]), strict=True):
        choices = _CHOICES[clause[place]]
        scores = logits[[_CLASSES[choice] for choice in choices]]
        found[place] = re.sub("^r5", "er5", choices[scores.argmax()].replace("u:", "v"))
    return found


def _states(clause: str) -> Floats:
    unknown = _MODEL.char2idx[UNK_TOKEN]
    embedded = _MODEL.embeddings[
        [_MODEL.char2idx.get(token, unknown) for token in (BOS_TOKEN, *clause, EOS_TOKEN)]
    ]
    inputs = np.stack([embedded, embedded[::-1]]) @ _INPUT + _BIAS[:, None]
    size = _RECURRENT.shape[1]
    states = np.empty((2, len(embedded), size), np.float32)
    hidden = cell = np.zeros((2, 1, size), np.float32)
    for step in range(len(embedded)):
        gates = inputs[:, step : step + 1] + hidden @ _RECURRENT
        opened = 0.5 + 0.5 * np.tanh(0.5 * gates)
        new = np.tanh(gates[..., 2 * size : 3 * size])
        cell = opened[..., size : 2 * size] * cell + opened[..., :size] * new
        hidden = opened[..., 3 * size :] * np.tanh(cell)
        states[:, step] = hidden[:, 0]
    return np.concatenate([states[0], states[1, ::-1]], axis=1)[1:-1]
