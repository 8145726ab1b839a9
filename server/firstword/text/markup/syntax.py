"""The characters and the Markdown that chat models write, as patterns.

The reader matches these partially, to learn that it must wait. So each pattern looks at the
character that settles it, and is bounded, since it is tried again at every delta until then.
"""

import regex

# Scripts that are written without spaces between words.
CJK = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
UNSPACED = CJK + r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_PICTURES = (
    r"\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}"
    r"\u2500-\u2775\u2794-\u27bf\u2b00-\u2bff•‣⁃"
)
_INVISIBLE = r"\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Variation_Selector}\ufffc\ufffd"
_MEANINGFUL = "©\u200c"  # Persian needs the non-joiner.

PROSE = regex.compile(
    rf"(?:[^\s*_~`\[\]<&\\|!$【\u20e3{_PICTURES}{_INVISIBLE}]|[{_MEANINGFUL}]| (?=\p{{L}}))+"
)
BLANK = regex.compile(r"[^\S\n\u2028\u2029]+")
PICTURE = regex.compile(rf"[{_PICTURES}]")
INVISIBLE = regex.compile(rf"[{_INVISIBLE}]+")
UNREADABLE = regex.compile(rf"(?![{_MEANINGFUL}])[\s\[\]{_PICTURES}{_INVISIBLE}]")
SPACED_WORD = rf"(?![{UNSPACED}])[\p{{L}}\p{{N}}]"
INSIDE_WORD = regex.compile(rf"(?<={SPACED_WORD})_+(?:{SPACED_WORD}|\{{)")
# Colours and cursor movements, and the commands that hold a title or a link's address.
TERMINAL_CODE = regex.compile(
    r"(?:\x1b\[|\x9b)[0-?]{0,60}+[@-~]|\x1b\][^\x07\x1b\n]{0,500}+(?:\x07|\x1b\\)|\x1b\([0AB]"
)
BLANK_LINE = r"\n[ \t\r]{0,20}+\n"
SIGNS = {"‼": "!", "⁉": "?"}  # Pictures that stand for punctuation.
KEYCAP = "\u20e3"  # Drawn around a list's number.

# At the start of a line.
ITEM_NUMBER = regex.compile(
    rf"(\d{{1,3}})(?:(?:\.\)|[.)])(?=[ \t*{UNSPACED}])|[、．）](?=[^\d\n]))"
)
LINK_DEFINITION = regex.compile(r"\[[\w-]{1,20}+\]: {0,3}https?://")
DEFINITION_TITLE = regex.compile(r""" {1,3}+["'(][^\n]{0,200}+(?<=["')]\r?)(?=\n)""")
LINE_MARKS = (
    regex.compile(r"[-=*_|:+][-=*_|:+ \t\r]{0,300}+(?=\n)"),  # A rule, or a table's.
    regex.compile(rf"#{{1,6}}(?=[ \t{UNSPACED}])|#{{2,6}}(?=[^#])"),
    regex.compile(rf">(?=[^\d=])|[-*+–·・](?=[ \t])|[-・](?=[{UNSPACED}])"),
    regex.compile(r"\[[ xX]\](?=[ \t])|\[\^\w{1,20}\]:"),
)
WRAPPED_LINE = regex.compile(r"(?<=[\p{L}\d,]\r?)\n {0,8}+(?=\p{Ll}[^.)])")
UNMARKED_LINE = regex.compile(r"\n[ \t\r]{0,80}+(?:[^\s\d#*+>|`~•-]|\d{1,20}+(?:[^.)]|\.\d))")

# Within a line.
RUN = regex.compile(r"(\*{1,64}+|_{1,64}+|~{1,64}+|`{1,64}+)(?=([\s\S]))")
# Asterisks that multiply or raise to a power, matched once the character after them is known.
PRODUCT = regex.compile(
    r"(?<=\s)\*[ \t]|(?<=[\d)] )(?:\*\d|\*\* )|(?<=[\d)]|\b[A-Za-z])(?:\*\*?\d|\*[(A-Za-z])"
    r"|(?<=[A-Za-z])\*[(A-Za-z\d]"
)
# A key of a telephone or a grade, unless it proves to be emphasis.
STAR = regex.compile(
    r"(?<![A-Za-z\d])\*(?:#|\d{1,3}+(?:[^\d.,:%]|[.,]\D))|(?<=(?<!\S)[1-5A])\* \p{L}"
)
EMPHASISED = regex.compile(r"\*(?:(?![.!?] )[^*\n]){1,100}+(?<=\S)\*(?=\D)")
# Tildes straight after a word, or after a particle in Chinese or Japanese, only set its tone.
STRUCK = regex.compile(
    r"(?<![A-Za-z\d呀啦哦呢吧嘛哟喔啊哈嗯好的ねよすー])~~(?=\S)(?:[^~\n]|~(?=[^~])){1,300}+(?<=\S)~~"
)
ABSOLUTE_VALUE = regex.compile(
    r"\|[^\s|][^|\n]{0,30}+(?<=\S)\|(?: ?[=<>≤≥≠+]| (?:is|means|equals) )"
)
SPACED_BAR = regex.compile(r"(?<=\s)\|\s")
OPEN_BRACKET = regex.compile(r"(?r)[({][^(){}\n]{0,40}")
CDATA_END = regex.compile(r"\]\]>")
IMAGE = regex.compile(r"(?<=^|[\s\[(|])!(?=\[)")
CITATION = regex.compile(
    r"\[\^\w{1,20}\]|(?<=[^\s\[])\[[1-9]\d?\](?=[^(])|(?<= )\[[1-9]\d?\](?=[.,;\[])"
    r"|【\d{1,3}(?::\d{1,3})?†[^】\n]{0,80}】"
)
_BOUNDS = ", ?".join([r"[-−+]?(?:∞|\d{1,4}(?:\.\d{1,4})?|\d?π|[a-z])"] * 2)
INTERVAL_START = regex.compile(rf"(?<!\w)\[{_BOUNDS}(?:\)|\](?=[^(\[]))")
INTERVAL_END = regex.compile(rf"(?<=(?<!\w)[\[(]{_BOUNDS})\]")
LINK_ADDRESS = regex.compile(r"\]\(<?(?:https?:|mailto:|tel:|data:|www\.|\.{0,2}/|#)")
LINK_TARGET = regex.compile(r"\]\([!-'*-~]{0,200}+\)|(?<!\[\w)\]\[[\w-]{0,20}+\]")
ADDRESS_PART = regex.compile(r"[^\s()，。！？；]+")
LINK_TITLE = regex.compile(r""" {1,3}+(?:"[^"\n]{0,200}+"|'[^'\n]{0,200}+')? ?\)""")
ENTITY = regex.compile(r"&(?:[a-zA-Z][a-zA-Z\d]{1,30}+|#[0-9]{1,7}+|#[xX][0-9a-fA-F]{1,6}+);")
ESCAPE = regex.compile(r"\\([!-/:-@\[-`{-~\n])")


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())
