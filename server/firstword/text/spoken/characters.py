"""One spelling for each character, so that rules and lexicons need to know only that one."""

import functools
import re
import unicodedata

HAN = "\u3005-\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
KANA = "\u3041-\u3096\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff\u31f0-\u31ff"
UNSPACED = re.compile(f"[{HAN}{KANA}]")

_OWN_FORMS = {
    **dict.fromkeys("’ʼ´", "'"),
    **dict.fromkeys("‐‑", "-"),
    **dict.fromkeys("〜∼", "~"),
    **dict.fromkeys("⁄∕", "/"),
    **{"٫": ".", "٬": "'", "٪": "%"},
    **{"‒": "–", "―": "—", "∶": ":", "˚": "°", "\n": "\n", "\u200c": "\u200c"},
    # These mean more than their compatibility forms do. "1，234" is two numbers.
    **{kept: kept for kept in "，…™℠ºª″№ำຳ⁻⁰¹²³⁴⁵⁶⁷⁸⁹"},
}


def fold(text: str) -> tuple[str, list[int]]:
    """The text in plain forms ("１２㎏" is "12kg"), and where each character came from."""
    if text.isascii() and text.isprintable():
        return text, list(range(len(text)))
    forms = [_plain_form(character) for character in text]
    return "".join(forms), [index for index, form in enumerate(forms) for _ in form]


@functools.lru_cache(maxsize=8192)
def _plain_form(character: str) -> str:
    if character in _OWN_FORMS:
        return _OWN_FORMS[character]
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if category == "Nd":
        return str(unicodedata.decimal(character))
    if category in ("Cf", "Me") or name.startswith("VARIATION SELECTOR"):
        return ""
    if category[0] in "CZ":
        return " "
    form = unicodedata.normalize("NFKC", character).replace("⁄", "/")
    if category == "No" and not name.startswith("SUBSCRIPT"):
        # "1½" and "①5" must not run together.
        value = unicodedata.numeric(character, 0.5)
        if "/" in form:
            return f" {form}"
        return f" {value:.0f}、" if value.is_integer() else " "
    return form


def word_end(text: str, start: int, *, digits: bool = False) -> int:
    """The end of the run of letters at `start`. A Chinese or Japanese character stands alone."""
    if UNSPACED.match(text, start):
        return start + 1 + (text[start + 1 : start + 2] in ("\u3099", "\u309a"))
    end = start
    while end < len(text):
        character = text[end]
        if character.isascii():
            if not (character.isalpha() or (digits and character.isdigit())):
                break
        elif character.isalpha():
            if UNSPACED.match(character):
                break
        elif end == start or not (character == "\u200c" or _is_mark(character)):
            break
        end += 1
    return end


def _is_mark(character: str) -> bool:
    return unicodedata.category(character)[0] == "M"
