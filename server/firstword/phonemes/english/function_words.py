"""Short words that are weak or strong by what is next to them."""

from hibari.g2p.lexicon import apply_stress

from firstword.phonemes.english.accents import VOWELS
from firstword.phonemes.english.tokens import Kind, Neighbours
from firstword.phonemes.english.words import Words, word_set

# First letters that say how a word starts before the rest has come. The capitals are those whose
# names start with a consonant too.
CONSONANT_LETTERS, _VOWELS = frozenset("bcdfgjklmnpqrstvwyzBCDGJKPQTVWYZ"), frozenset("aiAI")
_NUMBERS = word_set(
    "zero oh one two three four five six seven eight nine ten eleven twelve twenty thirty forty "
    "fifty sixty seventy eighty ninety"
)
_AFTER_A_LETTER = word_set("and as are equals for is minus or over plus times to was")
_BEFORE_THIS = word_set(
    "about after at before by did do does for from in is isn't like of on to was with"
)
_BE = word_set("am is are was were be been being isn't aren't wasn't weren't it's that's")
_BEFORE_HABITS = word_set(
    "i you he she it we they there who that which what never once get gets got gotten getting i'm "
    "you're we're they're he's she's so quite very people"
)
_HABITS = word_set("be have live work go love like think say play call know believe")
_THINGS = word_set("it the a an this that these those them him her me us you my your our")


def choose(around: Neighbours, words: Words) -> str:
    """Empty for any other word."""
    text = around.token.text
    if text.isupper() and len(text) > 1 and not _is_shouted(around, words):
        return ""
    match word := text.lower():
        case "a":
            around.token.special = is_letter = _is_letter(around)
            return "ˈA" if is_letter else "ɐ"
        case "an":
            return "ɐn"
        case "i" if text == "I":
            return "ˈI" if around.is_last() else "ˌI"
        case "am" if not around.is_last():
            return "ɐm"
        case "the":
            return "ði" if _vowel_follows(around, words) else "ðə"
        case "to" if not around.is_last():
            return "tʊ" if _vowel_follows(around, words) else "tə"
        case "in":
            return "ˈɪn" if around.is_last() else "ɪn"
        case "that":
            before = around.before(1)
            points = not before or before[0].text.lower() in _BEFORE_THIS or around.is_last()
            return str(words.gold.get(word)["DT" if points else "DEFAULT"])
        case "used":
            around.token.special = True
            return str(words.gold.get(word)["VBD" if _means_habit(around) else "DEFAULT"])
        case "it" | "us" | "am" | "who" if text.isupper():
            around.token.special = True
            return words.say(word).phonemes
    entry = words.gold.get(word)
    if isinstance(entry, dict) and "None" in entry and around.is_last():
        return str(apply_stress(entry["None"], None if text == word else 0.5))
    return ""


def _is_shouted(around: Neighbours, words: Words) -> bool:
    before = around.before(1)
    text = before[0].text if before else ""
    return len(text) > 1 and text.isupper() and words.knows(text.lower())


def _is_letter(around: Neighbours) -> bool:
    if around.token.text == "a":
        return around.is_last()
    before = around.before(1)
    shouted = before and len(before[0].text) > 1 and before[0].text.isupper()
    if around.is_tied() or (before and before[0].kind is not Kind.MARK and not shouted):
        return True
    following, _ = around.after(1)
    if not following or following[0].kind is Kind.NUMBER:
        return True
    text = following[0].text
    if text in _NUMBERS:  # "A ten minute walk", but "A seven K".
        rest, _ = around.after(2)
        text = rest[1].text if len(rest) > 1 else ""
        return len(rest) < 2 or text in _NUMBERS or (len(text) == 1 and text.isalpha())
    return text in _AFTER_A_LETTER or (len(text) == 1 and text.isalpha())


def _vowel_follows(around: Neighbours, words: Words) -> bool:
    letter = around.next_letter()
    if letter in CONSONANT_LETTERS or letter in _VOWELS:
        return letter in _VOWELS
    following = around.next_word()
    if not following:
        return False
    if following.kind is Kind.NUMBER:
        return words.number(following.text).lstrip("ˈˌ")[0] in VOWELS
    return words.say(following.text).phonemes.lstrip("ˈˌ")[:1] in tuple(VOWELS)


def _means_habit(around: Neighbours) -> bool:
    """As in "I used to" and "you are used to it", not "a knife is used to cut"."""
    if around.next_letter() not in ("", "t", "T"):
        return False
    following, _ = around.after(1)
    if not following or following[0].text.lower() != "to":
        return False
    before = [token.text for token in around.before(2)]
    if before and before[-1].lower() in _BEFORE_HABITS:
        return True
    following, _ = around.after(2)
    verb = following[1].text.lower() if len(following) > 1 else "it"
    if verb in _THINGS or (len(verb) > 5 and verb.endswith("ing")):
        return True
    passive = any(word.lower() in _BE for word in before)
    return not passive and (verb in _HABITS or bool(before and before[-1].istitle()))
