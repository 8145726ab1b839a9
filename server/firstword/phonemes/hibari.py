"""hibari's phoneme ids. It shares Kokoro's alphabet, and needs no espeak-ng."""

from hibari.g2p import G2P

from firstword.languages import region
from firstword.phonemes.lexicon import apply_lexicon, tidy_ipa
from firstword.phonemes.misaki import BOUNDARY_ID, IDS
from firstword.phonemes.ownership import GAPS, close_gaps, word_at_each_offset
from firstword.phonemes.transcription import NO_TRANSCRIPTION, NO_WORD, Transcription
from firstword.text.segments import Segment

_IN_IPA = {"A": "eɪ", "I": "aɪ", "O": "oʊ", "Q": "əʊ", "W": "aʊ", "Y": "ɔɪ", "ʧ": "tʃ", "ʤ": "dʒ"}


class HibariPhonemiser:
    def __init__(self, language: str) -> None:
        self._reader = G2P(british=region(language) == "GB")

    def transcribe(self, segment: Segment, language: str) -> Transcription:
        text, word_at = segment.spoken_form, word_at_each_offset(segment)
        symbols: list[str] = []
        owners: list[int] = []
        offset = 0
        for token in self._reader.phonemize_tokens(self._reader._tokens(text)):
            offset = max(text.find(token.text, offset), offset)
            for symbol in (token.phonemes or "") + token.whitespace:
                if symbol in IDS:
                    symbols.append(symbol)
                    owners.append(NO_WORD if symbol in GAPS else word_at[offset])
            offset = min(offset + len(token.text), len(text) - 1)
        apply_lexicon(segment.words, symbols, close_gaps(owners), _spell)
        if GAPS.issuperset(symbols):
            return NO_TRANSCRIPTION
        return Transcription(
            (BOUNDARY_ID, *map(IDS.__getitem__, symbols), BOUNDARY_ID),
            (NO_WORD, *owners, NO_WORD),
            ("", *("" if s in GAPS else _IN_IPA.get(s, s) for s in symbols), ""),
        )


def _spell(phonemes: str) -> list[str]:
    ipa = tidy_ipa(phonemes)
    for symbol, sounds in _IN_IPA.items():
        ipa = ipa.replace(sounds, symbol)
    return [symbol for symbol in ipa if symbol in IDS]
