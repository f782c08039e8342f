"""`.env`, as people write it and as Windows editors save it."""

import io
import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from dotenv.parser import Binding, parse_stream

from core.errors import Refused

ENV_FILE = Path(".env")

# "C:\new\keys\" is a path. A backslash escapes only a quote that does not end its line.
_PLAIN_BACKSLASH = re.compile(r"""\\(?!["'](?![ \t]*(?:#.*)?\r?$))""", re.MULTILINE)
_MASK = "\0"  # stands for such a backslash while dotenv parses


def load_env_file(path: Path = ENV_FILE) -> set[str]:
    """Put `.env` into the environment, where the SDKs look too. Returns the names in it."""
    values = {
        line.key: line.value.replace(_MASK, "\\")
        for line in _lines(path)
        if line.key and line.value is not None
    }
    for name, value in values.items():
        if value and not os.environ.get(name):
            os.environb[name.encode()] = value.encode()  # whatever the locale
    return set(values)


def update_env_file(values: Mapping[str, str], path: Path = ENV_FILE) -> None:
    """Set these, keep every other line, and leave a file that only its owner can read."""
    lines = list(_lines(path))
    newline = "\r\n" if any("\r\n" in line.original.string for line in lines) else "\n"
    text = ""
    for line in lines:
        was = line.original.string.replace(_MASK, "\\")
        if line.key and line.key in values:
            was = _lead(was) + _assignment(line.key, values[line.key]) + newline
        text += was
    for name, value in values.items():
        if all(line.key != name for line in lines):
            text += newline if text and not text.endswith("\n") else ""
            text += _assignment(name, value) + newline
    try:
        _replace(path.resolve(), text)
    except OSError as error:
        raise Refused(f"{path} cannot be written: {error.strerror}") from None


def _lines(path: Path) -> Iterator[Binding]:
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except (FileNotFoundError, IsADirectoryError):  # a virtual environment is often called .env
        return
    except OSError as error:
        raise Refused(f"{path}: {error.strerror}") from None
    except UnicodeError:
        text = _MASK
    if _MASK in text:
        raise Refused(f"{path}: not UTF-8 text; save it as UTF-8")
    for line in parse_stream(io.StringIO(_PLAIN_BACKSLASH.sub(_MASK, text))):
        if line.error or (line.key and (line.value is None or re.search("[\0=]", line.key))):
            number = line.original.line + _lead(line.original.string).count("\n")
            raise Refused(f"{path}: line {number} is not NAME=value, or leaves a quote open")
        yield line


def _lead(original: str) -> str:
    """dotenv counts the blank lines above a line as part of it."""
    return original[: len(original) - len(original.lstrip())]


def _assignment(name: str, value: str) -> str:
    if re.fullmatch(r"[\w:/.@+,=-]*", value):
        return f"{name}={value}"
    return "{}='{}'".format(name, value.replace("'", "\\'"))


def _replace(path: Path, text: str) -> None:
    handle, draft = tempfile.mkstemp(prefix=f"{path.name}.", dir=path.parent)  # mode 0600
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(text.encode(errors="surrogateescape"))
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
