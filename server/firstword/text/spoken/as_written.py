"""What is left to the phonemiser as it stands, where we have no words for it."""

from firstword.text.spoken.rules import Rules

_SIGNS = "$¢£¥₠-₿%‰°"
_NUMBER = r"\d++(?:[.,:/'–-]\d++)*+"
_AS_WRITTEN = [
    rf"(?:(?<![^\s(])[-−+])?[{_SIGNS}]?{_NUMBER}(?:°[CF]\b|[{_SIGNS}]|[^\W\d_]{{1,4}}\b)?",
    r"[^\W\d_]{1,64}+(?:[.@·][^\W\d_A-Z]{1,64}+|\.[A-Z](?=\.)){1,8}\b",  # "z.B", "example.de"
    rf"°[CF]\b|[{_SIGNS}&@§×÷±≈≠≤≥]|(?<![=+])[=+](?!=)|\+(?<=\w\+\+)|[CF]#",
    r"(?<=\w )[<>](?= \w)|(?:(?<=\d)|(?<=\d ))[*/^<>](?= ?\d)",
]

RULES = Rules()
RULES.add("|".join(_AS_WRITTEN))(lambda found: found[0])

# Ordinals and case endings, as in "3. maj" and "5'te", which espeak-ng often knows.
INFLECTED_NUMBERS = Rules()
INFLECTED_NUMBERS.add(r"\d{1,3}\.(?= [^\W\d])|\d{1,4}['-][^\W\d_]{1,6}\b")(lambda found: found[0])
