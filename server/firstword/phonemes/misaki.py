"""Kokoro-82M v1.0's symbols, and what its readers have in common."""

from collections.abc import Callable, Sequence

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

# Phonemes or a mark, and the word that owns them.
Sound = tuple[str, int]
# Takes text, and for each of its characters the word that it is in.
Reader = Callable[[str, Sequence[int]], list[Sound]]
