"""What CLDR does not tell about a language, a module for each. No native speaker checked them."""

import functools
import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from firstword.text.spoken.cldr.grammar import Grammar

_MODULES = {
    "de": "german",
    "es": "spanish",
    "fr": "french",
    "it": "italian",
    "nl": "dutch",
    "pl": "polish",
    "pt": "portuguese",
    "ru": "russian",
}


def grammar_class(language: str) -> "type[Grammar]":
    name = _MODULES.get(language)
    module = f"{__name__}.{name}" if name else "firstword.text.spoken.cldr.grammar"
    found: type[Grammar] = getattr(importlib.import_module(module), (name or "grammar").title())
    return found


@functools.cache
def abbreviations(language: str) -> frozenset[str]:
    """Those whose dot never ends a sentence, in lower case and without it: "env", "z.b", "z"."""
    if language not in _MODULES:
        return frozenset()
    grammar = grammar_class(language)
    dotted = [short.lower() for short in grammar.ABBREVIATIONS if short.endswith(".")]
    leading = [short for short in dotted if short not in grammar.SENTENCE_ENDERS]
    first_parts = [short.partition("_")[0] for short in dotted if "._" in short]
    return frozenset(short.replace("_", "").rstrip(".") for short in leading + first_parts)
