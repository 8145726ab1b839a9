"""Ticks, crosses and stars. Only those that carry the answer are still in the text."""

from collections.abc import Callable, Mapping

from firstword.text.spoken.rules import Found, Rules, Said


def answer_rules(names: Mapping[str, str], count: Callable[[str], str]) -> Rules:
    rules = Rules()
    rules.add(r"[✓✗]")(lambda found: names.get(found[0], "OK" if found[0] == "✓" else "X"))

    @rules.add(r"(?:(?<=\d)|(?<=\d ))★(?![★☆])")
    def unit(found: Found) -> Said:
        return names.get("stars", "").format("")

    @rules.add(r"(?=[★☆])(★*+)☆*+")
    def rating(found: Found) -> Said:
        filled, best = len(found[1]), len(found[0])
        if filled < best:
            return names.get("stars_of", "{} / {}").format(count(str(filled)), count(str(best)))
        return names.get("star" if filled == 1 else "stars", "{}").format(count(str(filled)))

    return rules
