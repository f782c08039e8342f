"""The wordings of each language other than English, from the TOML file that bears its code.

`docs/languages.md` describes the files. A file is read when a text first has its script, and a
pattern is compiled when it is first needed.
"""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

from core.parsing.normalize import HAN, HANGUL, KANA, phrases, without_layout

PROMISE = "\ue000"  # This replaces a promise's words while the rest of its sentence is examined.

_SCRIPTS = {
    **dict.fromkeys(["es", "pt", "fr", "de"], phrases("[a-z]")),
    "ru": phrases("[а-я]"),
    "zh": phrases(f"[{HAN}]"),
    "ja": phrases(f"[{HAN}{KANA}]"),
    "ko": phrases(f"[{HANGUL}]"),
}
_SHARED_TERMS = {
    "promise": PROMISE,
    "unspaced": f"[{HAN}{KANA}]",
    "loanword": r"ok(ay)? | hey | hi | please | pls | plz | thanks | thx | sorry",
}
_TERM = re.compile(r"\{([a-z_]+)\}")
# A look-behind must keep a fixed width, so it is one token and is left unchanged. So is a character
# class.
_PATTERN_TOKEN = re.compile(r"\(\?<[=!][^()]+\)|\[(?:\\.|[^]])+\]|\\.|\(\?|.")


class Language:
    def __init__(self, code: str) -> None:
        self.code = code
        self._compiled: dict[str, list[re.Pattern[str]]] = {}

    def patterns(self, key: str) -> list[re.Pattern[str]]:
        """The compiled patterns under a key such as "stop.wordings"."""
        if key not in self._compiled:
            value = self._value(key)
            sources = [value] if isinstance(value, str) else value
            self._compiled[key] = [re.compile(self._expand(s), re.IGNORECASE) for s in sources]
        return self._compiled[key]

    def occurs(self, key: str, text: str) -> bool:
        return any(pattern.search(text) for pattern in self.patterns(key))

    def covers(self, key: str, text: str) -> bool:
        return any(pattern.fullmatch(text) for pattern in self.patterns(key))

    def replace(self, key: str, replacement: str, text: str) -> str:
        for pattern in self.patterns(key):
            text = pattern.sub(replacement, text)
        return text

    @property
    def with_lookalikes(self) -> list["Language"]:
        """This language and those that share wordings with it.

        Spanish and Portuguese both have "te aviso", so a condition in either language must be able
        to rule it out as a promise.
        """
        return [self, *map(language, self._file.get("resembles", []))]

    @cached_property
    def _file(self) -> dict[str, Any]:
        return tomllib.loads((files(__name__) / f"{self.code}.toml").read_text(encoding="utf-8"))

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        groups = (group.split("/") for group in self._file.get("spellings", "").split())
        return {group[0]: group for group in groups}

    def _value(self, key: str) -> Any:
        table, _, name = key.partition(".")
        return self._file[table][name]

    def _expand(self, source: str) -> str:
        terms = _SHARED_TERMS | self._file["terms"]
        while _TERM.search(source):
            source = _TERM.sub(lambda found: f"({terms[found[1]]})", source)
        return _PATTERN_TOKEN.sub(
            lambda found: self._with_variants(found[0]), without_layout(source)
        )

    def _with_variants(self, piece: str) -> str:
        """Widen one token of a pattern to the ways in which people type it.

        An accent may be left out but not added, so "dejé" is never taken for "deje".
        """
        if piece == "(":
            return "(?:"
        if piece == " " and self._file.get("optional_spaces"):
            return "(?: ?)"
        if piece in self._spellings:
            return f"(?:{'|'.join(self._spellings[piece])})"
        bare = unicodedata.normalize("NFD", piece)[0]
        return f"[{piece}{bare}]" if len(piece) == 1 and bare != piece and bare.isascii() else piece


@cache
def language(code: str) -> Language:
    return Language(code)


def languages_with(key: str, text: str) -> Iterator[Language]:
    """The languages whose pattern under this key occurs in the text."""
    for code, script in _SCRIPTS.items():
        if script.search(text) and language(code).occurs(key, text):
            yield language(code)
