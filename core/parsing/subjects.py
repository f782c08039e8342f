"""Telling which wait or reminder a few words refer to."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import pairwise
from typing import TypeVar

from core.parsing.normalize import CJK, HAN, HANGUL, fold, phrases

K = TypeVar("K")

_WORD = re.compile(r"\d+(?:\.\d+)*(?![^\W_])|[^\W\d_]{2,}+(?=\d+\b)|[^\W_]+")
_CJK_RUN = phrases(f"[{CJK}]+")
# Hiragana is left out, since it spells the grammar around the nouns.
_CJK_WORD = phrases(f"(?P<katakana>[ァ-ヺー]+)|[{HAN}]+|[{HANGUL}]+")
_PARTICLES = phrases(
    f"[的の]|(?:(?<=[{HANGUL}]{{2}})|(?<=[a-z0-9]))(?:에서|[을를이가은는의에]){{1,2}}(?![{HANGUL}])"
)
_LONGEST_WORD = 40  # A longer word is a hash or a token, so it is not stemmed.
_FILLER = frozenset(
    re.findall(
        r"\w+",
        """a an the this that these those my our your his her their its it me us we you i
        of on for to in at about with from by and or is are was be been being has have had
        whether if until when please http https www""",
    )
)
# These stems add nothing to "the build job", but in "the job" they are all that there is to match.
_GENERIC = frozenset(
    re.findall(
        r"\w+",
        """job task run process thing stuff one status progress result state updat wait check
        finish complet done readi current still remind""",
    )
)
_SHORT_FORMS = {
    "built": "build",
    "config": "configuration",
    "db": "database",
    "dep": "dependency",
    "deps": "dependency",
    "dev": "development",
    "doc": "document",
    "docs": "document",
    "env": "environment",
    "k8s": "kubernetes",
    "mtg": "meeting",
    "prod": "production",
    "ran": "run",
    "repo": "repository",
}
_COMPOUNDS = re.compile(r"\b(back|roll|stand|clean|set|check)(?:ing)?[ -](up|out|back)(?=s?\b)")


def matching(words: str, candidates: Mapping[K, str]) -> list[K]:
    """The candidates that hold every meaningful word."""
    wanted = _stems(words)
    if not wanted:
        return []
    described = {key: _stems(description) for key, description in candidates.items()}
    gist = _specific_stems(wanted)
    return [key for key, stems in described.items() if wanted <= stems] or [
        key for key, stems in described.items() if gist <= stems
    ]


def same_subject(a: str, b: str) -> bool:
    """Whether two descriptions of a wait are plausibly of the same thing."""
    first, second = _stems(a), _stems(b)
    if not first or not second:
        return a.strip().casefold() == b.strip().casefold() != ""
    return _specific_stems(first) <= second or _specific_stems(second) <= first


def related(a: str, b: str) -> bool:
    """As `same_subject`, or the second is a longer text that mentions the first."""
    return a == b or same_subject(a, b) or bool(matching(a, {b: b}))


def identical(a: str, b: str) -> bool:
    """Whether two descriptions differ only in filler: "the deploy" is not "the EU deploy"."""
    first = _specific_stems(_stems(a))
    return a.casefold() == b.casefold() or (bool(first) and first == _specific_stems(_stems(b)))


def overlap(a: str, b: str) -> bool:
    """Whether they share a meaningful word."""
    return bool((_stems(a) & _stems(b)) - _GENERIC)


def numbered_apart(a: str, b: str) -> bool:
    """Whether both have numbers and share none, like "slurm job 4411" and "slurm job 4412"."""
    first, second = _numbers(a), _numbers(b)
    return bool(first and second) and first.isdisjoint(second)


def numbered_alike(a: str, b: str) -> bool:
    """Whether they have the same numbers and subject, like "slurm job 4411" and "job 4411"."""
    return bool(_numbers(a)) and _numbers(a) == _numbers(b) and same_subject(a, b)


def says_nothing(subject: str) -> bool:
    """Whether the subject names nothing in particular, like "it" or "the job to finish"."""
    return _stems(subject) <= _GENERIC | {"command", "background", "script", "end", "exit"}


def names_command(subject: str, command: str) -> bool:
    """Whether the subject names the command, as "the build" names `make build`.

    A number is not enough, so "job 4411" does not name `squeue -j 4411`.
    """
    words = _stems(subject) - _GENERIC
    return any(not word[0].isdigit() for word in words) and words <= _stems(command)


def _numbers(text: str) -> set[str]:
    return {stem for stem in _stems(text) if stem[0].isdigit()}


def _specific_stems(stems: frozenset[str]) -> frozenset[str]:
    gist = stems - _GENERIC
    # "Job 7" is not "PR 7": a number alone does not say what it numbers.
    return gist if any(not stem[0].isdigit() for stem in gist) else stems


def _stems(text: str) -> frozenset[str]:
    text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", fold(text)))
    # Keep names that look like filler words, such as those in "server A" and "the US deploy".
    text = re.sub(r"(?<=\w )A\b(?! \w)", "a0", re.sub(r"\bUS\b", "usa", text)).casefold()
    text = re.sub(r"'s\b|\bv(?=\d)", "", text)
    text = re.sub(r"\bpull[ -]request(?=s?\b)|\bpull(?=/\d)", "pr", _COMPOUNDS.sub(r"\1\2", text))
    pieces: list[str] = []
    if not text.isascii():
        text = unicodedata.normalize("NFC", text)
        text, pieces = _CJK_RUN.sub(" ", text), list(_cjk_pieces(text))
    words = (word for word in _WORD.findall(text) if word not in _FILLER)
    return frozenset([*map(_stem, words), *pieces])


def _cjk_pieces(text: str) -> Iterator[str]:
    """With no spaces to find words by, each pair of neighbouring characters counts as one."""
    for found in _CJK_WORD.finditer(_PARTICLES.sub("", text)):
        if found["katakana"] or len(found[0]) == 1:
            yield found[0]
        else:
            yield from map("".join, pairwise(found[0]))


@lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    # The import is late because the package loads every language. Each call makes its own stemmer,
    # since one is not thread-safe.
    from snowballstemmer.english_stemmer import EnglishStemmer
    from snowballstemmer.russian_stemmer import RussianStemmer

    if len(word) > _LONGEST_WORD:
        return word
    if "а" <= word[0] <= "я":  # the stemmer leaves a vowel on some forms of a loan word
        return str(RussianStemmer().stemWord(word)).rstrip("аеиоуя") or word
    return str(EnglishStemmer().stemWord(_SHORT_FORMS.get(word, word)))
