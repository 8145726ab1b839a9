import json
import sys
import tarfile
from unittest.mock import MagicMock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firstword.engines.hosted.adapters.magpie import MOST_BYTES, Magpie, parts
from firstword.engines.hosted.worker import Setup

NAMES = ["Aria", "Jason", "John", "Leo", "Sofia"]


@given(st.lists(st.sampled_from(["word ", "so, ", "明天", "，", "x" * 90, "é"]), max_size=200))
def test_no_part_is_too_long_and_no_letter_is_lost(words):
    found = parts(text := "".join(words))
    assert all(len(part.encode()) <= MOST_BYTES for part in found)
    assert [*filter(str.isalnum, "".join(found))] == [*filter(str.isalnum, text)]


def test_a_mark_is_preferred_to_a_later_space():
    first, second = "and so on " * 12 + "then,", "it goes " * 15 + "on."
    assert parts(f"{first} {second}") == [first, second]


@pytest.mark.parametrize(
    ("given", "speakers"),
    [([], NAMES), (NAMES[::-1], NAMES), ([*"abcde"], [*"abcde"])],
)
def test_speakers_and_languages_are_the_checkpoint_s(tmp_path, monkeypatch, given, speakers):
    """NeMo itself is run by `tests_engines`."""
    names = tmp_path / "4191_magpie.nemo.speakers.json"
    names.write_text(json.dumps({name: NAMES.index(name) for name in reversed(NAMES)}))
    with tarfile.open(tmp_path / "magpie.nemo", "w") as archive:
        archive.add(names, names.name)
    nemo = MagicMock(
        LANGUAGE_TOKENIZER_MAP={"en": ["english"], "it": ["italian"], "de": ["german"]}
    )
    for module in "models", "parts.utils.tts_dataset_utils":
        monkeypatch.setitem(sys.modules, f"nemo.collections.tts.{module}", nemo)
    model = nemo.MagpieTTSModel.restore_from()
    model.to.return_value = model.eval.return_value = model
    model.num_baked_speakers = 5
    model.cfg = {"language_to_tokenizer_mapping": {"it": ["italian_chars"], "pt-BR": ["brazilian"]}}
    model.tokenizer.tokenizers = dict.fromkeys(["english", "italian_chars", "brazilian"], nemo)
    model._get_normalized_text = lambda text, language: {"it": "due", "pt": "dois"}[language]
    magpie = Magpie(Setup("cpu", Magpie.settings | {"model": ".", "speakers": given}, {}, tmp_path))
    assert (magpie.speakers, magpie.languages) == (speakers, ["en", "it", "pt-BR"])
