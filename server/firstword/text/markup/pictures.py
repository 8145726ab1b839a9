"""Emoji are silent, but for the ticks, crosses and stars that are themselves the answer."""

import regex

from firstword.text.markup.scanner import Scanner

_TICKS, _CROSSES, _STARS, _EMPTY_STARS = "✅✔✓☑🗸", "❌✘✗✖✕❎☒🚫", "⭐★🌟", "☆✩"
_STAR_RUN = regex.compile(rf"(?:[{_STARS}{_EMPTY_STARS}]\ufe0f?+){{1,10}}+(?=[\s\S])")
_LABEL = regex.compile(r"(?r)(?:[:：=→]| [-–—]| is| are) ?")
_NUMBER = regex.compile(r"(?r)\d ?")
_VALUE_END = regex.compile(r"[\ufe0f*_ \r]{0,6}+[|\n<(（,.;，。；、]")
_DENIAL = regex.compile(
    r"(?i)[\ufe0f*_ ]{0,6}+(?:no|never|do(?:es)?n|can['’n]|un|in(?:cor|val)|wrong|bad|avoid|error|"
    r"fail|false|nicht|kein|nein|не|[不无没未错])"
)


class Pictures:
    def __init__(self, scan: Scanner) -> None:
        self._scan = scan
        self._ticked = False  # After a tick, a cross beside an item says that it is missing.

    def read(self, *, in_row: bool) -> None:
        scan = self._scan
        char, end, said = scan.text[scan.at], scan.at + 1, ""
        if scan.out.annotations.style.alias:
            said = char
        elif char in _STARS + _EMPTY_STARS and (run := scan.peek(_STAR_RUN)):
            stars = "".join("★" if c in _STARS else "☆" for c in run[0].replace("\ufe0f", ""))
            end, said = run.end(), stars if self._is_rating(stars, run.end(), in_row) else ""
        elif char in _TICKS:
            said = "✓" if self._is_value(end, in_row) else ""
            self._ticked = True
        elif char in _CROSSES and (self._is_value(end, in_row) or self._is_contrast(end)):
            said = "✗"
        if said:
            if scan.out.recent[-1].isalpha():
                scan.out.space(scan.position)
            scan.out.substitute(said, scan.position, scan.base + end)
        else:
            scan.out.separate(unspaced_too=True)
        scan.at = end

    def _is_value(self, end: int, in_row: bool) -> bool:
        """Whether it is all that there is in a cell, or after a label."""
        out = self._scan.out
        starts = (
            out.cell_is_empty or (in_row and out.recent[-1] == "\n") or _LABEL.match(out.recent)
        )
        return bool(starts and self._scan.peek(_VALUE_END, end))

    def _is_contrast(self, end: int) -> bool:
        scan = self._scan
        if not self._ticked:
            return False
        if scan.out.recent[-1] == "\n":
            return not scan.peek(_DENIAL, end)
        last_word = scan.out.recent.rstrip().rpartition(" ")[2]
        return (
            scan.out.mid_sentence
            and not _DENIAL.match(last_word)
            and bool(scan.peek(_VALUE_END, end))
        )

    def _is_rating(self, stars: str, end: int, in_row: bool) -> bool:
        out = self._scan.out
        if len(stars) == 1:
            return bool(_NUMBER.match(out.recent)) or self._is_value(end, in_row)
        if "★☆" in stars and "☆★" not in stars:
            return True
        alone = out.recent[-1] == "\n" and self._scan.peek(_VALUE_END, end)
        return bool(alone or out.mid_sentence or out.cell_is_empty or _LABEL.match(out.recent))
