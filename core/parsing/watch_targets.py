"""Finding the URL, command, file or process that a sentence asks to watch."""

import re

from core.parsing.normalize import phrases
from core.ports.probe import ProbeKind

_QUOTED = r"""```(?P<fenced>.+?)``` | `(?P<ticked>[^`]+)` | ["“](?P<quoted>[^"“”]+)["”]
    | '(?P<single>[^']+)'"""
BEFORE_OPTIONS = r"(?=\s+(?:until|till|every|for \d)\b|\s*$)"
# A name with any other ending needs a "./" before it, since it could also be a web site.
_FILE_NAME = r"(?:[\w-]+/)*[\w.*-]+\.(?:log|out|err|txt|csv|jsonl?)"
_TARGETS: list[tuple[ProbeKind, re.Pattern[str]]] = [
    (
        "command",
        phrases(rf"\b(?:the )?(?:command|cmd):?\s+(?:{_QUOTED} | (?P<bare>.+?){BEFORE_OPTIONS})"),
    ),
    ("file", phrases(rf"(?<!\S)([`\"]?)(?P<name>{_FILE_NAME})\1(?![.,]?[^\s,.])(?!.*https?://)")),
    ("command", phrases(r"`(?!https?://|[.~]{0,2}/[^\s`]*`)(?P<ticked>[^`]+)`")),
    ("process", phrases(r"\b(?:the )?(?:process(?: id| pid)?|pid)[\s:#=]*`?(?P<id>\d+)\b`?")),
    (
        "file",
        phrases(rf"\b(?:the )?(?:file|path|folder|directory):?\s+(?:{_QUOTED} | (?P<word>\S+))"),
    ),
    ("file", phrases(r"""(?<!\S)["“](?P<quoted>(?:~|\.\.?)?/[^"“”]+)["”]""")),
    ("file", phrases(r"(?<!\S)[`\"]?(?P<word>(?:~|\.\.?)?/[^\s`\"]+)[`\"]?")),
    (
        "url",
        phrases(
            r"""(?:\b(?:the |this )?(?:url|page|site|link):?\s+)?
            (?:\[[^\[\]]*\]\((?P<linked>https?://(?:[^\s()]|\([^\s()]*\))+)\)
              | <(?P<bracketed>https?://[^\s<>|]+)(?:\|[^<>]*)?>
              | (?P<mark>[`"']|\*{1,2}|_)(?P<marked>https?://\S+?)(?P=mark)(?![\w/])
              | (?P<word>\bhttps?://[^\s<>]+|\b(?:localhost|127\.0\.0\.1):\d+\S*))"""
        ),
    ),
]


def first_target(text: str) -> tuple[ProbeKind, str, int, int] | None:
    """The kind, address, start and end of the earliest target in the text."""
    hits = [(found, kind) for kind, pattern in _TARGETS if (found := pattern.search(text))]
    if not hits:
        return None
    found, kind = min(hits, key=lambda hit: hit[0].start())
    address, end = found[found.lastindex or 0], found.end()
    if found.lastgroup == "word":
        address = _without_punctuation(address)
        end = max(found.start("word") + len(address), end if text[end - 1] in '`"' else 0)
    if kind == "url" and not re.match(r"(?i)https?://", address):
        address = f"http://{address}"
    return (kind, address.strip(), found.start(), end) if address.strip() else None


def _without_punctuation(word: str) -> str:
    word = word.rstrip(".,;:!?…”’")
    while word.endswith(")") and word.count(")") > word.count("("):
        word = word[:-1].rstrip(".,;:!?")
    return word
