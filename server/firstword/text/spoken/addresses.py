"""URLs, e-mail addresses, file names and paths, in any language that names their marks.

An address is read a part at a time, from the moment that it can be nothing else.
"""

import re
from collections.abc import Callable

from firstword.text.spoken.rules import Found, Part, Reader, Rules, Said

_NAME = r"[A-Za-z0-9][A-Za-z0-9_-]{0,62}+"
_PIECE = r"([A-Z]?[a-z]++|[A-Z]+(?![a-z])|\d++)"
_START = r"(?<![A-Za-z0-9])"
_ADJACENT = r"(?<=\S)"
_SENTENCE = r"[A-Z][a-z]"  # Glued to the address before it.
_NO_DOMAIN = r"(?!(?:[a-zA-Z]|\d+)\.[a-z]\b|\d+\.[a-z]+\b(?<!\.com)(?<!\.cn)(?<!\.net))"
# Read as letters, where a phonemiser would make a word of them.
_SPELLED = {"io", "us", "ca", "de", "au", "eu", "it", "edu", "ui", "os", "uk", "ai", "api"}
_ONSET = (
    r"(?:[bcfgps]l|[bcdfgkptvw]r|[cgkprstwz]h|s[ckmnptvw]|[dgkt]w|k[ln]|ng|js(?=on)|ps|ts|sch[lmnrw]?|s[cpt]r"
    r"|spl|squ?|[cpst]hr|chl|mc[a-z]|[a-z])"
)
_SAYABLE = re.compile(
    rf"(?i){_ONSET}?[aeiouy](?!.*(?:[^aeiouy]{{6}}|q[^ua]|[jx][^aeiouytcp]{{2}}))"
)
# These would pass for the first syllable of a word.
_INITIALS = re.compile(r"(?:ny|la|usa?|uk|abc)(?=(?:times|post|news|today|mag|bank)$)")
_SHORTEST_NAME = 3  # After initials, as in "jsmith".
_SHORT_ENDING = re.compile(r"[A-Za-z0-9]{1,4}(?![A-Za-z0-9])")


def address_rules(
    marks: dict[str, str], number: Callable[[str], str], spell: Callable[[str], str]
) -> Rules:
    rules, host, path = Rules(), Rules(), Rules()

    def say(piece: str) -> str:
        if piece.isdigit():
            return number(piece)
        if initials := _INITIALS.match(piece):
            return f"{spell(initials[0])} {piece[initials.end() :]}"
        if len(piece) > 1 and piece.lower() not in _SPELLED:
            if _SAYABLE.match(piece):
                return piece
            for count in (1, 2):
                if len(piece) - count >= _SHORTEST_NAME and _SAYABLE.match(piece, count):
                    return f"{spell(piece[:count])} {piece[count:]}"
        return spell(piece)

    def piece_then(rest: Rules) -> Reader:
        return lambda found: Part(say(found[1]), rest)

    def marks_then(rest: Rules) -> Reader:
        def read(found: Found) -> Said:
            said = " ".join(filter(None, map(marks.get, found[0])))
            # A domain or a file name is one word, and a longer address several.
            ends = found[0] in "@/" or (found[0] == "." and not found.precedes(_SHORT_ENDING))
            return Part(said, rest, ends_word=ends)

        return read

    for part in (host, path):
        part.add(_ADJACENT + _PIECE)(piece_then(part))
    host.add(rf"{_ADJACENT}(?:\.(?={_NAME}@|(?!{_SENTENCE})[A-Za-z0-9])|:(?=\d\d))")(
        marks_then(host)
    )
    host.add(rf"{_ADJACENT}(?:[_+@](?=[A-Za-z0-9])|-(?={_NAME}[.@]\w))")(marks_then(host))
    path.add(rf"{_ADJACENT}[-_+@:.\\%=~]{{1,3}}(?=[A-Za-z0-9])")(marks_then(path))
    for part in (host, path):
        part.add(rf"{_ADJACENT}/(?=[.~_@]?[A-Za-z0-9])")(marks_then(path))
        # As a person does, leave out the scheme and the query.
        part.say(rf"{_ADJACENT}(?:/?[?#](?![A-Z][a-z]+ )[!#-'*-;=?-Z_a-z~]*[A-Za-z0-9/=]|/)", "")

    rules.add(rf"(?:(?i:https?|ftp|wss?)://|mailto:|(?=www\.[A-Za-z0-9])){_PIECE}")(
        piece_then(host)
    )
    rules.add(
        rf"{_START}(?={_NO_DOMAIN}{_NAME}(?:\.{_NAME}){{0,6}}?\.[a-z]"
        rf"|[A-Za-z0-9][A-Za-z0-9._+-]{{0,63}}+@(?:[a-z]|{_NAME}\.[A-Za-z])){_PIECE}"
    )(piece_then(host))
    rules.add(rf"{_START}([A-Za-z])(?=:\\\w)")(piece_then(path))
    rules.add(rf"{_START}(?:~/|\.\.?/|(?<!\S)/(?=[a-z]+/))(?=\.?[A-Za-z0-9])")(marks_then(path))
    # What is left of an address around a lexicon's word, and names such as ".env" and ".NET".
    rules.add(r"(?<![.)\]])(?<![^\x00-\x7f])\.(?=[a-z]{2}|NET\b)")(marks_then(host))
    return rules
