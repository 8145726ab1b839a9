"""LaTeX formulas, in any language that names their symbols."""

import functools
import logging
import re
import unicodedata
from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from pylatexenc import latex2text, latexwalker, macrospec

from firstword.text.spoken.characters import HAN, KANA
from firstword.text.spoken.language import Language
from firstword.text.spoken.rules import table, words

logging.getLogger("pylatexenc").setLevel(logging.CRITICAL + 1)  # It quotes what it cannot parse.

# A symbol, a macro, a number, some letters or some prose, or else a group of such in braces.
_Item = str | list["_Item"]

_CONTEXT = macrospec.LatexContextDb()  # No macro takes arguments: the reader takes them itself.
_CONTEXT.set_unknown_macro_spec(macrospec.MacroSpec(""))
_CONTEXT.set_unknown_environment_spec(macrospec.EnvironmentSpec(""))
_DEEPEST = 40
_PROSE = "\x00"  # Marks an item that is read as ordinary text.
_NUMBER = r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d*\.\d+|\d+"
_TOKEN = re.compile(rf"{_NUMBER}|[A-Za-z]+|[^\W\da-zA-Zα-ωΑ-Ω_²³]+|[<>!]=|\S")
_THOUSANDS = re.compile(r"\{,\}|(?<=\d)\\,(?=\d{3})")
_TEXT = words("text textbf textit textrm mathrm mbox operatorname")
_FONTS = words("mathbf mathit mathbb mathcal boldsymbol boxed underline bm cancel underbrace")
_SILENT = words("left right big Big bigl bigr displaystyle limits hline nonumber , ; : ! &")
_DROPPED_ARGUMENT = words("label tag hspace vspace color textcolor phantom")
_SYMBOLS = table(
    r"""\cdot \times \ast * · ⋅=×; \div=÷; \le \leq \leqslant=≤; \ge \geq \geqslant=≥; \ne \neq=≠;
    − –=-; \lt=<; \gt=>; \to \rightarrow \longrightarrow=→; \Rightarrow \implies \therefore=⇒;
    \sim=≈; \ldots \cdots \dots=…; \vert \lvert \rvert=|; \{ [=(; \} ]=); \%=%; \$=$;
    \degree \circ=°; \prime='; \pmod \bmod=\mod; \\ \quad \qquad=,; \dfrac \tfrac \cfrac=\frac;
    \overline=\bar; \dbinom=\binom"""
) | {"<=": "≤", ">=": "≥", "!=": "≠", ";": ",", "\\equiv": "="}
_FUNCTIONS = words("sin cos tan cot sec csc arcsin arccos arctan log ln exp min max det mod gcd")
_FUNCTION_NAMES = ("f", "g", "h", "P", "'")
_WITH_LIMITS = ("\\sum", "\\prod", "\\int", "\\lim")
_OPERATORS = set("=<>≤≥≠≈⇒,+-×÷/±(→")
_BETWEEN_CJK = re.compile(f" +(?=[{HAN}{KANA}，])|(?<=[{HAN}{KANA}，]) +")


def read_formula(source: str, language: Language, say: Callable[[str], str]) -> str:
    """`say` reads ordinary text."""
    source = re.sub(r"(?<!\\)([%$])", r"\\\1", _THOUSANDS.sub(",", source))
    source = re.sub(
        r"\\[()\[\]]|(?<=\\begin\{array\})\{[lcr| ]*\}|(?<=\\left)\.|(?<=\\right)\.", "", source
    )
    if source.count("{") > _DEEPEST and _depth(source) > _DEEPEST:
        source = re.sub(r"\\begin|[{}]", " ", source)
    nodes = latexwalker.LatexWalker(source, _CONTEXT, tolerant_parsing=True).get_latex_nodes()[0]
    said = _Reader(language, say).phrase(list(_items(nodes)))
    said = re.sub(r"(?: *,)+ *", language.comma, " ".join(said.split())).strip(", ，")
    return _BETWEEN_CJK.sub("", said)


def _depth(source: str) -> int:
    depth = deepest = 0
    for mark in re.findall(r"\\begin|\\end|[{}]", source):
        depth = max(0, depth + (1 if mark in ("{", "\\begin") else -1))
        deepest = max(deepest, depth)
    return deepest


def _items(nodes: list[Any]) -> Iterator[_Item]:
    previous = ""
    for node in filter(None, nodes):
        if isinstance(node, latexwalker.LatexCharsNode):
            yield from (_SYMBOLS.get(t, t) for t in _TOKEN.findall(node.chars) if t not in "&~")
        elif isinstance(node, latexwalker.LatexMacroNode):
            if node.macroname.strip() not in ("", *_SILENT, *_TEXT, *_FONTS, *_DROPPED_ARGUMENT):
                yield _SYMBOLS.get(f"\\{node.macroname}", f"\\{node.macroname}")
        elif previous in _TEXT:
            yield _PROSE + re.sub(r"\\(?:[a-z]+)?|[{}~]", " ", node.latex_verbatim()).strip()
        elif previous not in _DROPPED_ARGUMENT:
            yield list(_items(getattr(node, "nodelist", [])))
        previous = getattr(node, "macroname", "")


@functools.lru_cache(maxsize=256)
def _character(macro: str) -> str:
    text: str = latex2text.LatexNodes2Text().latex_to_text(f"{macro}{{}}{{}}")
    return text if len(text) == 1 else macro[1:]


def _is_number(item: _Item) -> bool:
    return isinstance(item, str) and bool(re.fullmatch(_NUMBER, item))


def _is_sum(item: _Item) -> bool:
    """Whether it needs pauses around it, in place of brackets."""
    return isinstance(item, list) and any(part in ("+", "-", "±") for part in item[1:])


def _is_simple(top: _Item = "", bottom: _Item = "") -> bool:
    """Whether it is a fraction with a name of its own, such as three quarters."""
    digits = "".join(map(str, [*top, "/", *bottom]))
    return bool(re.fullmatch(r"[1-8]/[2-9]", digits)) and digits[0] < digits[2]


class _Reader:
    def __init__(self, language: Language, say: Callable[[str], str]) -> None:
        self._language, self._say = language, say

    def phrase(self, item: _Item) -> str:
        items = deque(item if isinstance(item, list) else [item])
        said: list[str] = []
        previous = ","
        while items:
            current = items.popleft()
            if current == "-":
                said.append(self._name("negative" if previous in _OPERATORS else "minus"))
            elif current == "(":
                said.append(self._bracket(previous))
            elif current == ")":  # No pause follows "f of x".
                said.append("" if said[-2:-1] == [self._name("of", "")] else ",")
            else:
                if _is_number(previous) and current == "\\frac" and _is_simple(*islice(items, 2)):
                    said.append(self._name("mixed", self._name("&", "")))
                said.append(self._term(current, items))
            previous = current if isinstance(current, str) else "{}"
        return " ".join(said)

    def _bracket(self, previous: str) -> str:
        if previous in _FUNCTION_NAMES or previous[1:] in _FUNCTIONS:
            return self._name("of", "")
        is_factor = previous == ")" or _is_number(previous) or re.fullmatch("[a-zA-Z]", previous)
        return f"{self._name('×')}," if is_factor else ","

    def _name(self, key: str, default: str | None = None) -> str:
        return self._language.names.get(key, key if default is None else default)

    def _argument(self, items: deque[_Item]) -> _Item:
        """With no braces, an argument is one character."""
        item = items.popleft() if items else []
        if isinstance(item, str) and len(item) > 1 and item.isalnum():
            items.appendleft(item[1:])
            return item[0]
        return item

    def _enclosed(self, item: _Item) -> str:
        return f"{self.phrase(item)}{',' * _is_sum(item)}"

    def _term(self, item: _Item, items: deque[_Item]) -> str:
        if isinstance(item, list):
            return self.phrase(item)
        if _is_number(item) or (item == "$" and items and _is_number(items[0])):
            return self._quantity(item, items)
        if item[0] == _PROSE:
            return self._say(item[1:])
        if item == "^":
            return self._power(
                items.popleft() if items and _is_number(items[0]) else self._argument(items)
            )
        if item in ("²", "³"):
            return self._power(unicodedata.normalize("NFKC", item))
        if item == "_":
            index = self._argument(items)
            plain = _is_number(index[0]) if index else True
            return f"{'' if plain else self._name('_', '')} {self.phrase(index)}"
        if item == "|" and "|" in items:
            inside = [items.popleft() for _ in range(items.index("|") + 1)][:-1]
            return self._name("||", "{}").format(self._enclosed(inside))
        if item[0] == "\\" and len(item) > 1:
            return self._macro(item, items)
        return self._symbol(item)

    def _symbol(self, text: str) -> str:
        if name := self._language.names.get(text) or self._language.names.get(f"\\{text}"):
            return name
        if text.isascii() and text.isalpha():
            return self._language.spell(text) if len(text) <= 3 and text not in _FUNCTIONS else text
        if len(text) == 1 and "GREEK" in (name := unicodedata.name(text, "")):
            return name.rpartition(" ")[2].lower().replace("lamda", "lambda")
        if text in ("/", ":"):
            return self._name("÷" if text == "/" else "ratio", "")
        return "," if text in ",(|" else self._say(text)

    def _quantity(self, first: str, items: deque[_Item]) -> str:
        """A number with its unit is read as it would be in prose."""
        written = first + (str(items.popleft()) if first == "$" else "")
        while items:
            item, following = items[0], items[1] if len(items) > 1 else ""
            power = (
                following[0] if isinstance(following, list) and len(following) == 1 else following
            )
            has_unit = not written[-1].isdigit()
            if item in ("%", "°") or (written[-1] == "°" and item in ("C", "F")):
                written += str(items.popleft())
            elif isinstance(item, str) and item[0] == _PROSE:
                written += " " * (written[-1] not in "°/") + str(items.popleft())[1:]
            elif item == "^" and (power == "°" or (has_unit and power in ("2", "3"))):
                written += {"2": "²", "3": "³"}.get(str(power), "°")
                items.popleft(), items.popleft()
            elif item == "/" and has_unit and str(following)[:1] == _PROSE:
                written += str(items.popleft())
            else:
                break
        return self._language.cardinal(written) if written == first else self._say(written)

    def _power(self, exponent: _Item) -> str:
        only = exponent[0] if isinstance(exponent, list) and len(exponent) == 1 else exponent
        if only in ("°", "'"):
            return self._symbol(str(only))
        if name := self._language.names.get(f"^{only}"):
            return name
        return self._name("^", "^ {}").format(self.phrase(exponent)) + "," * _is_sum(exponent)

    def _macro(self, macro: str, items: deque[_Item]) -> str:
        if macro == "\\frac":
            return self._fraction(self._argument(items), self._argument(items))
        if macro == "\\sqrt":
            return self._root(items)
        if macro in _WITH_LIMITS:
            limits = {"_": "", "^": ""}
            while items and items[0] in ("_", "^"):
                mark = str(items.popleft())
                limits[mark] = self.phrase(self._argument(items))
            form = f"{macro}{'_' * bool(limits['_'])}{'^' * bool(limits['^'])}"
            low = limits["_"].replace(self._name("→"), self._name("approaches", self._name("→")))
            return self._name(form, self._name(macro, macro[1:]) + " {} {}").format(
                low, limits["^"]
            )
        if "{" in (name := self._name(macro, "")):
            return name.format(
                *(self._enclosed(self._argument(items)) for _ in range(name.count("{")))
            )
        if macro == "\\log" and items and items[0] == "_":
            items.popleft()
            return self._name("\\log_", "log {}").format(self.phrase(self._argument(items)))
        return name or self._symbol(macro[1:] if macro[1:] in _FUNCTIONS else _character(macro))

    def _fraction(self, top: _Item, bottom: _Item) -> str:
        if _is_simple(top, bottom) and "fraction" not in self._language.names:  # Else, a date.
            return self._say(f"{top[0]}/{bottom[0]}")
        form = "\\frac," if _is_sum(top) and "\\frac," in self._language.names else "\\frac"
        template = self._name(form, f"{{}} {self._name('÷', '/')} {{}}")
        return template.format(self.phrase(top), self._enclosed(bottom)) + "," * _is_sum(top)

    def _root(self, items: deque[_Item]) -> str:
        degree = ""
        if items and items[0] == "(" and ")" in items:
            degree = self.phrase([items.popleft() for _ in range(items.index(")") + 1)][1:-1])
        inside = self._enclosed(self._argument(items))
        if not degree:
            return f"{self._name('√')} {inside}"
        cubic = degree == self._language.cardinal("3") and "∛" in self._language.names
        return self._name("∛" if cubic else "\\sqrt", "{1} √ {0}").format(inside, degree)
