"""misaki's symbols, which are the input of Kokoro-82M v1.0 and of hibari."""

import re
from collections.abc import Callable, Iterable

from firstword.phonemes.lexicon import given_symbols, replace_sounds, split_symbols, tidy_ipa
from firstword.phonemes.ownership import GAPS, as_symbol, close_gaps
from firstword.phonemes.transcription import NO_WORD, Transcription
from firstword.text.segments import Segment

# Each symbol's id is its position, as in the model's tokenizer.json. "_" marks an unused id.
_SYMBOLS = (
    '_;:,.!?__—…"()“” \u0303ʣʥʦʨᵝꭧAI_____O_Q_ST__W_Yᵊabcdef_hijklmnopq'
    "rstuvwxyzɑɐɒæ__βɔɕç_ɖðʤə_ɚɛɜ__ɟ_ɡ______ɥ_ɨɪʝ______ɯɰŋɳɲɴø_ɸθ"
    "œ__ɹ_ɾɻ_ʁɽʂʃʈʧ_ʊʋ_ʌɣɤ_χʎ___ʒʔ_______ˈˌː___ʰ_ʲ____↓_→↗↘___ᵻ"
)
IDS = {symbol: index for index, symbol in enumerate(_SYMBOLS) if symbol != "_"}
BOUNDARY_ID = 0

# Written marks, as the marks that Kokoro knows.
MARKS = {mark: mark for mark in ';:,.!?—…"()“”'} | {
    written: mark
    for mark, variants in {
        ",": "，、､",
        ".": "。．｡।॥",
        "!": "！",
        "?": "？",
        ":": "：",
        ";": "；",
        "—": "–―～〜",
        "(": "（",
        ")": "）",
        "“": "«《〈「『【｢",
        "”": "»》〉」』】｣",
    }.items()
    for written in variants
}

# Phonemes or a mark, and the word that owns them. None stands for letters that have no reading.
Piece = tuple[str | None, int]


class Rewrite:
    """Replaces strings in one pass, the longest first."""

    def __init__(self, table: dict[str, str]) -> None:
        self._table = table
        self._pattern = re.compile("|".join(map(re.escape, sorted(table, key=len, reverse=True))))

    def __call__(self, ipa: str) -> str:
        return self._pattern.sub(lambda found: self._table[found[0]], ipa)


# Diphthongs and affricates are one symbol each.
JOINED = {"aɪ": "I", "aʊ": "W", "eɪ": "A", "ɔɪ": "Y", "oʊ": "O", "əʊ": "Q", "tʃ": "ʧ", "dʒ": "ʤ"}
_ENGLISH = JOINED | {"r": "ɹ", "x": "k", "c\u0327": "k", "ɬ": "l", "e": "A", "o": "ɔ"}
_ENGLISH |= {"ʲ": "", "\u0303": "", "n\u0329": "ᵊn", "l\u0329": "ᵊl", "ɚ": "əɹ", "ɚɹ": "əɹ"}
AMERICAN = Rewrite(_ENGLISH | {"ː": "", "ɜː": "ɜɹ", "ɜːɹ": "ɜɹ", "əʊ": "O", "ɾ": "T", "ʔ": "t"})
BRITISH = Rewrite(_ENGLISH | {"eə": "ɛː", "iə": "ɪə", "oʊ": "Q", "æ": "a", "ɾ": "t"})
_IN_IPA = {symbol: ipa for ipa, symbol in JOINED.items()}
_IN_IPA |= {"T": "ɾ", "S": "sː", "ᵊ": "ə", "ᵻ": "ɪ", "ʦ": "ts", "ʣ": "dz", "ʨ": "tɕ", "ʥ": "dʑ"}
_IN_IPA |= {"ꭧ": "ʈʂ", "→": "˥", "↗": "˧˥", "↓": "˨˩˦", "↘": "˥˩"}


def ordinary(symbols: str) -> str:
    """In IPA as others write it."""
    return "".join(_IN_IPA.get(symbol, symbol) for symbol in symbols)


def transcription(
    segment: Segment, pieces: Iterable[Piece], from_ipa: Callable[[str], str], settled: int = 0
) -> Transcription:
    symbols: list[str] = []
    owners: list[int] = []
    unread = set()
    for sounds, owner in pieces:
        if sounds is None:
            unread.add(owner)
        for symbol in " " if sounds is None else sounds:
            if symbol in IDS and (symbol != " " or (symbols and symbols[-1] != " ")):
                symbols.append(symbol)
                owners.append(NO_WORD if symbol in GAPS else owner)
    if symbols[-1:] == [" "]:
        del symbols[-1], owners[-1]
    given, ignored = given_symbols(
        segment.words, lambda ipa: split_symbols(from_ipa(tidy_ipa(ipa)), IDS)
    )
    replace_sounds(given, symbols, close_gaps(owners))
    unread_words = tuple(word for word in sorted(unread) if not given[word])
    if GAPS.issuperset(symbols):
        return Transcription((), (), (), unread_words, settled, ignored)
    return Transcription(
        (BOUNDARY_ID, *map(IDS.__getitem__, symbols), BOUNDARY_ID),
        (NO_WORD, *owners, NO_WORD),
        ("", *(as_symbol(ordinary(symbol)) for symbol in symbols), ""),
        unread_words,
        settled,
        ignored,
    )
